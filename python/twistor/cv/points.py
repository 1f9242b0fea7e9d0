"""Corners. An array on the device has a fixed size, so a list is filled up with -1 and comes with its count."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

import twistor as tw

from .._call import whole
from ._function import Function, grey

_QUARTER = [(-3, 0), (-3, 1), (-2, 2), (-1, 3)]
_HALF = _QUARTER + [(dx, -dy) for dy, dx in _QUARTER]
_CIRCLE = _HALF + [(-dy, -dx) for dy, dx in _HALF]
_NEIGHBOURS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]


def _inside(p: tw.Expr, margin: int) -> tw.Expr:
    (y, x), (height, width) = tw.indices(p.shape), p.shape
    return (y >= margin) & (y < height - margin) & (x >= margin) & (x < width - margin)


def _arcs(ring: list[tw.Expr], combine: Callable[[tw.Expr, tw.Expr], tw.Expr]) -> list[tw.Expr]:
    """Each run of nine, from runs of two, four and eight."""
    for step in (1, 2, 4, 1):
        ring = [combine(ring[n], ring[(n + step) % 16]) for n in range(16)]
    return ring


@Function
def FAST(
    image: tw.Expr, threshold: int = 10, nonmaxSuppression: bool = True, *, maxCorners: int
) -> tuple[tw.Expr, tw.Expr, tw.Expr]:
    """The (x, y) of the first `maxCorners` corners row by row, their responses, and how many there are in all."""
    p = grey("image", image)
    ring = [p[offset] for offset in _CIRCLE]
    contrast = tw.maximum(tw.maximum(*_arcs(ring, tw.minimum)) - p, p - tw.minimum(*_arcs(ring, tw.maximum)), 0)
    contrast = tw.where(_inside(p, 3) & (contrast > whole("threshold", threshold, 0, 255)), contrast, 0)
    rival = tw.maximum(*(contrast[offset] for offset in _NEIGHBOURS), 1) if nonmaxSuppression else 0
    y, x, count = tw.nonzero(contrast > rival, whole("maxCorners", maxCorners, 1))
    response = tw.where(y < 0, -1, contrast[y, x] - 1)
    return tw.stack([x, y]).astype(np.int32), response.astype(np.int16), count
