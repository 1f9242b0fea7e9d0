"""Loops that run on the device."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import _native, reductions
from ._tracing import Range, Shape, apply, place, refuse
from .expression import Expr, Operand, aligned, asarray, extent, maximum, with_range

# Ranges are followed round by round this far. Beyond, one that still grows is doubled until it holds.
_MOST_FOLLOWED = 1024


@dataclass(frozen=True)
class _Kind:
    """What a variable can hold."""

    shape: Shape
    bounds: Range
    is_mask: bool

    @staticmethod
    def of(value: Expr) -> _Kind:
        return _Kind(value._shape, value.range, value._is_mask)

    def variable(self) -> Expr:
        count = self.shape[2] if len(self.shape) > 2 else 1
        channels = [apply("state", [], *extent(self.shape), *self.bounds) for _ in range(count)]
        return Expr(channels, self.shape, is_mask=self.is_mask)

    def widened(self, variable: Expr, value: Expr, *, doubles: bool) -> _Kind:
        low, high = self.bounds
        least, most = value.range
        if doubles:
            least = -(1 << (~least).bit_length()) if least < min(low, 0) else min(least, 0) if least < low else low
            most = (1 << max(most, 0).bit_length()) - 1 if most > high else high
        shape = aligned([variable, value])[0]._shape
        return _Kind(shape, (min(low, least), max(high, most)), self.is_mask and value._is_mask)


def iterate(step: Callable[..., Any], state: Operand | tuple[Operand, ...], times: Operand | None = None) -> Any:
    """`state = step(state)`, that many times, or until nothing changes. A tuple's members are step's arguments."""
    is_tuple = isinstance(state, tuple)
    firsts = [asarray(each) for each in (state if isinstance(state, tuple) else [state])]
    rounds = None if times is None else asarray(times)
    if rounds is not None and rounds.ndim > 0:
        refuse("all pixels take the same number of rounds")
    if rounds is not None and rounds.range[1] <= 0:
        return tuple(firsts) if is_tuple else firsts[0]

    def stepped(variables: list[Expr]) -> list[Expr]:
        returned = step(*variables)
        if is_tuple and not (isinstance(returned, tuple | list) and len(returned) == len(firsts)):
            refuse(f"the step must return {len(firsts)} values, as the state has")
        return [asarray(each) for each in (returned if is_tuple else [returned])]

    # `entering` holds whenever a round starts, and `kinds` also after the last.
    most = rounds.range[1] if rounds is not None and rounds.range[1] <= _MOST_FOLLOWED else None
    kinds = [_Kind.of(first) for first in firsts]
    for count in itertools.count(1):
        entering, variables = kinds, [kind.variable() for kind in kinds]
        triples = zip(entering, variables, stepped(variables), strict=True)
        kinds = [kind.widened(variable, value, doubles=most is None and count > 2) for kind, variable, value in triples]
        has_settled = [(kind.shape, kind.is_mask) for kind in kinds] == [
            (kind.shape, kind.is_mask) for kind in entering
        ]
        if kinds == entering or (most is not None and count >= most and has_settled):
            break

    variables = [kind.variable() for kind in kinds]
    nexts = stepped(
        [each._like(with_range(each, *kind.bounds)._channels) for each, kind in zip(variables, entering, strict=True)]
    )
    if rounds is None:
        goes_on = _Kind((), (0, 1), is_mask=True).variable()
        changes = (reductions.any(new != old) for new, old in zip(nexts, variables, strict=True))
        control = goes_on, asarray(1), maximum(*changes)
    else:
        done = _Kind((), (0, rounds.range[1]), is_mask=False).variable()
        goes_on, control = done < rounds, (done, asarray(0), done + 1)
    natives = [
        native
        for triple in [*zip(variables, firsts, nexts, strict=True), control]
        for natives in zip(*(each._channels for each in aligned(triple)), strict=True)
        for native in natives
    ]
    ended = iter(_native.loop(natives, goes_on._channels[0], place()))
    results = [each._like([next(ended) for _ in each._channels]) for each in variables]
    return tuple(results) if is_tuple else results[0]
