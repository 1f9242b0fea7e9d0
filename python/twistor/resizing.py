"""Crop and resize."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import Engine, call, whole
from .images import Levels, planes


def crop_resize(
    image: ArrayLike,
    boxes: ArrayLike,
    shape: tuple[int, int],
    *,
    box_mode: Literal["corners-xy", "corners-yx", "centre-xy", "centre-yx"] = "corners-xy",
    normalised: bool = False,
    spatial_scale: float = 1,
    sampling: Literal["align", "strict-align", "offset", "default", "unalign"] = "align",
    method: Literal["bilinear", "nearest"] = "bilinear",
    extrapolation: float = 0,
    levels: Levels | None = None,
    engine: Engine = "iss",
    port: str | None = None,
) -> NDArray[np.float32]:
    """Resamples each of the (N, 4) boxes to `shape`, which is (height, width). docs/use/crop-resize.md has the modes.

    The result is in grey levels of 0..255, with the shape (N, height, width), and 3 channels after those for colour.
    """
    rows = np.atleast_2d(np.asarray(boxes, float))
    if rows.shape[1:] != (4,) or not len(rows) or not np.isfinite(rows).all():
        raise ValueError(f"boxes must be finite numbers of shape (N, 4), and these have the shape {rows.shape}")
    if method not in ("bilinear", "nearest"):
        raise ValueError(f"method must be 'bilinear' or 'nearest', not {method!r}")
    if not 0 <= extrapolation <= 255:
        raise ValueError(f"extrapolation must be in 0..255, but is {extrapolation}")
    height, width = (whole("a side of shape", side, 1, 8192) for side in shape)
    channels = planes(image, levels, for_features=False)
    notation = (box_mode, bool(normalised), float(spatial_scale))
    samples = (sampling, method == "nearest", float(extrapolation))
    values, _ = call(_native.crop_resize, engine, port, channels, rows.tolist(), width, height, *notation, *samples)
    crops: NDArray[np.float32] = values.reshape(len(rows), len(channels), height, width)
    return crops[:, 0] if len(channels) == 1 else np.moveaxis(crops, 1, -1).copy()
