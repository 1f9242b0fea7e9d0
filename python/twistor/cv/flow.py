"""Lucas and Kanade's tracker. Places are in 256ths of a pixel, and each point's window runs down a column."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

import twistor as tw

from .._call import whole
from ._function import Function, In256ths, Size, check, fraction, grey, rounded, size_of
from .constants import CV_16S, TERM_CRITERIA_COUNT, TERM_CRITERIA_EPS
from .filters import Sobel
from .geometry import pyrDown

_FARTHEST = 2**22  # of a place


def _windows(p: tw.Expr, y: tw.Expr, x: tw.Expr, size: Size, bits: int) -> tw.Expr:
    """The windows around these places, with that many bits of fraction."""
    width, height = size
    top, left = y - 128 * (height - 1), x - 128 * (width - 1)
    n = tw.indices((width * height, y.size))[0]
    rows, columns, down, across = (top >> 8) + n // width, (left >> 8) + n % width, top & 255, left & 255
    upper, lower = ((256 - across) * p[rows + dy, columns] + across * p[rows + dy, columns + 1] for dy in (0, 1))
    return tw.clip(rounded((256 - down) * upper + down * lower, 16 - bits), *(end << bits for end in p.range))


def _is_near(p: tw.Expr, y: tw.Expr, x: tw.Expr, size: Size) -> tw.Expr:
    """Whether a window touches the image."""
    top, left = y - 128 * (size[1] - 1) >> 8, x - 128 * (size[0] - 1) >> 8
    return (top >= -size[1]) & (top < p.shape[0]) & (left >= -size[0]) & (left < p.shape[1])


def _inverse(gy: tw.Expr, gx: tw.Expr, least: int) -> tuple[list[tw.Expr], tw.Expr, tw.Expr]:
    """Of the gradients' matrix >> shift, in 2 ** -26; the shift; and whether both eigenvalues reach `least`."""
    sums = [tw.sum(product, 0) for product in (gy * gy, gy * gx, gx * gx)]
    greatest = tw.maximum(sums[0], sums[2])
    shift = tw.total(greatest >= 1 << bit for bit in range(14, greatest.range[1].bit_length()))
    yy, yx, xx = (tw.clip(each >> shift, -(2**14), 2**14) for each in sums)
    floor, determinant = tw.minimum(least >> shift, 2**14), yy * xx - yx * yx
    is_textured = (yy >= floor) & ((yy - floor) * (xx - floor) >= yx * yx) & (xx >= floor) & (determinant > 0)
    scale = fraction(2**14, tw.maximum(determinant, 2**14 + 1), 26)
    return [each * scale >> 14 for each in (xx, -yx, yy)], shift, is_textured


def _tracked(
    pair: list[tw.Expr], start: list[tw.Expr], guess: list[tw.Expr], size: Size, rounds: int, epsilon: float, least: int
) -> tuple[list[tw.Expr], tw.Expr, tw.Expr]:
    """On one level: the places, whether they hold, and the windows that were sought."""
    before, after = (tw.border(p, "reflect") for p in pair)
    slopes = (tw.border(tw.clip(Sobel(before, CV_16S, dx, 1 - dx, ksize=-1), -4080, 4080), "constant") for dx in (0, 1))
    gy, gx = (_windows(slope, start[0], start[1], size, 0) for slope in slopes)
    sought = _windows(before, start[0], start[1], size, 5)  # Scharr's filter too gives 32 times the slope
    (yy, yx, xx), shift, is_textured = _inverse(gy, gx, least)
    holds = is_textured & _is_near(before, start[0], start[1], size)

    def step(y: tw.Expr, x: tw.Expr, last_dy: tw.Expr, last_dx: tw.Expr, left: tw.Expr) -> tuple[tw.Expr, ...]:
        misfit = sought - _windows(after, y, x, size, 5)
        by, bx = (tw.clip(tw.sum(misfit * g, 0) >> shift, -(2**19), 2**19) for g in (gy, gx))
        moves = (left > 0) & _is_near(after, y, x, size)
        dy, dx = (
            tw.clip(rounded(each, 18), -(2**14), 2**14) * moves for each in (yy * by + yx * bx, yx * by + xx * bx)
        )
        has_arrived = dy * dy + dx * dx <= int((256 * epsilon) ** 2)
        swings = ~has_arrived & (left < rounds) & (tw.maximum(abs(dy + last_dy), abs(dx + last_dx)) <= 2)
        y, x = (tw.clip(at + tw.where(swings, d >> 1, d), -_FARTHEST, _FARTHEST) for at, d in ((y, dy), (x, dx)))
        left = tw.where(has_arrived | swings, 0, tw.maximum(left - 1, 0))
        return y, x, dy * (left > 0), dx * (left > 0), left

    return list(tw.iterate(step, (guess[0], guess[1], 0, 0, holds * rounds))[:2]), holds, sought


@Function
def calcOpticalFlowPyrLK(
    prevImg: tw.Expr,
    nextImg: tw.Expr,
    prevPts: tw.Expr | NDArray[np.floating[Any]],
    nextPts: None,
    status: None = None,
    err: None = None,
    winSize: Size = (21, 21),
    maxLevel: int = 3,
    criteria: tuple[int, int, float] = (TERM_CRITERIA_COUNT | TERM_CRITERIA_EPS, 30, 0.01),
    flags: int = 0,
    minEigThreshold: float = 1e-4,
) -> tuple[In256ths, tw.Expr, In256ths]:
    """Where the points have gone, 1 for each that was found, and its window's mean difference."""
    pyramid = [[grey("prevImg", prevImg), grey("nextImg", nextImg)]]
    if prevImg.shape != nextImg.shape:
        raise ValueError(f"prevImg and nextImg must have one shape, not {prevImg.shape} and {nextImg.shape}")
    check("flags", flags, [0])
    width, height = size = size_of("winSize", winSize, 3)
    rounds = min(max(criteria[1], 0), 100) if criteria[0] & TERM_CRITERIA_COUNT else 30
    epsilon = min(max(criteria[2], 0), 10) if criteria[0] & TERM_CRITERIA_EPS else 0.01
    if prevPts.shape[1:] not in ((2,), (1, 2)):
        raise ValueError(f"prevPts must have the shape (n, 2) or (n, 1, 2), not {prevPts.shape}")
    if isinstance(prevPts, tw.Expr):
        points = [256 * (prevPts[:, n] if prevPts.ndim == 2 else prevPts[:, 0, n]) for n in (1, 0)]
    else:
        places = np.nan_to_num(256.0 * prevPts.reshape(-1, 2).T[::-1], nan=-_FARTHEST).clip(-_FARTHEST, _FARTHEST)
        points = [tw.asarray(np.rint(each).astype(int)) for each in places]
    points = [tw.clip(each, -_FARTHEST, _FARTHEST) for each in points]

    for _ in range(whole("maxLevel", maxLevel)):
        if pyramid[-1][0].shape[0] <= 2 * height or pyramid[-1][0].shape[1] <= 2 * width:
            break
        pyramid.append([pyrDown(p) for p in pyramid[-1]])
    least = round(minEigThreshold * width * height * 2**20)
    guess = [rounded(each, len(pyramid) - 1) for each in points]
    for level, pair in reversed(list(enumerate(pyramid))):
        start = [rounded(each, level) for each in points]
        (y, x), holds, sought = _tracked(pair, start, guess, size, rounds, epsilon, least)
        guess = [tw.clip(2 * each, -_FARTHEST, _FARTHEST) for each in (y, x)]

    holds &= _is_near(nextImg, y, x, size)
    misfit = tw.sum(abs(sought - _windows(tw.border(pyramid[0][1], "reflect"), y, x, size, 5)), 0)
    found = tw.stack([x, y] if prevPts.ndim == 2 else [x[:, None], y[:, None]])
    return In256ths(found), holds.astype(np.uint8)[:, None], In256ths((holds * 8 * misfit // (width * height))[:, None])
