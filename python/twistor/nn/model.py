"""A network that users call, alone or as a stage of a pipeline."""

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._call import Engine, Stats, session_of
from .._chain import DeviceArray, Later, chain_of
from ..assembly import LIBRARY, start, to_buffer
from ..images import PathLike
from ..pipelines import Pipeline
from .compiler import COUNTED_STAGES, Compiled, batch_shape
from .fixed_point import nearest
from .layers import Tensor
from .steps import PES

_PRODUCTS_PER_CYCLE = 2 * PES
_MOST_RUNS = 65535


def _runs(tensor: Tensor, x: NDArray[Any] | DeviceArray) -> int:
    """How many of the model's own batches it holds."""
    if x.dtype != tensor.dtype:
        raise TypeError(f"the input {tensor.name!r} must be {tensor.dtype}, not {x.dtype}")
    size = int(np.prod(x.shape))
    runs = size // tensor.size
    if not 0 < runs <= _MOST_RUNS or batch_shape(tensor, runs) not in (x.shape, (1, *x.shape)):
        raise ValueError(
            f"the input {tensor.name!r} must have the shape {tensor.shape}, or be a batch of such, not {x.shape}"
        )
    return runs


def _quantised(tensor: Tensor, reals: NDArray[Any]) -> NDArray[Any]:
    if np.isnan(reals).any():
        raise ValueError(f"the input {tensor.name!r} has values that are not numbers")
    levels = nearest(reals.astype(np.float32) / np.float32(tensor.scale)) + tensor.zero
    return np.asarray(levels.clip(0, 255) - tensor.lift, tensor.dtype)


def _work(cycles: int, products: int) -> Stats:
    return {"cycles": cycles, "products": products, "busy": products / _PRODUCTS_PER_CYCLE / max(cycles, 1)}


class Model:
    """`inputs` has each input's name, shape, dtype and quantisation. The exports are for the last call's batch."""

    def __init__(self, content: bytes, name: str = "model") -> None:
        """From the bytes of a .tflite file."""
        from .importer import import_model  # its library is slow to load, and only networks need it

        self.name = name
        self._content = bytes(content)
        self._imported = import_model(self._content, name)
        self._network = self._imported.network
        self._pipeline = Pipeline(self._stage)
        self.inputs = self._network.inputs
        self.outputs = self._network.outputs

    def __call__(
        self, *inputs: ArrayLike | DeviceArray, engine: Engine = "iss", port: str | None = None
    ) -> tuple[Any, ...]:
        """The model's outputs, for a batch of any size. A single item may lack the batch's axis."""
        if len(inputs) != len(self.inputs):
            raise TypeError(f"{self.name} takes {len(self.inputs)} inputs, not {len(inputs)}")
        given: list[Any] = [each if isinstance(each, DeviceArray) else np.asarray(each) for each in inputs]
        for n, (tensor, takes_reals) in enumerate(zip(self.inputs, self._imported.takes_reals, strict=True)):
            if takes_reals and given[n].dtype.kind == "f":
                given[n] = _quantised(tensor, given[n])
        runs, *others = set(map(_runs, self.inputs, given))
        if others:
            raise ValueError("the inputs' batches differ in size")
        batches = (x.reshape(batch_shape(tensor, runs)) for x, tensor in zip(given, self.inputs, strict=True))
        return tuple(self._pipeline(*batches, engine=engine, port=port))

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes, str]]:
        return type(self), (self._content, self.name)

    @property
    def stats(self) -> Stats:
        """Those of the last call, and as "layers" the estimate that `profile("iss")` gives."""
        stats = self._pipeline.stats
        return {**stats, "layers": self._estimated_layers} if "cycles" in stats else stats

    def profile(self, engine: Engine = "iss", port: str | None = None) -> list[Stats]:
        """Each layer's cycles for one item, its products, and the share of the multipliers' time that those need.

        The core counts only so many stages in a run, so this runs the layers a few at a time.
        """
        compiled, session = self._compiled, session_of(engine, port)
        source, lists = compiled.by_layer()
        program = _native.Program(source, True, [os.fsencode(LIBRARY)], {})
        arrays = [compiled.constants, *(np.zeros(batch_shape(each, 1), each.dtype) for each in self.inputs)]
        buffers = dict(zip(["constants", *compiled.input_names], map(to_buffer, arrays), strict=True))
        runs = [start(program, {**buffers, "steps": to_buffer(each)}, {}, session)[2] for each in lists]
        cycles = (run["stages"].get(f"layer{n}", 0) for run in runs for n in range(COUNTED_STAGES))
        layers = [(each.operator, each.output.name, each.output.shape, each.products) for each in self._network.layers]
        method = {"cycles_estimated": runs[0]["cycles_estimated"]}
        return [
            {"operator": operator, "name": name, "shape": shape, **_work(count, products), **method}
            for (operator, name, shape, products), count in zip([*layers, ("outputs", "", (), 0)], cycles, strict=False)
        ]

    def table(self, engine: Engine = "iss", port: str | None = None) -> str:
        """`profile()`, to print."""
        rows = self.profile(engine, port)
        total = _work(*(sum(row[key] for row in rows) for key in ("cycles", "products")))
        lines = [f"{'operator':<24}{'output':<16}{'cycles':>12}{'products':>14}{'busy':>6}"]
        for row in [*rows, {"operator": "all", "shape": (), **total}]:
            shape = "x".join(map(str, row["shape"]))
            lines.append(
                f"{row['operator']:<24}{shape:<16}{row['cycles']:>12,}{row['products']:>14,}{row['busy']:>6.0%}"
            )
        return "\n".join(lines)

    @property
    def program_image(self) -> bytes:
        return self._pipeline.program_image

    def c_source(self, name: str) -> str:
        """As a pipeline's, with the weights among the constants."""
        return self._pipeline.c_source(name)

    def c_header(self, name: str) -> str:
        return self._pipeline.c_header(name)

    @functools.cached_property
    def _compiled(self) -> Compiled:
        return Compiled(self._network)

    @functools.cached_property
    def _estimated_layers(self) -> list[Stats]:
        return self.profile()

    def _stage(self, *image: Any) -> list[Any]:
        runs, outputs = _runs(self.inputs[0], image[0]), self._imported.outputs
        chain = chain_of(image)
        if chain is None:
            arrays = dict(zip(self.outputs, self._golden(image, runs), strict=True))
            return [each(*(arrays[tensor] for tensor in each.tensors)) for each in outputs]
        compiled = self._compiled
        buffers = {"steps": compiled.steps, "constants": compiled.constants}
        buffers |= dict(zip(compiled.input_names, image, strict=True))
        stage = chain.stage("network", compiled.source, buffers, {"runs": runs})
        results = {
            tensor: stage.array(name, tensor.dtype, batch_shape(tensor, runs))
            for tensor, name in zip(self.outputs, compiled.output_names, strict=True)
        }
        return [
            Later(each, tuple(results[tensor] for tensor in each.tensors)) if each.is_real else results[each.tensors[0]]
            for each in outputs
        ]

    def _golden(self, inputs: tuple[NDArray[Any], ...], runs: int) -> list[NDArray[Any]]:
        items = (x.reshape(runs, *tensor.shape) for x, tensor in zip(inputs, self.inputs, strict=True))
        results = zip(*(self._network.golden(*each) for each in zip(*items, strict=True)), strict=True)
        return [np.reshape(each, batch_shape(tensor, runs)) for each, tensor in zip(results, self.outputs, strict=True)]


def load(path: PathLike) -> Model:
    """Reads a .tflite file, and refuses it at once if the core cannot run it."""
    return Model(Path(os.fsdecode(path)).read_bytes(), os.fsdecode(path))
