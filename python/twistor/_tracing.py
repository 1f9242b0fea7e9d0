"""The kernel that is being traced, and the user's line for its errors."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import KernelError

Shape = tuple[int, ...]
Range = tuple[int, int]

# What the device has.
DTYPES = tuple(map(np.dtype, ("uint8", "uint16", "int16", "int32", "uint32")))

_PACKAGE = f"{Path(__file__).parent}/"


@functools.cache
def printable(path: str) -> str:
    """For a message or a comment, though it may not be UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def place() -> str:
    """The "file:line" of the innermost caller outside the package."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return f"{printable(frame.f_code.co_filename)}:{frame.f_lineno}"


def refuse(cause: str) -> NoReturn:
    raise KernelError(f"{place()}: {cause}")


def number(value: object, most_bits: int = 31) -> int:
    if not isinstance(value, int | np.integer | np.bool_):
        refuse(f"a kernel needs plain whole numbers here, not {value!r:.60}")
    if int(value).bit_length() > most_bits:
        refuse(f"the number {value} is too large here")
    return int(value)


def apply(name: str, natives: Sequence[object], *numbers: int) -> Any:
    return _native.apply(name, natives, numbers, place())


def range_of(dtype: np.dtype[Any]) -> Range:
    return (0, 1) if dtype.kind == "b" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def dtype_for(low: int, high: int) -> np.dtype[Any]:
    """The first of the device's that holds the range, or else int64."""
    return next((each for each in DTYPES if range_of(each)[0] <= low and high <= range_of(each)[1]), np.dtype("int64"))


@dataclass
class Trace:
    native: Any
    inputs: dict[str, np.dtype[Any]] = field(default_factory=dict)  # by their names in the signature
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)  # those inputs that the function closes over
    image_shape: Shape = ()  # of the first image
    depends_on_sizes: bool = False
    _known: dict[tuple[Shape, Range, bytes], list[object]] = field(default_factory=dict)

    def add_input(self, shape: Shape, bounds: Range, about: str) -> list[object]:
        """Gives its channels."""
        dtype = dtype_for(*bounds)
        if dtype not in DTYPES:
            refuse("an array's numbers must fit 32 bits, and these are in {}..{}".format(*bounds))
        if len(shape) > 3 or 0 in shape:
            refuse(f"an array has up to three axes, none of them empty, and not the shape {shape}")
        name, channels = self.native.add_input(dtype.name, shape, *bounds, about)
        self.inputs[name] = dtype
        return list(channels)

    def add_array(self, array: NDArray[Any]) -> list[object]:
        self.depends_on_sizes = True
        bounds = (int(array.min()), int(array.max())) if array.size else (0, 0)
        stored = array.astype(dtype_for(*bounds))
        key = array.shape, bounds, stored.tobytes()
        if key not in self._known:
            self._known[key] = self.add_input(array.shape, bounds, f"an array from {Path(place()).name}")
            self.arrays[next(reversed(self.inputs))] = stored
        return self._known[key]


TRACE: ContextVar[Trace | None] = ContextVar("trace", default=None)


def current() -> Trace:
    return TRACE.get() or refuse("this works only inside a kernel")


def note_sizes() -> None:
    """From here on, the kernel is right only for the sizes that it is being traced with."""
    if trace := TRACE.get():
        trace.depends_on_sizes = True
