"""Programs in assembly, as `twistor run` runs them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import Engine, Session, Stats, call, whole
from .images import PathLike

LIBRARY = str(Path(__file__).parent / "share" / "twistor" / "asm")


@dataclass(frozen=True, eq=False)
class Run:
    buffers: dict[str, NDArray[Any]]  # each as the program left it
    words: dict[str, NDArray[Any]]  # the results, and what `read` asked for
    stats: Stats = field(repr=False)


def raw_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    """As the device has them: row by row, and little-endian."""
    return np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view(np.uint8)


def device_type(dtype: np.dtype[Any]) -> str:
    """As a signature spells it."""
    return f"{'u' if dtype.kind == 'b' else dtype.kind}{8 * dtype.itemsize}"


def to_buffer(array: NDArray[Any]) -> object:
    """A session sends it once, however often it is used."""
    return _native.Buffer(device_type(array.dtype), array.itemsize, array.shape, raw_bytes(array))


def _numbers(values: Mapping[str, ArrayLike]) -> dict[str, list[float]]:
    for name, value in values.items():
        if np.asarray(value).dtype.kind not in "buif":
            raise TypeError(f"{name} must be a number, or several, not {value!r}")
    return {name: np.asarray(value, float).reshape(-1).tolist() for name, value in values.items()}


def start(
    program: object, buffers: Mapping[str, object], values: Mapping[str, ArrayLike], session: Session
) -> tuple[dict[str, object], dict[str, list[int]], Stats]:
    """Runs a compiled program on the results of `to_buffer`. All buffers stay on the device until they are fetched."""
    (left, results), stats = call(_native.execute, session, None, program, dict(buffers), _numbers(values))
    return left, results, stats


def fetch(buffer: object, session: Session) -> NDArray[Any]:
    return np.asarray(call(_native.fetch, session, None, buffer)[0])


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

    `buffers` and `words` are its arguments, which its signature checks. The arrays are copied, and come back in
    `Run.buffers` with the outputs. Any other name is a data label: its word gets a buffer's address, and NAME_bytes,
    NAME_width and NAME_height its sizes. `read` says how many words to fetch from each label afterwards.
    """
    arrays = {name: np.asarray(buffer) for name, buffer in (buffers or {}).items()}
    given = []
    for name, array in arrays.items():
        if array.dtype.kind not in "buif":
            raise TypeError(f"the buffer {name!r} must hold numbers, not {array.dtype}")
        height, width = array.shape[:2] if array.ndim >= 2 else (1, array.size)
        given.append((name, to_buffer(array), width, height))
    source = os.fsencode(program)
    folders = [os.fsencode(folder) for folder in (*include, LIBRARY)]
    loaded = _native.Program(source, b"\n" in source, folders, dict(defines or {}))
    readings = {label: whole(f"the count of {label!r}", count, 1) for label, count in (read or {}).items()}
    (outputs, fetched), stats = call(_native.run, engine, port, loaded, given, _numbers(words or {}), readings)
    shaped = {name: output for name, output in outputs.items() if name not in arrays}
    for name, old in arrays.items():
        shaped[name] = raw_bytes(outputs[name]).view(old.dtype.newbyteorder("<")).reshape(old.shape)
    return Run(shaped, fetched, stats)
