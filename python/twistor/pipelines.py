"""Chains of kernels and built-in programs that run with one start. docs/use/pipelines.md describes them."""

import functools
import inspect
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import PINNED, Engine, Session, Stats, picklable, session_of
from ._chain import Chain, DeviceArray, Later
from .assembly import LIBRARY, execute, raw_bytes, to_buffer

_MAIN = "pipeline.s"
_C_BYTES_PER_LINE = 24


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, tuple | list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield value


def _mapped(value: object, change: Callable[[object], object]) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(each, change) for key, each in value.items()}
    if isinstance(value, tuple | list):
        items = [_mapped(each, change) for each in value]
        return getattr(value, "_make", type(value))(items)
    return change(value)


def _of_stage(stage: str, named: dict[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(f"{stage}_"): each for name, each in named.items() if name.startswith(f"{stage}_")}


class Pipeline:
    """A traced function. `stats`, `assembly` and the exports are those of the last call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._sessions: dict[tuple[Engine, str | None], Session] = {}
        self._sources: dict[str, str] = {}
        self._lock = threading.Lock()
        self._program: Any = None
        self._constants: dict[str, tuple[NDArray[Any], object]] = {}
        self.stats: Stats = {}

    def __call__(self, *arrays: ArrayLike, engine: Engine = "iss", port: str | None = None, **constants: object) -> Any:
        """Keyword arguments go to the function as they are. Inside another pipeline, its stages join that one's."""
        if PINNED.get() or any(isinstance(each, DeviceArray) for each in arrays):
            return self._function(*arrays, **constants)
        session = self._sessions.get((engine, port))
        if session is None or isinstance(engine, Session):
            session = session_of(engine, port)
            self._sessions = {(engine, port): session}
        given = [np.asarray(each) for each in arrays]
        if session.engine == "golden":
            return self._in_turn(session, given, constants)

        # Each call traces anew, so that a value that the function reads from outside is never stale.
        chain = Chain()
        names = [*inspect.signature(self._function).parameters, *["array"] * len(given)]
        arguments = [chain.argument(name, array) for name, array in zip(names, given, strict=False)]
        returned = self._function(*arguments, **constants)
        program, buffers = self._keep(chain)
        buffers |= {argument.name: to_buffer(array) for argument, array in zip(arguments, given, strict=True)}
        wanted = [each.name.replace(".", "_") for each in _leaves(returned) if isinstance(each, DeviceArray)]
        wanted += [
            f"{each.stage}_{name}" for each in _leaves(returned) if isinstance(each, Later) for name in each.wanted
        ]
        outputs, results, self.stats = execute(program, buffers, {}, wanted, session, None)

        def known(each: object) -> object:
            if isinstance(each, Later):
                return each.conclude(_of_stage(each.stage, results), _of_stage(each.stage, outputs))
            if isinstance(each, DeviceArray):
                return outputs[each.name.replace(".", "_")].astype(each.dtype, copy=False).reshape(each.shape)
            return each

        return _mapped(returned, known)

    def __reduce__(self) -> tuple[type["Pipeline"], tuple[object]]:
        return type(self), (picklable(self, self._function),)

    @property
    def assembly(self) -> str:
        """The program that links the stages."""
        return self._traced_sources()[_MAIN]

    @property
    def program_image(self) -> bytes:
        """What `twistor asm` would write, which `twistor run` takes."""
        self._traced_sources()
        return bytes(self._program.image())

    def c_source(self, name: str) -> str:
        """C that defines the program `name` for the driver, and the arrays that the function closes over."""
        self._traced_sources()
        text = str(self._program.c_source(name))
        for field, (array, _) in self._constants.items():
            data = raw_bytes(array).tolist() or [0]
            rows = (data[start : start + _C_BYTES_PER_LINE] for start in range(0, len(data), _C_BYTES_PER_LINE))
            text += f"\nconst uint8_t {name}_{field}[] = {{\n"
            text += "".join(f"    {', '.join(map(str, row))},\n" for row in rows) + "};\n"
        return text

    def c_header(self, name: str) -> str:
        """What `twistor asm --header` would write, and `NAME_copy_constants`, for those arrays."""
        header = _native.header(_MAIN, name, [os.fsencode(LIBRARY)], self._traced_sources())
        sizes = {field: array.nbytes for field, (array, _) in self._constants.items()}
        lines = [
            f"extern const struct twistor_program {name};",
            *(f"extern const uint8_t {name}_{field}[];" for field in sizes),
            "",
            "/* Needed once, after placing. `copy` takes bytes to a place in the window. */",
            f"static inline void {name}_copy_constants(const struct {name}_arguments* job, void* context,",
            "    void (*copy)(void* context, uint32_t place, const void* bytes, uint32_t count)) {",
            *(f"  copy(context, job->{field}, {name}_{field}, {size});" for field, size in sizes.items()),
            *([] if sizes else ["  (void)job, (void)context, (void)copy;"]),
            "}",
        ]
        return str(header).removesuffix("#endif\n") + "\n".join(lines) + "\n\n#endif\n"

    def _traced_sources(self) -> dict[str, str]:
        if not self._sources:
            raise ValueError("a pipeline's program depends on its arguments' sizes, so call it first, on a device")
        return self._sources

    # The golden models have no programs to link.
    def _in_turn(self, session: Session, arrays: list[NDArray[Any]], constants: dict[str, object]) -> Any:
        self.stats = {}
        token = PINNED.set(session)
        try:
            return self._function(*arrays, **constants)
        finally:
            PINNED.reset(token)

    # What has not changed since the last call is neither assembled nor sent again.
    def _keep(self, chain: Chain) -> tuple[object, dict[str, object]]:
        sources = {**chain.sources, _MAIN: chain.assembly()}
        with self._lock:
            if sources != self._sources:
                self._program = _native.Program(_MAIN, False, [os.fsencode(LIBRARY)], {}, sources)
                self._sources = sources
            kept = {}
            for name, array in chain.constants.items():
                old = self._constants.get(name)
                is_same = old is not None and old[0].dtype == array.dtype and np.array_equal(old[0], array)
                kept[name] = old if old is not None and is_same else (array.copy(), to_buffer(array))
            self._constants = kept
            return self._program, {name: buffer for name, (_, buffer) in kept.items()}


def pipeline(function: Callable[..., Any]) -> Pipeline:
    """Makes one program of a function that passes its arrays through kernels and `find`."""
    return Pipeline(function)
