"""The stages that a pipeline's function has called, and the program that links them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from .assembly import device_type

_COUNTED_STAGES = 16
# By the assembler, the pipeline's own file, and C, in which an argument is a field.
_RESERVED = re.compile(
    r"v\d+|id|rr|left|right|up|down|acc|sum|columns|and|or|not|main|in|out|inout|work|option|[A-Z_]+|pipeline|parameters"
    r"|auto|bool|case|char|const|default|do|double|enum|extern|float|goto|inline|int|long|register|restrict|short|signed"
    r"|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile"
)

Results = Mapping[str, list[int]]
Arrays = Mapping[str, NDArray[Any]]


class _Unknown:
    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            "inside a pipeline, a stage's result stays on the device: pass it to another stage, or return it"
        )

    __array__ = __bool__ = __getitem__ = _refuse


@dataclass(frozen=True, eq=False)
class DeviceArray(_Unknown):
    """An argument of a pipeline, or an array that one of its stages makes."""

    chain: Chain = field(repr=False)
    name: str  # in the signature
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @property
    def ndim(self) -> int:
        return len(self.shape)


@dataclass(frozen=True, eq=False)
class Later(_Unknown):
    """What the host makes of a stage's results and arrays, once the run is over."""

    stage: str
    wanted: tuple[str, ...]
    conclude: Callable[[Results, Arrays], Any]


@dataclass(frozen=True)
class Stage:
    chain: Chain
    name: str

    def array(self, buffer: str, dtype: np.dtype[Any], shape: tuple[int, ...]) -> DeviceArray:
        return DeviceArray(self.chain, f"{self.name}.{buffer}", dtype, shape)

    def later(self, conclude: Callable[[Results, Arrays], Any], wanted: Iterable[str] = ()) -> Later:
        return Later(self.name, tuple(wanted), conclude)


class Chain:
    def __init__(self) -> None:
        self.sources: dict[str, str] = {}  # of the stages that the library does not have, by file name
        self.constants: dict[str, NDArray[Any]] = {}
        self._names: set[str] = set()
        self._links: list[str] = []
        self._signature: list[str] = []
        self._stages: list[str] = []

    def argument(self, name: str, array: NDArray[Any]) -> DeviceArray:
        if array.ndim == 0 or array.dtype.kind not in "bui":
            raise TypeError(
                f"a pipeline takes arrays of whole numbers, and other values by keyword, "
                f"but {name} is {array.dtype} of the shape {array.shape}"
            )
        name = self._unique(name)
        self._signature.append(f"in {device_type(array.dtype)} {name}[{', '.join(map(str, array.shape))}]")
        return DeviceArray(self, name, array.dtype, array.shape)

    def stage(
        self, name: str, source: str, buffers: Mapping[str, DeviceArray | NDArray[Any]], values: Mapping[str, float]
    ) -> Stage:
        """`source` is a program's text, or the name of its file in the library."""
        name = self._unique(name)
        if "\n" in source:
            self.sources[f"{name}.s"], source = source, f"{name}.s"
        counted = self._stages[_COUNTED_STAGES - 1] if len(self._stages) >= _COUNTED_STAGES else name
        self._links.append(f'.link {name}, "{source}", {counted}')
        self._stages.append(name)
        for buffer, array in buffers.items():
            if not isinstance(array, DeviceArray):
                content, array = array, self.argument("constant", array)
                self.constants[array.name] = content
            if array.chain is not self:
                raise ValueError("an array of one pipeline cannot be kept for another, or for its next call")
            self._signature.append(f"{name}.{buffer} = {array.name}")
        self._signature += [f"{name}.{value} = {float(number)!r}" for value, number in values.items()]
        return Stage(self, name)

    def assembly(self) -> str:
        if not self._stages:
            raise ValueError("a pipeline must pass an argument to a kernel or a program")
        calls = [f"call {name}.main" for name in self._stages]
        blocks = [(".signature", self._signature, ".endsignature"), (".procedure main", calls, ".endprocedure")]
        indented = ["\n".join([opener, *(f"    {line}" for line in lines), closer]) for opener, lines, closer in blocks]
        return "\n\n".join(["\n".join(self._links), *indented]) + "\n"

    # A stage's labels begin with its name and `_`, so no other name may.
    def _unique(self, wish: str) -> str:
        name = base = wish if re.fullmatch(r"[A-Za-z]\w*", wish, re.ASCII) else "stage"
        if any(base.startswith(f"{other}_") for other in self._names):
            name = base = base.replace("_", "")
        number = 1
        while _RESERVED.fullmatch(name) or any(f"{other}_".startswith(f"{name}_") for other in self._names):
            number += 1
            name = f"{base}x{number}" if re.fullmatch(r"v\d*", base) else f"{base}{number}"
        self._names.add(name)
        return name


def chain_of(arguments: Iterable[object]) -> Chain | None:
    """Of the pipeline that is being traced, if one of these belongs to it."""
    return next((each.chain for each in arguments if isinstance(each, DeviceArray)), None)
