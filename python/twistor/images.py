"""Arrays as the library's images. docs/use/images.md has the rule for their black and white."""

import math
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Levels = tuple[float, float]
PathLike = str | os.PathLike[str]


class LevelsWarning(UserWarning):
    """An image had no known scale, and the message says which of its values became black and white."""


def imread(path: PathLike) -> NDArray[np.uint8]:
    """A file's picture in 8-bit grey, as `twistor sift` reads it."""
    image, note = _native.read_image(os.fsencode(path))
    _tell(note.decode(errors="backslashreplace"))
    return np.asarray(image.array())


def imwrite(path: PathLike, image: NDArray[np.uint8] | NDArray[np.bool_]) -> None:
    """Writes an 8-bit grey picture as a PNG, or a mask in black and white."""
    if Path(path).suffix.lower() != ".png":
        raise ValueError(f"{path} is not a name for a PNG")
    if image.dtype == bool:
        image = image.astype(np.uint8) * np.uint8(255)
    if image.dtype != np.uint8 or image.ndim != 2 or image.size == 0:
        raise ValueError(f"the picture must be uint8 of shape (height, width), not {image.dtype} of {image.shape}")
    _native.write_png(os.fsencode(path), _native.Image(image))


def _tell(note: str) -> None:
    if note:
        warnings.warn(note, LevelsWarning, stacklevel=4)


def samples(image: ArrayLike) -> NDArray[Any]:
    """With the shape (height, width, channels)."""
    if isinstance(image, str | os.PathLike):
        raise TypeError("an image must be an array: twistor.imread() reads a file")
    array = np.asarray(image)
    if array.dtype.kind not in "buif":
        raise TypeError(f"an image must hold real numbers, not {array.dtype}")
    if array.size == 0 or array.ndim not in (2, 3) or array.shape[2:] > (4,):
        raise ValueError(f"an image has the shape (height, width), or up to 4 channels after those, not {array.shape}")
    if isinstance(image, np.ma.MaskedArray) and array.dtype not in (bool, np.uint8):
        array = np.where(np.ma.getmaskarray(image), np.nan, array)  # its word for no data
    if array.dtype == bool:
        array = array.astype(np.uint8) * np.uint8(255)
    return np.atleast_3d(array)


def _checked(levels: Levels | None) -> Levels | None:
    if levels is not None and not -math.inf < levels[0] < levels[1] < math.inf:
        raise ValueError(f"levels must be (black, white) with black below white, not {levels}")
    return levels


def planes(image: ArrayLike, levels: Levels | None, *, for_features: bool) -> list[Any]:
    """The library's 8-bit images: the grey for features, or else the red, green and blue if it has them."""
    converted, note = _native.planes(samples(image), _checked(levels), for_features)
    _tell(note)
    return list(converted)


def measurement(images: Iterable[ArrayLike], levels: Levels | None) -> list[Any]:
    """The library's 16-bit images, all with the same levels."""
    return list(_native.measurement([samples(image) for image in images], _checked(levels)))


def region(mask: ArrayLike | None) -> object:
    """The library's mask, which is empty for all of an image."""
    if mask is None:
        return _native.Image()
    return _native.Image(samples(mask)[..., :3].any(axis=2) * np.uint8(255))
