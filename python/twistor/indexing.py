"""Reads of an array at other places: offsets, slices, computed places and tables; and arrays made of others."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

import numpy as np

from . import _native
from ._tracing import apply, dtype_for, note_sizes, number, refuse
from .expression import Expr, Operand, aligned, asarray, checked_shape, extent, indices, where

Mode = Literal["edge", "reflect", "symmetric", "constant"]  # in the order of kernel::Border

_ALL = slice(None)
_WIDEST_STRIDE = 8  # beyond which it is faster to fetch pixels than rows


def _is_number(key: object) -> bool:
    return isinstance(key, int | np.integer)


def _picked(key: Any, size: int) -> range:
    """What a number or a slice takes of an axis."""
    if isinstance(key, slice):
        parts = (None if part is None else number(part) for part in (key.start, key.stop, key.step))
        if isinstance(key.step, int) and key.step == 0 or not (picked := range(size)[slice(*parts)]):
            refuse(f"{key} takes nothing of an axis of {size}")
        return picked
    if not -size <= number(key) < size:
        refuse(f"the index {key} is beyond an axis of {size}")
    return range(key % size, key % size + 1)


def _gathered(plane: Expr, y: Operand, x: Operand) -> Expr:
    note_sizes()
    rows, columns = aligned([y, x])
    if rows._is_mask or columns._is_mask:
        refuse("a mask is no index: use twistor.where or twistor.nonzero")
    if rows.ndim == 0:
        return _gathered(plane, rows.reshape(1), columns).reshape(())
    places = zip(rows._channels, columns._channels, strict=True)
    channels = [apply("gather", [*plane._channels, *place], *plane._border) for place in places]
    return Expr(channels, rows._shape, is_mask=plane._is_mask and plane._border[1] in (0, 1))


def _sliced(plane: Expr, keys: Sequence[Any]) -> Expr:
    height, width = extent(plane._shape)
    rows, columns = _picked(keys[0], height), _picked(keys[1], width)
    kept = [isinstance(key, slice) for key in keys]
    if list(keys) == [_ALL, _ALL]:
        return plane
    shape = checked_shape(len(axis) for axis, is_kept in zip((rows, columns), kept, strict=True) if is_kept) or (1,)
    step = 1 if shape[-1] == 1 else columns.step if kept[1] else rows.step * width
    if 1 <= step <= _WIDEST_STRIDE:
        view = rows.start * width + columns.start, rows.step * width, step
        result = plane._like([apply("view", plane._channels, *extent(shape), *view)], shape)
    else:
        y, x = indices(shape)[0], indices(shape)[-1]
        result = _gathered(plane, rows.start + rows.step * kept[0] * y, columns.start + columns.step * kept[1] * x)
    return result if any(kept) else result.reshape(())


def _shifted(plane: Expr, dy: Operand, dx: Operand) -> Expr:
    if not (_is_number(dy) and _is_number(dx)):
        y, x = indices(plane._shape)
        return _gathered(plane, y + dy, x + dx)
    native = apply("offset", plane._channels, *plane._border, number(dy), number(dx))
    return Expr([native], plane._shape, is_mask=plane._is_mask and plane._border[1] in (0, 1))


def _read(plane: Expr, given: Sequence[Any]) -> Expr:
    keys = [key if isinstance(key, slice) or _is_number(key) else asarray(key) for key in given]
    if len(keys) == 2 and all(_is_number(key) or isinstance(key, Expr) and key.ndim == 0 for key in keys):
        return _shifted(plane, *keys)
    keys = [0, *keys][-2:]
    if not any(isinstance(key, Expr) for key in keys):
        return _sliced(plane, keys)
    if isinstance(keys[0], Expr) and keys[0].ndim == 2 and isinstance(keys[1], slice):  # as of a palette
        return stack(_gathered(plane, keys[0], n) for n in _picked(keys[1], plane.shape[1]))
    places: list[Any] = []
    for key, size in zip(keys, extent(plane._shape), strict=True):
        axis = None if isinstance(key, Expr) else _picked(key, size)
        places.append(
            key if axis is None else arange(axis.start, axis.stop, axis.step) if isinstance(key, slice) else axis[0]
        )
    if any(isinstance(key, slice) for key in keys):
        if max(place.ndim for place in places) > 1:
            refuse("beside a slice, places are a list: for an image of them, give both coordinates")
        if min(place.ndim for place in places) == 1:
            y, x = indices((places[0].size, places[1].size))
            places = [places[0][y], places[1][x]]
    return _gathered(plane, *places)


def _with_new_axes(value: Expr, keys: Sequence[Any]) -> Expr:
    if not all(key is None or isinstance(key, slice) or _is_number(key) for key in keys):
        refuse("None goes only with slices")
    sizes = iter(value._shape)
    shape = tuple(1 if key is None else next(sizes) for key in keys if not _is_number(key))
    is_channel = len(shape) == 3 and keys[-1] is None
    return value._like(value._channels, shape) if is_channel and value._shape == shape[:2] else value.reshape(shape)


def indexed(value: Expr, given: tuple[Any, ...]) -> Expr:
    if value.ndim > 1 and len(given) == 1 and _is_number(given[0]):
        refuse("an image takes two offsets, as in p[dy, dx]; a row is p[y, :]")
    keys: list[Any] = list(given) if any(key is Ellipsis for key in given) else [*given, Ellipsis]
    missing = value.ndim + 1 - sum(key is not None for key in keys)
    if missing < 0 or sum(key is Ellipsis for key in keys) > 1:
        refuse(f"these are too many indices for an array of {value.ndim} axes")
    at = [key is Ellipsis for key in keys].index(True)
    keys[at : at + 1] = [_ALL] * missing
    if any(key is None for key in keys):
        rest = tuple(key for key in keys if key is not None)
        if len(rest) > 1 and all(map(_is_number, rest[:2])):
            refuse("None goes only with slices")
        return _with_new_axes(indexed(value, rest), keys)
    if value.ndim < 3:
        return _read(value, keys) if keys else value
    planes = value._planes()
    if _is_number(keys[2]):
        return _read(planes[_picked(keys[2], len(planes))[0]], keys[:2])
    chosen = _picked(keys[2], len(planes)) if isinstance(keys[2], slice) else None
    if chosen is None and not isinstance(keys[2], list):
        refuse("channels are chosen by a number, a slice or a list of numbers")
    return stack([_read(planes[n], keys[:2]) for n in chosen or [_picked(n, len(planes))[0] for n in keys[2]]])


def border(image: Operand, mode: Mode, value: int = 0) -> Expr:
    """The same image, whose reads beyond its edge give what numpy.pad would put there."""
    if mode not in get_args(Mode):
        refuse(f"a border is one of {', '.join(get_args(Mode))}, not {mode!r}")
    bordered = copy.copy(asarray(image))
    bordered._border = get_args(Mode).index(mode), number(value, 47) if mode == "constant" else 0
    return bordered


def lookup(table: Operand, index: Operand) -> Expr:
    """`table[index]`. Every value that `index` can have must be a place in the table."""
    places = asarray(index)
    entries = table if isinstance(table, Expr) else np.asarray(table)
    if (
        entries.ndim != 1
        or not isinstance(entries, Expr)
        and (entries.dtype.kind not in "bui" or (entries > 2**62).any())
    ):
        refuse(f"a table is a row of whole numbers, not {entries.dtype} of shape {entries.shape}")
    low, high = places.range
    if low < 0 or high >= entries.size:
        refuse(f"the index has the range {low}..{high}, but the table has {entries.size} entries")
    if not isinstance(entries, Expr):
        used = entries[low : high + 1]
        size = dtype_for(int(used.min()), int(used.max())).itemsize
        if size > 4 or used.size * max(size // 2, 1) <= _native.TABLE_WORDS:
            channels = [apply("lookup", [each], *entries.astype(np.int64).tolist()) for each in places._channels]
            return Expr(channels, places._shape, is_mask=entries.dtype == bool)
    return asarray(entries)[places * 1]


def arange(start: int, stop: int | None = None, step: int = 1) -> Expr:
    first, end = (0, number(start)) if stop is None else (number(start), number(stop))
    return first + step * indices([len(range(first, end, number(step)))])[0]


def broadcast_to(value: Operand, shape: Iterable[int]) -> Expr:
    sizes = checked_shape(shape)
    result = aligned([value, Expr(asarray(0)._channels * (sizes[2] if len(sizes) > 2 else 1), sizes)])[0]
    if result._shape != sizes:
        refuse(f"the shape {result._shape} is more than {sizes}")
    return result


def stack(parts: Iterable[Operand], axis: int = -1) -> Expr:
    """Along a new last axis: images become channels, scalars a list, and lists the columns of an image."""
    listed = list(parts)
    values = aligned(listed) if listed else refuse("there is nothing to stack")
    shape = (*values[0]._shape, len(values))
    if len(shape) > 3 or axis not in (-1, len(shape) - 1):
        refuse("arrays of up to two axes are stacked along a new last one")
    if len(shape) == 3:
        return Expr([each._channels[0] for each in values], shape, is_mask=all(each._is_mask for each in values))
    *rows, column = indices(shape)
    result, *others = (each[rows[0]] if rows else each for each in values)
    for n, other in enumerate(others, 1):
        result = where(column == n, other, result)
    return broadcast_to(result, shape)


def repeat(image: Operand, repeats: int, axis: int) -> Expr:
    """Each row, or each column, several times."""
    value = asarray(image)
    shape = list(value.shape[:2])
    if number(axis) not in range(len(shape)):
        refuse(f"rows or columns are repeated, and not axis {axis} of the shape {value.shape}")
    shape[axis] *= number(repeats)
    return value[tuple(place // repeats if n == axis else place for n, place in enumerate(indices(shape)))]


def pad(image: Operand, width: Any, mode: Mode = "constant", constant_values: int = 0) -> Expr:
    """More rows and columns. `width` is a number, (before, after), or such a pair for each of them."""
    value = border(image, mode, constant_values)
    shape = value.shape[:2]
    widths = np.asarray(width)
    if widths.dtype.kind not in "ui" or widths.shape not in ((), (2,), (len(shape), 2)) or (widths < 0).any():
        refuse(f"a pad's width is a number, a pair of them, or a pair for each of {len(shape)} axes, not {width}")
    pairs = np.broadcast_to(widths, (len(shape), 2)).tolist()
    places = indices(size + sum(pair) for size, pair in zip(shape, pairs, strict=True))
    return value[tuple(place - before for place, (before, _) in zip(places, pairs, strict=True))]
