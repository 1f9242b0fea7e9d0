"""Programs in assembly, as `twistor run` runs them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import Engine, Stats, call, whole
from .images import PathLike

LIBRARY = str(Path(__file__).parent / "share" / "twistor" / "asm")


@dataclass(frozen=True, eq=False)
class Run:
    buffers: dict[str, NDArray[Any]]  # each as the program left it
    words: dict[str, NDArray[np.uint32]]
    stats: Stats = field(repr=False)


def raw_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    """As the device has them: row by row, and little-endian."""
    return np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view(np.uint8)


def _words(label: str, values: ArrayLike) -> list[int]:
    array = np.asarray(values).reshape(-1)
    if array.dtype.kind not in "bui" or ((array < -(2**31)) | (array >= 2**32)).any():
        raise ValueError(f"the words of {label!r} must be whole numbers of 32 bits")
    return [int(value) % 2**32 for value in array]


def run(
    program: PathLike,
    buffers: Mapping[str, ArrayLike] | None = None,
    *,
    words: Mapping[str, ArrayLike] | None = None,
    read: Mapping[str, int] | None = None,
    defines: Mapping[str, float] | None = None,
    include: Iterable[PathLike] = (),
    engine: Engine = "iss",
    port: str | None = None,
) -> Run:
    """Runs a file of assembly or a program image; a string of several lines is the source itself.

    The data word of each buffer's name gets its address, and NAME_bytes, NAME_width and NAME_height its sizes. Pass
    zeros for a result: the arrays are copied, and come back in `Run.buffers`. `words` are written to their labels
    first, and `read` says how many words to fetch from each label afterwards.
    """
    arrays = {name: np.asarray(buffer) for name, buffer in (buffers or {}).items()}
    given = []
    for name, array in arrays.items():
        if array.dtype.kind not in "buif":
            raise TypeError(f"the buffer {name!r} must hold numbers, not {array.dtype}")
        height, width = array.shape[:2] if array.ndim >= 2 else (1, array.size)
        given.append((name, raw_bytes(array), width, height, True))
    source = os.fsencode(program)
    folders = [os.fsencode(folder) for folder in (*include, LIBRARY)]
    loaded = _native.Program(source, b"\n" in source, folders, dict(defines or {}))
    settings = {label: _words(label, values) for label, values in (words or {}).items()}
    readings = {label: [0] * whole(f"the count of {label!r}", count, 1) for label, count in (read or {}).items()}
    (outputs, fetched), stats = call(_native.run, engine, port, loaded, given, settings, readings)
    shaped = {name: outputs[name].view(old.dtype.newbyteorder("<")).reshape(old.shape) for name, old in arrays.items()}
    return Run(shaped, fetched, stats)
