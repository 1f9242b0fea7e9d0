"""What a kernel computes with, and its arithmetic. Operations build the library's expressions."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._tracing import DTYPES, Range, Shape, apply, current, dtype_for, note_sizes, number, range_of, refuse

Operand: TypeAlias = "Expr | ArrayLike"

_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
SUM, GREATEST = 0, 1  # as kernel::Fold
EDGE = 0, 0  # a kernel::Border


def extent(shape: Shape) -> tuple[int, int]:
    """The rows and columns that the library gives one channel. A scalar has none, and a list has one row."""
    return (shape[0], shape[1]) if len(shape) > 1 else (1, shape[0]) if shape else (0, 0)


def _operator(name: str) -> Callable[[Expr, Operand], Expr]:
    return lambda self, other: _pointwise(name, self, other)


def _reflected(name: str) -> Callable[[Expr, Operand], Expr]:
    return lambda self, other: _pointwise(name, other, self)


class Expr:
    """An array of exact integers: a scalar, a list, an image, or an image with channels.

    `e[dy, dx]` is the image at that offset. Any other index is as in numpy. Beyond the image, its edge repeats.
    """

    __array_ufunc__ = None  # so that numpy leaves its operators to these

    def __init__(self, channels: Iterable[object], shape: Shape, *, is_mask: bool = False) -> None:
        self._channels: list[Any] = [apply("broadcast", [each], *extent(shape)) for each in channels]
        self._shape = shape
        self._is_mask = is_mask  # `~` negates it, as it does numpy's bool
        self._border = EDGE
        self._is_sum = False  # whose range grows with the image

    def _like(self, channels: Iterable[object], shape: Shape | None = None) -> Expr:
        return Expr(channels, self._shape if shape is None else shape, is_mask=self._is_mask)

    def _planes(self) -> list[Expr]:
        """Each channel by itself."""
        planes = [self._like([each], self._shape[:2]) for each in self._channels]
        for plane in planes:
            plane._border = self._border
        return planes

    def _bounds(self) -> Range:
        lows, highs = zip(*(each.range() for each in self._channels), strict=True)
        return min(lows), max(highs)

    @property
    def range(self) -> Range:
        """The least and the greatest value that it can have."""
        return asarray(self)._bounds()

    @property
    def dtype(self) -> np.dtype[Any]:
        """What it has as a kernel's result."""
        return np.dtype(bool) if self._is_mask else dtype_for(*self.range)

    @property
    def shape(self) -> Shape:
        note_sizes()
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> Expr:  # noqa: N802
        if self.ndim > 2:
            refuse("an image with channels has no transpose here: take each channel's")
        return self[tuple(reversed(indices(self.shape[::-1])))] if self.ndim == 2 else self

    def astype(self, dtype: DTypeLike) -> Expr:
        """The same values, for a result of this dtype. It must hold them all, as nothing wraps."""
        wanted = np.dtype(dtype)
        if wanted.kind == "b":
            return self != 0
        if wanted not in DTYPES:
            refuse(f"a dtype is bool or one of {', '.join(map(str, DTYPES))}, not {wanted}")
        low, high = range_of(wanted)
        if self.range[0] < low or self.range[1] > high:
            refuse("{} cannot hold the range {}..{}: use twistor.clip".format(wanted, *self.range))
        return with_range(self, low, high)

    def reshape(self, *shape: int | Shape) -> Expr:
        """Among scalars, lists and images without channels."""
        sizes = shape[0] if len(shape) == 1 and isinstance(shape[0], tuple) else shape
        try:
            new = np.broadcast_to(0, self.shape).reshape([number(size) for size in sizes]).shape
        except ValueError as error:
            refuse(str(error))
        if max(len(new), self.ndim) > 2:
            refuse("channels cannot be reshaped: use twistor.stack and e[..., channel]")
        if not new or not self._shape:
            return self._like([apply("total", self._channels, SUM)], new)
        return self._like([apply("view", self._channels, *extent(new), 0, new[-1], 1)], new)

    def ravel(self) -> Expr:
        return self.reshape(-1)

    def __repr__(self) -> str:
        return "<twistor.Expr of shape {} in {}..{}>".format(self._shape, *self._bounds())

    def __getitem__(self, key: object) -> Expr:
        from .indexing import indexed  # which needs this module

        return indexed(asarray(self), key if isinstance(key, tuple) else (key,))

    def __iter__(self) -> NoReturn:
        refuse("Python cannot step through an array here: use twistor.sum, twistor.iterate, or an index")

    def __array__(self, *_: object, **__: object) -> NoReturn:
        refuse("numpy cannot compute with this: use twistor's function of the same name, or twistor.lookup")

    def __bool__(self) -> NoReturn:
        refuse("pixels differ, so Python cannot decide on one: use twistor.where, minimum or maximum, and & | ~")

    def __index__(self) -> NoReturn:
        refuse("only the device knows this value: use twistor.lookup(table, index), or pass a constant by keyword")

    def __truediv__(self, other: Operand) -> NoReturn:
        refuse("a kernel computes with whole numbers: use // or >>")

    __rtruediv__ = __truediv__

    def __pow__(self, exponent: int) -> Expr:
        count = number(exponent, 6)
        if count < 0:
            refuse("an exponent cannot be negative")
        root = self ** (count // 2) if count > 1 else 0 * self + 1
        return root * root * (self if count % 2 else 1)

    def __abs__(self) -> Expr:
        return self if self._is_mask else _pointwise("abs", self)

    def __invert__(self) -> Expr:
        return where(self, False, True) if self._is_mask else -1 - self

    def __neg__(self) -> Expr:
        return 0 - self

    def __pos__(self) -> Expr:
        return self

    __add__, __radd__ = _operator("+"), _reflected("+")
    __sub__, __rsub__ = _operator("-"), _reflected("-")
    __mul__, __rmul__ = _operator("*"), _reflected("*")
    __floordiv__, __rfloordiv__ = _operator("//"), _reflected("//")
    __mod__, __rmod__ = _operator("%"), _reflected("%")
    __lshift__, __rlshift__ = _operator("<<"), _reflected("<<")
    __rshift__, __rrshift__ = _operator(">>"), _reflected(">>")
    __and__, __rand__ = _operator("&"), _reflected("&")
    __or__, __ror__ = _operator("|"), _reflected("|")
    __xor__, __rxor__ = _operator("^"), _reflected("^")
    __lt__ = _operator("<")
    __le__ = _operator("<=")
    __gt__ = _operator(">")
    __ge__ = _operator(">=")
    __eq__ = _operator("==")  # type: ignore[assignment]
    __ne__ = _operator("!=")  # type: ignore[assignment]


def asarray(value: Operand) -> Expr:
    """A number, or an array that goes to the device with the kernel's inputs."""
    if isinstance(value, Expr):
        if value._is_sum:
            note_sizes()
        return value
    if isinstance(value, int | np.integer | np.bool_):
        return Expr([apply("constant", [], number(value, 63))], (), is_mask=isinstance(value, bool | np.bool_))
    if isinstance(value, list | tuple) and any(isinstance(each, Expr) for each in value):
        refuse("several expressions make one array with twistor.stack")
    array = np.asarray(value)
    if array.dtype.kind not in "bui":
        refuse(f"a kernel computes with whole numbers, not {array.dtype if array.ndim else repr(value)!s:.60}")
    if array.ndim == 0:
        return asarray(array.item())
    return Expr(current().add_array(array), array.shape, is_mask=array.dtype == bool)


def with_range(value: Expr, low: int, high: int) -> Expr:
    """A promise that its values are in this range."""
    return Expr([apply("with_range", [each], low, high) for each in value._channels], value._shape)


def checked_shape(shape: Iterable[int]) -> Shape:
    sizes = tuple(map(number, shape))
    if len(sizes) > 3 or min(sizes, default=1) < 1:
        refuse(f"an array has up to three axes, none of them empty, and not the shape {sizes}")
    note_sizes()
    return sizes


def indices(shape: Iterable[int]) -> tuple[Expr, ...]:
    """Each pixel's coordinates, as `y, x = twistor.indices(p.shape)`."""
    sizes = checked_shape(shape)
    if len(sizes) > 2:
        refuse("channels have no coordinates: use shape[:2]")
    return tuple(Expr([apply("coordinate", [], *extent(sizes), axis)], sizes) for axis in range(2 - len(sizes), 2))


def _spread(plane: Expr, shape: Shape) -> object:
    """One channel, broadcast to a shape without any."""
    if not plane._shape or plane._shape == shape:
        return plane._channels[0]
    if plane.size == 1:
        return plane.reshape(())._channels[0]
    if plane._shape[-1] == shape[-1]:
        return apply("view", plane._channels, *extent(shape), 0, 0, 1)
    return plane.ravel()[indices(shape)[0]]._channels[0]


def _shape_of(operand: Any) -> Shape:
    if isinstance(operand, list | tuple) and operand:
        return len(operand), *_shape_of(operand[0])
    return operand._shape if isinstance(operand, Expr) else () if isinstance(operand, int) else np.shape(operand)


def aligned(operands: Sequence[Operand]) -> list[Expr]:
    """Broadcast to one shape, as numpy does."""
    shapes = [_shape_of(each) for each in operands]
    if len(set(shapes) - {()}) < 2 and len(shape := max(shapes)) < 3:  # as most are, which makes tracing far quicker
        plain = map(asarray, operands)
        return [each if each._shape == shape else each._like(each._channels, shape) for each in plain]
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        refuse(f"the operands differ in shape: {', '.join(map(str, shapes))}")
    if len(shape) == 3 and any(len(each) == 2 for each in shapes):
        refuse("an image meets one with channels: give it an axis for them, as in e[..., None]")
    values = []
    for operand, own in zip(operands, shapes, strict=True):
        if len(shape) == 3 and len(own) == 1:  # a number for each channel
            listed: Any = operand
            planes = [asarray(listed[channel]) for channel in range(own[0])]
        else:
            planes = asarray(operand)._planes()
        channels = [_spread(plane, shape[:2]) for plane in planes]
        values.append(planes[0]._like(channels * (shape[2] // len(planes) if len(shape) == 3 else 1), shape))
    return values


def _pointwise(name: str, *operands: Operand) -> Expr:
    values = aligned(operands)
    channels = [apply(name, each) for each in zip(*(value._channels for value in values), strict=True)]
    joins_masks = name in ("&", "|", "^", "min", "max", "where") and all(value._is_mask for value in values[-2:])
    return Expr(channels, values[0]._shape, is_mask=name in _COMPARISONS or joins_masks)


def minimum(first: Operand, *others: Operand) -> Expr:
    return asarray(functools.reduce(functools.partial(_pointwise, "min"), others, first))


def maximum(first: Operand, *others: Operand) -> Expr:
    return asarray(functools.reduce(functools.partial(_pointwise, "max"), others, first))


def clip(value: Operand, low: Operand, high: Operand) -> Expr:
    return minimum(maximum(value, low), high)


def total(terms: Iterable[Operand]) -> Expr:
    """The sum of some expressions, pixel by pixel. Python's own sum() does the same, with a looser type."""
    return functools.reduce(functools.partial(_pointwise, "+"), terms, asarray(0))


def where(condition: Operand, if_true: Operand, if_false: Operand) -> Expr:
    return _pointwise("where", condition, if_true, if_false)


def isqrt(value: Operand) -> Expr:
    """The square root, rounded down."""
    return _pointwise("root", value)
