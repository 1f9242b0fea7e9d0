"""SIFT and matching."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import Engine, Stats, call, whole
from ._chain import Chain, DeviceArray, Later, Stage
from ._options import SiftOptions
from .images import Levels, planes, region

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, eq=False)
class Features:
    """In the order of a .key file. (0, 0) is the centre of the top-left pixel, and y points down."""

    xy: NDArray[np.float32]  # (N, 2)
    sigma: NDArray[np.float32]  # pixels
    angle: NDArray[np.float32]  # atan2(dI/dy, dI/dx), in radians
    response: NDArray[np.float32]  # the difference of Gaussians, of full scale
    descriptors: NDArray[np.uint8]  # (N, 128)
    shape: tuple[int, int] = (0, 0)  # of the image; zeros if it is not known
    stats: Stats = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.xy)

    def to_opencv(self) -> tuple[list[Any], NDArray[np.float32]]:
        """Keypoints and descriptors as `cv2.SIFT.detectAndCompute` gives them."""
        import cv2

        # OpenCV packs the octave and the level into one number.
        steps = np.maximum(np.rint(3 * np.log2(self.sigma / 1.6)).astype(int) - 1, -3)
        octaves = (steps // 3 & 0xFF) | (steps % 3 + 1) << 8
        columns = (*self.xy.T, 2 * self.sigma, np.degrees(self.angle) % 360, self.response, octaves)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [cv2.KeyPoint(*row) for row in rows], self.descriptors.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Matches:
    pairs: NDArray[np.intp]  # (N, 2): a feature of the first set, and its nearest in the second
    distance: NDArray[np.float64]
    stats: Stats = field(repr=False)

    def __len__(self) -> int:
        return len(self.pairs)


def sift_options(keywords: Mapping[str, object], mask: ArrayLike | None, max_image_size: int | None) -> object:
    return _native.SiftOptions(dict(keywords), region(mask), whole("max_image_size", max_image_size or 0))


def _features(numbers: NDArray[Any], descriptors: NDArray[Any], shape: tuple[int, ...], stats: Stats) -> Features:
    geometry = numbers.reshape(-1, 5).astype(np.float32)
    sigma, angle, response = geometry.T[2:].copy()
    return Features(
        geometry[:, :2].copy(), sigma, angle, response, descriptors.reshape(-1, 128), (shape[0], shape[1]), stats
    )


def check_staged(name: str, frame: DeviceArray, levels: Levels | None, max_image_size: int | None) -> None:
    if frame.dtype != np.uint8 or frame.ndim != 2:
        raise TypeError(f"in a pipeline, {name} takes a grey uint8 frame, not {frame.dtype} of the shape {frame.shape}")
    if levels or max_image_size:
        raise ValueError(f"in a pipeline, {name} takes neither levels nor max_image_size")


@dataclass(frozen=True, eq=False)
class _StagedFeatures(Later):
    """Its one need gives their arrays, and the place there of each of the device's records."""

    stage: Stage


def _sift_stage(frame: DeviceArray, options: object) -> Any:
    buffers, values = _native.sift_arguments(options, *frame.shape[::-1])
    stage = frame.chain.stage("sift", "sift/main.s", buffers | {"image_address": frame}, values)
    outcome = Later(_native.sift_outcome, (stage.array("results_address"), stage.array("count", np.uint32, ())))
    return _StagedFeatures(lambda known: _features(known[0][0], known[0][1], frame.shape, {}), (outcome,), stage)


def sift(
    image: ArrayLike | DeviceArray,
    *,
    mask: ArrayLike | None = None,
    max_image_size: int | None = None,
    levels: Levels | None = None,
    engine: Engine = "iss",
    port: str | None = None,
    **keywords: Unpack[SiftOptions],
) -> Features:
    """The features of a grey or RGB image. No feature lies where `mask` is zero. The options are the command's:"""
    options = sift_options(keywords, mask, max_image_size)
    if isinstance(image, DeviceArray):
        check_staged("sift", image, levels, max_image_size)
        return cast(Features, _sift_stage(image, options))
    (grey,) = planes(image, levels, for_features=True)
    (numbers, descriptors), stats = call(_native.sift, engine, port, grey, options)
    return _features(numbers, descriptors, np.shape(image), stats)


sift.__doc__ = f"{sift.__doc__}\n{SiftOptions.__doc__}"


def checked_descriptors(given: Features | ArrayLike) -> NDArray[np.uint8]:
    array = given.descriptors if isinstance(given, Features) else np.asarray(given)
    if array.ndim != 2 or array.shape[1] != 128:
        raise ValueError(f"descriptors have the shape (N, 128), not {array.shape}")
    if not np.isin(array, np.arange(256)).all():
        raise ValueError("descriptors must be whole numbers in 0..255")
    return array.astype(np.uint8)


def _match_stage(chain: Chain, sets: list[Any], ratio: int) -> Any:
    arrays: dict[str, DeviceArray | NDArray[Any]] = {}
    words = {}
    orders: list[Later] = []  # for each of a set's descriptors on the device, its number for the user
    for given, buffer, count in zip(sets, ("queries", "descriptors"), ("query_count", "descriptor_count"), strict=True):
        if isinstance(given, _StagedFeatures):
            sift = given.stage.name
            shape = f"{sift}.results_capacity", f"{sift}.feature.BYTES"
            arrays[buffer] = given.stage.array("results_address", np.uint8, shape)
            words[buffer] = f"lw({sift}.results_address) + {sift}.summary.BYTES + 2 * {sift}.feature.descriptor"
            words[count] = f"lw({sift}.count)"
            orders.append(Later(lambda known: known[1].argsort(kind="stable").argsort(), given.needs))
        else:
            rows = arrays[buffer] = checked_descriptors(given)
            orders.append(Later(functools.partial(np.arange, len(rows)), ()))

    def conclude(results: NDArray[np.uint8], first: NDArray[np.intp], second: NDArray[np.intp]) -> Matches:
        nearest, squared = results.view("<i4").reshape(-1, 2)[first.argsort()].T
        (matched,) = np.nonzero(nearest >= 0)
        return Matches(np.column_stack([matched, second[nearest[matched]]]), np.sqrt(squared[matched]), {})

    stage = chain.stage("match", "match/main.s", arrays, {"ratio": ratio}, words)
    return Later(conclude, (stage.array("results"), *orders))


def match(
    first: Features | ArrayLike,
    second: Features | ArrayLike,
    *,
    ratio: float = 0.6,
    engine: Engine = "iss",
    port: str | None = None,
) -> Matches:
    """For each of the first features or descriptors, its nearest in the second, if that passes Lowe's ratio test."""
    hundredths = _native.hundredths(ratio)
    if staged := [each for each in (first, second) if isinstance(each, _StagedFeatures)]:
        return cast(Matches, _match_stage(staged[0].stage.chain, [first, second], hundredths))
    descriptors = checked_descriptors(first), checked_descriptors(second)
    numbers, stats = call(_native.match, engine, port, *descriptors, hundredths)
    rows = numbers.reshape(-1, 3)
    return Matches(rows[:, :2].astype(np.intp), np.sqrt(rows[:, 2]), stats)
