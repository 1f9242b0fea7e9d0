"""What a kernel computes with. Operations build the library's expressions, and note their line for its errors."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._native import KernelError

Operand: TypeAlias = "Expr | SupportsIndex"

_PACKAGE = f"{Path(__file__).parent}/"
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def printable(path: str) -> str:
    """For a message or a comment, though it may not be UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _place() -> tuple[str, int]:
    """The line of the innermost caller outside the package."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return printable(frame.f_code.co_filename), frame.f_lineno


def _refuse(cause: str) -> NoReturn:
    raise KernelError("{}:{}: {}".format(*_place(), cause))


def _number(value: object, most_bits: int = 63) -> int:
    if not isinstance(value, int | np.integer | np.bool_):
        _refuse(f"a kernel computes with whole numbers, not {value!r:.60}")
    if int(value).bit_length() > most_bits:
        _refuse(f"the number {value} is too large here")
    return int(value)


def as_expr(value: Operand) -> Expr:
    if isinstance(value, Expr):
        return value
    return Expr(_native.constant(_number(value), _place()), is_truth=isinstance(value, bool | np.bool_))


def _combine(name: str, first: Operand, second: Operand) -> Expr:
    a, b = as_expr(first), as_expr(second)
    is_truth = name in _COMPARISONS or (name in ("&", "|", "^", "min", "max") and a.is_truth and b.is_truth)
    return Expr(_native.combine(name, a.native, b.native, _place()), is_truth=is_truth)


class Expr:
    """An image of exact integers. `e[dy, dx]` is its value at that offset, and beyond the image its edge repeats."""

    __array_ufunc__ = None  # so that numpy's numbers leave their operators to these

    def __init__(self, native: object, *, is_truth: bool = False) -> None:
        self.native = native
        self.is_truth = is_truth  # a comparison, which `~` negates as it does numpy's bool

    @property
    def range(self) -> tuple[int, int]:
        """The least and the greatest value that it can have."""
        low, high = _native.Expr.range(self.native)
        return low, high

    def __repr__(self) -> str:
        return "<twistor.Expr in {}..{}>".format(*self.range)

    def __getitem__(self, offset: tuple[SupportsIndex, SupportsIndex]) -> Expr:
        if not isinstance(offset, tuple) or len(offset) != 2:
            _refuse("an image takes two offsets, as in p[dy, dx]")
        dy, dx = (_number(part, 31) for part in offset)
        return Expr(_native.offset(self.native, dy, dx, _place()), is_truth=self.is_truth)

    def __bool__(self) -> NoReturn:
        _refuse("pixels differ, so Python cannot decide on one: use twistor.where, minimum or maximum, and & | ~")

    def __index__(self) -> NoReturn:
        _refuse("a pixel cannot be an index: use twistor.lookup(table, index)")

    def __truediv__(self, other: Operand) -> NoReturn:
        _refuse("a kernel computes with whole numbers: use // or >>")

    def __pow__(self, exponent: SupportsIndex) -> Expr:
        count = _number(exponent, 6)
        if count < 0:
            _refuse("an exponent cannot be negative")
        root = self ** (count // 2) if count > 1 else as_expr(1)
        return root * root * (self if count % 2 else 1)

    def __abs__(self) -> Expr:
        return Expr(_native.abs(self.native, _place()))

    def __invert__(self) -> Expr:
        return where(self, False, True) if self.is_truth else -1 - self

    def __neg__(self) -> Expr:
        return 0 - self

    def __pos__(self) -> Expr:
        return self

    def __add__(self, other: Operand) -> Expr:
        return _combine("+", self, other)

    def __radd__(self, other: Operand) -> Expr:
        return _combine("+", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return _combine("-", self, other)

    def __rsub__(self, other: Operand) -> Expr:
        return _combine("-", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return _combine("*", self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return _combine("*", other, self)

    def __floordiv__(self, other: Operand) -> Expr:
        return _combine("//", self, other)

    def __rfloordiv__(self, other: Operand) -> Expr:
        return _combine("//", other, self)

    def __mod__(self, other: Operand) -> Expr:
        return _combine("%", self, other)

    def __rmod__(self, other: Operand) -> Expr:
        return _combine("%", other, self)

    def __lshift__(self, other: Operand) -> Expr:
        return _combine("<<", self, other)

    def __rlshift__(self, other: Operand) -> Expr:
        return _combine("<<", other, self)

    def __rshift__(self, other: Operand) -> Expr:
        return _combine(">>", self, other)

    def __rrshift__(self, other: Operand) -> Expr:
        return _combine(">>", other, self)

    def __and__(self, other: Operand) -> Expr:
        return _combine("&", self, other)

    def __rand__(self, other: Operand) -> Expr:
        return _combine("&", other, self)

    def __or__(self, other: Operand) -> Expr:
        return _combine("|", self, other)

    def __ror__(self, other: Operand) -> Expr:
        return _combine("|", other, self)

    def __xor__(self, other: Operand) -> Expr:
        return _combine("^", self, other)

    def __rxor__(self, other: Operand) -> Expr:
        return _combine("^", other, self)

    def __lt__(self, other: Operand) -> Expr:
        return _combine("<", self, other)

    def __le__(self, other: Operand) -> Expr:
        return _combine("<=", self, other)

    def __gt__(self, other: Operand) -> Expr:
        return _combine(">", self, other)

    def __ge__(self, other: Operand) -> Expr:
        return _combine(">=", self, other)

    def __eq__(self, other: Operand) -> Expr:  # type: ignore[override]
        return _combine("==", self, other)

    def __ne__(self, other: Operand) -> Expr:  # type: ignore[override]
        return _combine("!=", self, other)


@dataclass(frozen=True, eq=False)
class Sum:
    """A kernel's result that is added up over the image."""

    value: Expr


def minimum(first: Operand, *others: Operand) -> Expr:
    return functools.reduce(functools.partial(_combine, "min"), others, as_expr(first))


def maximum(first: Operand, *others: Operand) -> Expr:
    return functools.reduce(functools.partial(_combine, "max"), others, as_expr(first))


def total(terms: Iterable[Operand]) -> Expr:
    """The sum of some expressions, pixel by pixel. Python's own sum() does the same, with a looser type."""
    return functools.reduce(functools.partial(_combine, "+"), terms, as_expr(0))


def where(condition: Operand, if_true: Operand, if_false: Operand) -> Expr:
    test, a, b = map(as_expr, (condition, if_true, if_false))
    return Expr(_native.where(test.native, a.native, b.native, _place()), is_truth=a.is_truth and b.is_truth)


def lookup(table: ArrayLike, index: Operand) -> Expr:
    """`table[index]`. Every value that `index` can have must be a place in the table."""
    entries = np.asarray(table)
    if entries.ndim != 1 or entries.dtype.kind not in "bui" or (entries > 2**62).any():
        _refuse(f"a table is a row of whole numbers, not {entries.dtype} of shape {entries.shape}")
    return Expr(_native.lookup(entries, as_expr(index).native, _place()), is_truth=entries.dtype == bool)


def sum(value: Operand) -> Sum:
    """As a kernel's result: the sum over the image, which the adder trees make."""
    return Sum(as_expr(value))
