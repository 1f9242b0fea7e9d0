"""From a frame to an object's place."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import Engine, Stats, call, whole
from .features import Features, checked_descriptors, hundredths, sift, sift_options
from .images import Levels, planes


@dataclass(frozen=True, eq=False)
class Sighting:
    found: bool
    matches: int
    inliers: int
    homography: NDArray[np.float64] | None  # (3, 3), from the object to the frame
    corners: NDArray[np.float64] | None  # (4, 2): x and y of the object's corner pixels, clockwise from the top left
    stats: Stats = field(repr=False)


def _known(features: Features) -> object:
    geometry = np.column_stack([features.xy, features.sigma, features.angle, features.response])
    descriptors = checked_descriptors(features)
    if geometry.shape != (len(descriptors), 5) or not np.isfinite(geometry).all():
        raise ValueError("the object's features must have a finite place, sigma and angle for each descriptor")
    return _native.KnownObject(geometry, descriptors, *features.shape[::-1])


@overload
def find(sought: Features | ArrayLike, frames: NDArray[np.generic], **options: Any) -> Sighting: ...
@overload
def find(
    sought: Features | ArrayLike | None, frames: Sequence[NDArray[np.generic]], **options: Any
) -> list[Sighting]: ...
def find(
    sought: Features | ArrayLike | None,
    frames: NDArray[np.generic] | Sequence[NDArray[np.generic]],
    *,
    ratio: float = 0.8,
    tolerance: float = 3,
    max_trials: int = 2048,
    seed: int = 0,
    levels: Levels | None = None,
    engine: Engine = "iss",
    port: str | None = None,
    **options: Any,
) -> Sighting | list[Sighting]:
    """Seeks an object, given as its image or its features, in a frame or in each of a list of them.

    With None for the object, each frame is sought in the next. `tolerance` is an inlier's largest error in pixels.
    Other options are those of `sift`; the mask is for the frames alone.
    """
    fit = hundredths(ratio), float(tolerance), whole("max_trials", max_trials), whole("seed", seed, 0, 0xFFFF)
    keywords = {name: value for name, value in options.items() if name not in ("mask", "max_image_size")}
    extract = sift_options(keywords, options.get("mask"), options.get("max_image_size"))
    is_one = isinstance(frames, np.ndarray)
    greys = [planes(frame, levels, for_features=True)[0] for frame in ([np.asarray(frames)] if is_one else frames)]
    if sought is not None and not isinstance(sought, Features):
        options.pop("mask", None)
        sought = sift(sought, levels=levels, engine=engine, port=port, **options)
    results, _ = call(_native.find, engine, port, None if sought is None else _known(sought), greys, extract, *fit)
    sightings = []
    for found, matches, inliers, homography, corners, stats in results:
        matrix, outline = (np.array(numbers) if found else None for numbers in (homography, corners))
        sightings.append(Sighting(found, matches, inliers, matrix, outline, json.loads(stats)))
    return sightings[0] if is_one else sightings
