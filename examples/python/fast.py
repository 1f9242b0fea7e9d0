"""The score of FAST-9: by how much nine neighbours in a row on a circle are all brighter, or all darker."""

from collections.abc import Callable

import twistor as tw

QUARTER = [(-3, 0), (-3, 1), (-2, 2), (-1, 3)]
HALF = QUARTER + [(dx, -dy) for dy, dx in QUARTER]
CIRCLE = HALF + [(-dy, -dx) for dy, dx in HALF]


def arcs(ring: list[tw.Expr], combine: Callable[[tw.Expr, tw.Expr], tw.Expr]) -> list[tw.Expr]:
    """Each run of nine, from runs of two, four and eight."""
    for step in (1, 2, 4, 1):
        ring = [combine(ring[n], ring[(n + step) % 16]) for n in range(16)]
    return ring


@tw.kernel
def fast(p: tw.Expr) -> tw.Expr:
    ring = [p[offset] for offset in CIRCLE]
    brighter = tw.maximum(*arcs(ring, tw.minimum)) - p
    darker = p - tw.minimum(*arcs(ring, tw.maximum))
    return tw.maximum(brighter, darker, 0)
