"""Functions of images that run on the array. docs/program/kernels.md describes them."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._call import Engine, Session, Stats, call, picklable, session_of, whole
from ._chain import Chain, DeviceArray, chain_of
from ._tracing import TRACE, Shape, Trace, dtype_for, printable, range_of
from .assembly import LIBRARY, fetch, start, to_buffer
from .expression import Expr, Operand, asarray
from .reductions import in_each_pixel

_INPUT_DTYPES = ("bool", "uint8", "int8", "uint16", "int16", "uint32", "int32")
_USUAL_SHAPE = 480, 640


class _Form(NamedTuple):
    dtype: np.dtype[Any]
    shape: Shape  # () for a scalar


@dataclass(frozen=True, eq=False)
class _Traced:
    """A kernel for certain arguments. The keys are the names in its signature."""

    source: str
    inputs: dict[str, np.dtype[Any]]  # the arguments and then the arrays, each with the dtype that the device takes
    arrays: dict[str, NDArray[Any]]  # those that the function closes over
    results: dict[str, _Form]
    is_tuple: bool
    serves_any_size: bool
    native: object


@functools.lru_cache(maxsize=64)
def _assembled(source: str) -> object:
    return _native.Program(source, True, [os.fsencode(LIBRARY)], {})


def _argument(given: object) -> NDArray[Any] | DeviceArray:
    if isinstance(given, DeviceArray) and not given.shape and given.dtype.name not in ("bool", "uint32", "int64"):
        given = replace(given, dtype=np.dtype(np.int32))  # as the int that it would be on the host
    if isinstance(given, int | np.int64) and not isinstance(given, bool):
        given = np.int32(whole("a kernel's number", int(given), -(2**31)))
    array = given if isinstance(given, DeviceArray) else np.asarray(given)
    if array.dtype.name not in _INPUT_DTYPES:
        raise TypeError(f"a kernel's arguments must be one of {', '.join(_INPUT_DTYPES)}, not {array.dtype}")
    if array.ndim > 3 or 0 in array.shape:
        raise ValueError(f"a kernel's arrays have up to three axes, none of them empty, not the shape {array.shape}")
    return array


def _buffers_and_values(traced: _Traced, inputs: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, int]]:
    buffers = {
        name: each if isinstance(each, DeviceArray) else each.astype(traced.inputs[name], copy=False)
        for name, each in inputs.items()
        if each.ndim or isinstance(each, DeviceArray)
    }
    return buffers, {name: int(np.asarray(each)) for name, each in inputs.items() if name not in buffers}


def _result(output: object, form: _Form) -> Any:
    array = np.asarray(output).astype(form.dtype, copy=False).reshape(form.shape)
    return array if form.shape else array[()] if form.dtype.kind == "b" else int(array)


class Kernel:
    """A traced function. `assembly` and the program are those of the last call, or for uint8 images before any."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._signature = inspect.signature(function)
        self._source = ""
        self.name: str = getattr(function, "__name__", "kernel")
        self.stats: Stats = {}
        code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
        self._line = f"{printable(code.co_filename)}:{code.co_firstlineno}" if code else self.name

    def __call__(
        self, *arguments: Operand | DeviceArray, engine: Engine = "iss", port: str | None = None, **constants: object
    ) -> Any:
        """Runs it on arrays and numbers. Keyword arguments go to the function as they are.

        The result is an array, or an int for a scalar, or a tuple of those. Inside another kernel, this is a stage.
        """
        if not arguments:
            raise TypeError("a kernel takes at least one argument")
        if any(isinstance(each, Expr) for each in (*arguments, *constants.values())):
            staged = [asarray(each) if isinstance(each, np.ndarray) else each for each in arguments]
            results, is_tuple = self._results(staged, constants)
            return tuple(results) if is_tuple else results[0]
        given = [_argument(each) for each in arguments]
        # The device has no int8. The host widens its own arrays, and a stage's come as bytes.
        signed = [n for n, each in enumerate(given) if isinstance(each, DeviceArray) and each.dtype.name == "int8"]
        given = [each.view(np.uint8) if n in signed else each for n, each in enumerate(given)]
        traced = self._trace([_Form(each.dtype, each.shape) for each in given], constants, signed)
        inputs = dict(zip(traced.inputs, [*given, *traced.arrays.values()], strict=True))
        if chain := chain_of(given):
            values = self._as_stage(traced, inputs, chain)
        else:
            outputs = self._run(traced, inputs, session_of(engine, port))
            values = [_result(output, form) for output, form in zip(outputs, traced.results.values(), strict=True)]
        return tuple(values) if traced.is_tuple else values[0]

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (picklable(self, self._function),)

    @property
    def assembly(self) -> str:
        if not self._source:
            parameters = self._signature.parameters.values()
            count = sum(each.default is each.empty and each.kind is not each.KEYWORD_ONLY for each in parameters)
            if not self._trace([_Form(np.dtype(np.uint8), _USUAL_SHAPE)] * count, {}).serves_any_size:
                self._source = ""
                raise _native.KernelError(f"{self._line}: the kernel depends on its arrays' sizes, so call it first")
        return self._source

    @property
    def program_image(self) -> bytes:
        """What `twistor asm` would write, which `twistor run` takes."""
        return bytes(_native.Program.image(self._program(self.assembly)))

    def c_source(self, name: str) -> str:
        """C that defines the program `name` for the driver's twistor_load(), and its parameters' addresses."""
        return str(_native.Program.c_source(self._program(self.assembly), name))

    def _trace(self, forms: Sequence[_Form], constants: Mapping[str, object], signed: Iterable[int] = ()) -> _Traced:
        """Each call traces anew, so that a value that the function reads from outside is never stale."""
        trace = Trace(_native.Kernel(self.name, self._line))
        trace.image_shape = next((shape[:2] for _, shape in forms if shape), ())
        names = [*self._signature.parameters, *["p"] * len(forms)]
        token = TRACE.set(trace)
        try:
            inputs = [
                Expr(trace.add_input(shape, range_of(dtype), name), shape, is_mask=dtype.kind == "b")
                for (dtype, shape), name in zip(forms, names, strict=False)
            ]
            for n in signed:
                inputs[n] = (inputs[n] ^ 128) - 128
            values, is_tuple = self._results(inputs, constants)
        finally:
            TRACE.reset(token)
        results = {
            trace.native.add_result(each._channels, each._shape): _Form(
                np.dtype(bool) if each._is_mask else dtype_for(*each._bounds()), each._shape
            )
            for each in values
        }
        sizes = {each._shape[:2] for each in (*inputs, *values) if each.ndim}
        serves_any_size = not trace.depends_on_sizes and sizes == {trace.image_shape} and len(trace.image_shape) == 2
        source = self._source = trace.native.assembly(serves_any_size)
        return _Traced(source, trace.inputs, trace.arrays, results, is_tuple, serves_any_size, trace.native)

    def _results(self, inputs: Iterable[object], constants: Mapping[str, object]) -> tuple[list[Expr], bool]:
        returned = self._function(*inputs, **constants)
        is_tuple = isinstance(returned, tuple | list)
        results = returned if is_tuple else [returned]
        return [each if isinstance(each, Expr) else in_each_pixel(each) for each in results], is_tuple

    def _program(self, source: str) -> object:
        try:
            return _assembled(source)
        except _native.AssemblyError as error:
            cause = str(error).splitlines()[0].partition("error: ")[2]
            raise _native.KernelError(f"{self._line}: the kernel does not fit the core: {cause}") from None

    def _run(self, traced: _Traced, inputs: Mapping[str, Any], session: Session) -> list[Any]:
        if session.engine == "golden":
            outputs, self.stats = call(_native.golden_kernel, session, None, traced.native, list(inputs.values()))
            return list(outputs)
        given, values = _buffers_and_values(traced, inputs)
        buffers = {name: to_buffer(array) for name, array in given.items()}
        left, scalars, self.stats = start(self._program(traced.source), buffers, values, session)
        return [fetch(left[name], session) if form.shape else scalars[name] for name, form in traced.results.items()]

    def _as_stage(self, traced: _Traced, inputs: Mapping[str, Any], chain: Chain) -> list[Any]:
        self._program(traced.source)  # so that what does not fit is refused at the kernel's line
        stage = chain.stage(self.name, traced.source, *_buffers_and_values(traced, inputs))
        return [stage.array(name, *form) for name, form in traced.results.items()]


def kernel(function: Callable[..., Any]) -> Kernel:
    """Makes a kernel of a function with a parameter for each image, which it reads at offsets, as `p[dy, dx]`."""
    return Kernel(function)
