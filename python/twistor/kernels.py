"""Functions of images that run on the array. docs/kernels.md describes them."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import Engine, Stats, call
from .assembly import LIBRARY, raw_bytes
from .expression import Expr, Sum, as_expr, printable

# What an image's dtype becomes on the device.
_DEVICE_TYPES = {"bool": "uint8", "uint8": "uint8", "int8": "int16", "uint16": "uint16", "int16": "int16"}


@functools.lru_cache(maxsize=64)
def _assembled(source: str) -> object:
    return _native.Program(source, True, [os.fsencode(LIBRARY)], {})


def _image(given: object) -> NDArray[Any]:
    array = np.asarray(given)
    if array.dtype.name not in _DEVICE_TYPES:
        raise TypeError(f"a kernel's images must be one of {', '.join(_DEVICE_TYPES)}, not {array.dtype}")
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"a kernel's images have the shape (height, width), not {array.shape}")
    return array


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
        self, *images: ArrayLike | Expr, engine: Engine = "iss", port: str | None = None, **constants: object
    ) -> Any:
        """Runs it on images of one size. Keyword arguments go to the function as they are.

        The result is an array, or an int for a sum, or a tuple of those. Inside another kernel, this is a stage.
        """
        if not images:
            raise TypeError("a kernel takes at least one image")
        if any(isinstance(image, Expr) for image in images):
            results, is_tuple = self._results(images, constants)
            return tuple(results) if is_tuple else results[0]
        arrays = [_image(image) for image in images]
        if len({array.shape for array in arrays}) > 1:
            raise ValueError(f"the images differ in shape: {', '.join(str(array.shape) for array in arrays)}")
        traced, source, masks, is_tuple = self._trace([array.dtype.name for array in arrays], constants)
        height, width = arrays[0].shape
        pixels = [raw_bytes(array.astype(_DEVICE_TYPES[array.dtype.name], copy=False)) for array in arrays]
        program = self._program(source)
        outputs, self.stats = call(_native.run_kernel, engine, port, traced, program, pixels, width, height)
        values = [
            out if isinstance(out, int) else out[1].view(bool if is_mask else out[0].name).reshape(height, width)
            for out, is_mask in zip(outputs, masks, strict=True)
        ]
        return tuple(values) if is_tuple else values[0]

    @property
    def assembly(self) -> str:
        if not self._source:
            parameters = self._signature.parameters.values()
            count = [each.default is each.empty and each.kind is not each.KEYWORD_ONLY for each in parameters].count(
                True
            )
            self._trace(["uint8"] * count, {})
        return self._source

    @property
    def program_image(self) -> bytes:
        """What `twistor asm` would write, which `twistor run` takes."""
        return bytes(_native.Program.image(self._program(self.assembly)))

    def c_source(self, name: str) -> str:
        """C that defines the program `name` for the driver's twistor_load(), and its parameters' addresses."""
        return str(_native.Program.c_source(self._program(self.assembly), name))

    def _program(self, source: str) -> object:
        try:
            return _assembled(source)
        except _native.AssemblyError as error:
            cause = str(error).splitlines()[0].partition("error: ")[2]
            raise _native.KernelError(f"{self._line}: the kernel does not fit the core: {cause}") from None

    def _results(self, inputs: Iterable[object], constants: dict[str, object]) -> tuple[list[Expr | Sum], bool]:
        returned = self._function(*inputs, **constants)
        is_tuple = isinstance(returned, tuple | list)
        results = returned if is_tuple else [returned]
        return [result if isinstance(result, Sum) else as_expr(result) for result in results], is_tuple

    # Each call traces anew, so that a value that the function reads from outside is never stale.
    def _trace(self, dtypes: list[str], constants: dict[str, object]) -> tuple[object, str, list[bool], bool]:
        types = [getattr(_native.Type, _DEVICE_TYPES[dtype]) for dtype in dtypes]
        names = [*self._signature.parameters, *["p"] * len(types)]
        ranges = [(0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in dtypes]
        inputs = [
            Expr(_native.input(n, types[n], names[n], *ranges[n]), is_truth=ranges[n] == (0, 1))
            for n in range(len(types))
        ]
        results, is_tuple = self._results(inputs, constants)
        natives = [(each.value.native, True) if isinstance(each, Sum) else (each.native, False) for each in results]
        traced = _native.Kernel(types, natives, self.name, self._line)
        source = self._source = traced.assembly()
        return traced, source, [isinstance(each, Expr) and each.is_truth for each in results], is_tuple


def kernel(function: Callable[..., Any]) -> Kernel:
    """Makes a kernel of a function with a parameter for each image, which it reads at offsets, as `p[dy, dx]`."""
    return Kernel(function)
