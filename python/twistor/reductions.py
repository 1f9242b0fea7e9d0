"""What a kernel learns from a whole array: totals, extrema, histograms and lists."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from ._tracing import apply, current, note_sizes, number, refuse
from .expression import GREATEST, SUM, Expr, Operand, asarray, indices, maximum, minimum, total, where
from .indexing import arange, stack

Axis = int | tuple[int, int] | None


def in_each_pixel(value: Operand) -> Expr:
    """A plain number stands for an image of it, as large as the kernel's first."""
    result = asarray(value)
    return result if isinstance(value, Expr) or result.ndim else result._like(result._channels, current().image_shape)


def _axis(value: Expr, axis: object) -> int:
    if not -value.ndim <= number(axis) < value.ndim:
        refuse(f"an array of {value.ndim} axes has no axis {axis}")
    return number(axis) % value.ndim


def _folded(value: Expr, fold: int, axis: Axis) -> Expr:
    planes = value._planes()
    if value.ndim == 3 and axis is not None and axis not in (2, -1):
        along = None if axis == (0, 1) else _axis(value, axis)
        return stack(_folded(plane, fold, along) for plane in planes)
    plane = total(planes) if fold == SUM else maximum(*planes)
    if value.ndim == 3 and axis is not None:
        return plane
    if axis is None or (axis == (0, 1) and value.ndim == 2) or (_axis(value, axis) == 0 and value.ndim == 1):
        result = Expr([apply("total", plane._channels, fold)], ())
        result._is_sum = fold == SUM
        return result
    along = _axis(value, axis)
    return Expr([apply("scan", plane._channels, fold, along, False)], (value.shape[1 - along],))


def sum(value: Operand, axis: Axis = None) -> Expr:
    """The sum of all numbers, or along one axis, or along the axes (0, 1)."""
    return _folded(in_each_pixel(value), SUM, axis)


def max(value: Operand, axis: Axis = None) -> Expr:
    array = asarray(value)
    low = array.range[0] if array.range[0] < 0 else 0
    greatest = _folded(array - low, GREATEST, axis) + low
    return array._like(greatest._channels, greatest._shape)


def min(value: Operand, axis: Axis = None) -> Expr:
    array = asarray(value)
    least = array.range[1] - _folded(array.range[1] - array, GREATEST, axis)
    return array._like(least._channels, least._shape)


def any(value: Operand, axis: Axis = None) -> Expr:
    return max(asarray(value) != 0, axis)


def all(value: Operand, axis: Axis = None) -> Expr:
    return ~max(asarray(value) == 0, axis)


def _first_place(array: Expr, extremum: Callable[[Expr, Axis], Expr], axis: int | None) -> Expr:
    along = None if axis is None else _axis(array, axis)
    if array.ndim == 3 and along == 2:
        channels = array._planes()
        best = extremum(array, 2)
        return minimum(*(where(each == best, n, len(channels) - 1) for n, each in enumerate(channels)))
    if array.ndim not in (1, 2):
        refuse("a place is sought in a list, in an image, or among channels")
    best, places = extremum(array, along), indices(array.shape)
    if along is None:
        place = places[-1] + (places[0] * array.shape[1] if array.ndim == 2 else 0)
    else:
        best, place = best[:, None] if along == 1 else best, places[along]
    return min(where(array == best, place, place.range[1]), along)


def argmax(value: Operand, axis: int | None = None) -> Expr:
    """The first place of the greatest. Without an axis, places count row by row."""
    return _first_place(asarray(value), max, axis)


def argmin(value: Operand, axis: int | None = None) -> Expr:
    return _first_place(asarray(value), min, axis)


def cumsum(value: Operand, axis: int | None = None) -> Expr:
    array = asarray(value)
    if axis is None:
        array, axis = array.ravel(), 0
    along = _axis(array, axis)
    if along == 2:
        return stack(total(array._planes()[: n + 1]) for n in range(array._shape[2]))
    along = 1 if array.ndim == 1 else along
    return Expr([apply("scan", [each], SUM, along, True) for each in array._channels], array.shape)


def bincount(value: Operand, minlength: int = 0) -> Expr:
    """How often each number from 0 on occurs. The list goes as far as the range of `value` does."""
    array = asarray(value)
    note_sizes()
    bins = number(array.range[1] + 1 if array.range[1] >= minlength else minlength)
    return total(Expr([apply("count", [each], bins)], (bins,)) for each in array._channels)


def _bisected(size: int, is_before: Callable[[Expr], Expr]) -> Expr:
    """How many of the places 0..size - 1 come before what is sought, which they do up to some place."""
    found = asarray(0)
    for bit in reversed(range(size.bit_length())):
        tried = minimum(found + (1 << bit), size)
        found = where(is_before(tried - 1), tried, found)
    return found


def searchsorted(table: Operand, value: Operand, side: Literal["left", "right"] = "left") -> Expr:
    """Where each value would go in a rising list."""
    entries, sought = asarray(table), asarray(value)
    if entries.ndim != 1 or side not in ("left", "right"):
        refuse('a list is searched, from the side "left" or "right"')
    return _bisected(entries.size, lambda at: entries[at] < sought if side == "left" else entries[at] <= sought)


def nonzero(value: Operand, size: int) -> tuple[Expr, ...]:
    """The first `size` places that are not 0, row by row: a list for each axis, and then how many there are in all.

    The lists are filled up with -1. A count above `size` means that they do not have all.
    """
    mask = asarray(value) != 0
    if mask.ndim not in (1, 2):
        refuse("places are listed of a list or of an image without channels")
    rank, ranks, count = arange(size), cumsum(mask, -1), sum(mask)
    if mask.ndim == 1:
        places = [searchsorted(ranks, rank, "right")]
    else:
        starts = cumsum(ranks[:, -1]) - ranks[:, -1]
        y = maximum(searchsorted(starts, rank, "right") - 1, 0)
        within = rank - starts[y]
        places = [y, _bisected(mask.shape[1], lambda x: ranks[y, x] <= within)]
    ends = (length - 1 for length in mask.shape)
    return (*(where(rank < count, minimum(place, end), -1) for place, end in zip(places, ends, strict=True)), count)
