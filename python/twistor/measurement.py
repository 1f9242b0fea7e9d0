"""Phase from fringes, and digital image correlation."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypedDict, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import Engine, Stats, call, whole
from .images import Levels, measurement, region

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, eq=False)
class Phase:
    """Frame i is a background + modulation * cos(phase + shifts[i])."""

    phase: NDArray[np.float32]  # radians
    modulation: NDArray[np.float32]  # in the frames' own units
    mask: NDArray[np.bool_]  # where there are fringes
    shifts: NDArray[np.float64]
    regions: NDArray[np.uint32] | None  # if unwrapped: each pixel's, from 1 for the largest; 0 where the phase is NaN
    stats: Stats = field(repr=False)


@dataclass(frozen=True, eq=False)
class Field:
    """An entry for each point. Displacements and strains are NaN where it has not converged."""

    xy: NDArray[np.intp]  # (N, 2)
    converged: NDArray[np.bool_]
    u: NDArray[np.float64]  # pixels to the right
    v: NDArray[np.float64]  # pixels down
    exx: NDArray[np.float64]  # Green-Lagrange
    eyy: NDArray[np.float64]
    exy: NDArray[np.float64]
    zncc: NDArray[np.float64]
    stats: Stats = field(repr=False)  # of the whole series


def phase(
    frames: Iterable[ArrayLike],
    *,
    shifts: Iterable[float] | None = None,
    unwrap: bool | Literal["regions"] = False,
    tolerance: float = 1e-4,
    iterations: int = 100,
    levels: Levels | None = None,
    engine: Engine = "iss",
    port: str | None = None,
) -> Phase:
    """The phase of 3 to 16 frames, whose shifts in radians are found unless given.

    An unwrapped phase is NaN outside the largest region of fringes, as the turns there cannot be known. With
    `unwrap="regions"`, each region is unwrapped by itself. Raises RuntimeError, with the cause, for frames that fix no
    phase.
    """
    if isinstance(unwrap, str) and unwrap != "regions":
        raise ValueError(f'unwrap must be True, False or "regions", not {unwrap!r}')
    arrays = [np.asarray(frame) for frame in frames]
    given = [] if shifts is None else [float(shift) for shift in shifts]
    options = (given, float(tolerance), whole("iterations", iterations, 1), bool(unwrap), unwrap == "regions")
    results, stats = call(_native.phase, engine, port, measurement(arrays, levels), *options)
    radians, modulation, mask, found, regions, count, breaks = results
    if count > 1 and unwrap != "regions":
        cause = f"the whole turns between {count} separate regions of fringes cannot be known"
        warnings.warn(f'{cause}: all but the largest are NaN (unwrap="regions" keeps them)', stacklevel=2)
    if breaks:
        warnings.warn(f"the unwrapped phase still jumps between {breaks} pairs of neighbours", stacklevel=2)
    shape = arrays[0].shape[:2]
    regions = regions.reshape(shape) if unwrap else None
    return Phase(radians.reshape(shape), modulation.reshape(shape), mask.reshape(shape) != 0, found, regions, stats)


class _DicOptions(TypedDict, total=False):
    subset: int
    step: int
    search_range: int
    max_shift: int | None
    strain_radius: int | None
    mask: ArrayLike | None
    levels: Levels | None
    engine: Engine
    port: str | None


@overload
def dic(reference: ArrayLike, target: NDArray[np.generic], **options: "Unpack[_DicOptions]") -> Field: ...
@overload
def dic(
    reference: ArrayLike, target: Sequence[NDArray[np.generic]], **options: "Unpack[_DicOptions]"
) -> list[Field]: ...
def dic(
    reference: ArrayLike,
    target: NDArray[np.generic] | Sequence[NDArray[np.generic]],
    *,
    subset: int = 33,
    step: int = 16,
    search_range: int = 16,
    max_shift: int | None = None,
    strain_radius: int | None = None,
    mask: ArrayLike | None = None,
    levels: Levels | None = None,
    engine: Engine = "iss",
    port: str | None = None,
) -> Field | list[Field]:
    """Displacement and strain from the reference to a target, or to each of a list of them.

    The options are those of `twistor dic`. It warns of a target in which no point converges.
    """
    targets = [target] if isinstance(target, np.ndarray) else list(target)
    options = {
        "subset": subset,
        "step": step,
        "search_range": search_range,
        "max_shift": max_shift or 0,
        "strain_radius": strain_radius or 0,
    }
    images = measurement([reference, *targets], levels)
    results, stats = call(_native.dic, engine, port, images, region(mask), *(whole(*each) for each in options.items()))
    fields = []
    for numbers, failures in results:
        x, y, converged, u, v, exx, eyy, exy, zncc = numbers.reshape(-1, 9).T.copy()
        if not converged.any():
            warnings.warn(failures, stacklevel=2)
        fields.append(Field(np.stack([x, y], 1).astype(np.intp), converged != 0, u, v, exx, eyy, exy, zncc, stats))
    return fields[0] if isinstance(target, np.ndarray) else fields
