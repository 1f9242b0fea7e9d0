"""Functions of a pixel's neighbourhood."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import twistor as tw

from .._call import whole
from ._function import (
    Function,
    Size,
    bordered,
    check,
    check_image,
    grey,
    joined,
    levels,
    planes,
    rounded,
    saturated,
    size_of,
)
from .constants import BORDER_CONSTANT, BORDER_DEFAULT, BORDER_REPLICATE, CV_8U, CV_16S, CV_16U

_DEPTHS = {-1: np.uint8, CV_8U: np.uint8, CV_16U: np.uint16, CV_16S: np.int16}
_CENTRE = -1, -1
# What OpenCV takes for a small Gaussian without a sigma.
_BELLS = {1: [1], 3: [1, 2, 1], 5: [1, 4, 6, 4, 1], 7: [2, 7, 14, 18, 14, 7, 2], 9: [4, 13, 30, 51, 60, 51, 30, 13, 4]}


def _offsets(shape: tuple[int, ...], anchor: Size) -> list[range]:
    """Those of a window's rows, and those of its columns."""
    places = zip(shape, size_of("anchor", anchor, -1)[::-1], strict=True)
    firsts = [size // 2 if at < 0 else whole("anchor", at, 0, size - 1) for size, at in places]
    return [range(-first, size - first) for first, size in zip(firsts, shape, strict=True)]


def _correlated(src: tw.Expr, taps: ArrayLike, border: int, anchor: Size = _CENTRE) -> tw.Expr:
    """With a window of whole numbers."""
    window, p = np.asarray(taps), bordered(src, border)
    rows, columns = _offsets(window.shape, anchor)
    terms = [int(tap) * p[rows[y], columns[x]] for (y, x), tap in np.ndenumerate(window) if tap]
    return tw.total(terms or [0 * src])


def _fixed(weights: ArrayLike, most_error: float) -> tuple[NDArray[np.int64], int]:
    """Whole numbers, and the fewest bits of fraction with which their errors add up to no more than that."""
    exact = np.asarray(weights, float)
    if not np.isfinite(exact).all():
        raise ValueError("a filter's weights must be finite")
    bits = 0
    while np.abs(np.rint(exact * 2**bits) / 2**bits - exact).sum() > most_error:
        bits += 1
    return np.rint(exact * 2**bits).astype(np.int64), bits


def _finished(value: tw.Expr, bits: int, delta: float, ddepth: int) -> tw.Expr:
    check("ddepth", ddepth, _DEPTHS)
    return joined(planes(saturated((value + math.floor((delta + 0.5) * 2**bits)) >> bits, _DEPTHS[ddepth])))


@Function
def filter2D(
    src: tw.Expr,
    ddepth: int,
    kernel: ArrayLike,
    dst: None = None,
    anchor: Size = _CENTRE,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> tw.Expr:
    """The correlation with `kernel`, plus `delta`."""
    check_image("src", src)
    taps, bits = _fixed(kernel, 1 / 1024)
    if taps.ndim != 2 or not taps.size:
        raise ValueError(f"kernel must have rows and columns, not the shape {taps.shape}")
    return _finished(_correlated(src, taps, borderType, anchor), bits, delta, ddepth)


def _bell(size: int, sigma: float) -> tuple[NDArray[np.int64], int]:
    """Taps that add up to a power of two, and that power."""
    size = size or (round(6 * sigma + 1) | 1 if sigma > 0 else 0)
    if size % 2 == 0:
        raise ValueError("ksize must be odd, or 0 with a sigma above 0")
    spread = sigma if sigma > 0 else 0.15 * size + 0.35
    bell = np.exp(-0.5 * ((np.arange(size) - size // 2) / spread) ** 2)
    if sigma <= 0 and size in _BELLS:
        bell = np.array(_BELLS[size])
    taps, bits = _fixed(bell / bell.sum(), 1 / 2048)
    taps[size // 2] += 2**bits - taps.sum()
    return taps, bits


@Function
def GaussianBlur(
    src: tw.Expr, ksize: Size, sigmaX: float, dst: None = None, sigmaY: float = 0, borderType: int = BORDER_DEFAULT
) -> tw.Expr:
    """A size of 0 follows from its sigma, and a sigma of 0 from its size."""
    check_image("src", src)
    width, height = size_of("ksize", ksize, 0)
    (row, row_bits), (column, column_bits) = _bell(width, sigmaX), _bell(height, sigmaY if sigmaY > 0 else sigmaX)
    kept = min(column_bits, 8)  # which fill one word
    down = rounded(_correlated(src, column[:, None], borderType), column_bits - kept)
    return _finished(_correlated(down, [row], borderType), kept + row_bits, 0, CV_8U)


@Function
def blur(
    src: tw.Expr, ksize: Size, dst: None = None, anchor: Size = _CENTRE, borderType: int = BORDER_DEFAULT
) -> tw.Expr:
    """The mean of a box."""
    check_image("src", src)
    width, height = size_of("ksize", ksize)
    x, y = size_of("anchor", anchor, -1)
    down = _correlated(src, [[1]] * height, borderType, (0, y))
    sums = _correlated(down, [[1] * width], borderType, (x, 0))
    return _finished((sums + width * height // 2) // (width * height), 0, 0, CV_8U)


def _derivative(order: int, ksize: int) -> NDArray[Any]:
    if ksize == -1:
        return np.array([-1, 0, 1] if order else [3, 10, 3])
    size = 3 if ksize == 1 and order else ksize
    taps: NDArray[Any] = np.array([1])
    for n in range(size - 1):
        taps = np.convolve(taps, [-1, 1] if n < order else [1, 1])
    return taps


@Function
def Sobel(
    src: tw.Expr,
    ddepth: int,
    dx: int,
    dy: int,
    dst: None = None,
    ksize: int = 3,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> tw.Expr:
    """A derivative of the orders `dx` and `dy`. A `ksize` of -1 is Scharr's filter."""
    check_image("src", src)
    check("ksize", ksize, [-1, 1, 3, 5, 7])
    highest = max(ksize - 1, 2)
    orders = whole("dx", dx, 0, highest) + whole("dy", dy, 0, highest)
    whole("dx + dy", orders, 1, 1 if ksize == -1 else 2 * highest)
    down = _correlated(src, _derivative(dy, ksize)[:, None], borderType)
    slope = _correlated(down, [_derivative(dx, ksize)], borderType)
    factor, bits = _fixed(scale, 0.25 / max(1, *map(abs, slope.range)))
    return _finished(int(factor) * slope, bits, delta, ddepth)


def _sorted(values: Iterable[tw.Expr]) -> list[tw.Expr]:
    """By Batcher's network. The compiler drops the comparisons that no result needs."""
    listed = list(values)
    return listed if len(listed) < 2 else _merged(_sorted(listed[::2]), _sorted(listed[1::2]))


def _merged(first: list[tw.Expr], second: list[tw.Expr]) -> list[tw.Expr]:
    if not first or not second:
        return first + second
    if len(first) == len(second) == 1:
        return [tw.minimum(*first, *second), tw.maximum(*first, *second)]
    (least, *even), odd = _merged(first[::2], second[::2]), _merged(first[1::2], second[1::2])
    pairs = [each for a, b in zip(odd, even, strict=False) for each in _merged([a], [b])]
    return [least, *pairs, *odd[len(even) :], *even[len(odd) :]]


@Function
def medianBlur(src: tw.Expr, ksize: int, dst: None = None) -> tw.Expr:
    """Each column is sorted once, for all the windows that have it."""
    check_image("src", src)
    check("ksize", ksize, [1, 3, 5])
    window, half = range(-(ksize // 2), ksize // 2 + 1), ksize**2 // 2
    ranks = [_sorted(rank[0, dx] for dx in window) for rank in _sorted(src[dy, 0] for dy in window)]
    # Rows and columns now both rise. A value with over half of all on one side of it cannot be the median.
    candidates = [
        value
        for y, rank in enumerate(ranks)
        for x, value in enumerate(rank)
        if max((y + 1) * (x + 1), (ksize - y) * (ksize - x)) <= half + 1
    ]
    return joined(planes(_sorted(candidates)[len(candidates) // 2]))


def _morphed(
    extreme: Callable[..., tw.Expr],
    src: tw.Expr,
    kernel: ArrayLike | None,
    anchor: Size,
    iterations: int,
    border: int,
    colour: ArrayLike,
) -> tw.Expr:
    check_image("src", src)
    element = np.ones((3, 3)) if kernel is None else np.asarray(kernel)
    if element.ndim != 2 or not element.any():
        raise ValueError("kernel must have rows and columns, and not only zeros")
    rows, columns = _offsets(element.shape, anchor)
    times = whole("iterations", iterations)
    if element.all():  # repeated, a box is a larger box, and that is a column and then a row
        rows, columns = (range(times * axis[0], times * axis[-1] + 1) for axis in (rows, columns))
        passes = [[(dy, 0) for dy in rows], [(0, dx) for dx in columns]]
    else:
        passes = [[(rows[y], columns[x]) for y, x in np.argwhere(element)]] * times
    results = []
    for p, level in zip(planes(src), levels(colour), strict=False):
        for offsets in passes:
            p = extreme(*(bordered(p, border, level)[offset] for offset in offsets))
        results.append(saturated(p))
    return joined(results)


@Function
def erode(
    src: tw.Expr,
    kernel: ArrayLike | None,
    dst: None = None,
    anchor: Size = _CENTRE,
    iterations: int = 1,
    borderType: int = BORDER_CONSTANT,
    borderValue: ArrayLike = (255, 255, 255, 255),
) -> tw.Expr:
    """The least of the pixels where `kernel` is not 0."""
    return _morphed(tw.minimum, src, kernel, anchor, iterations, borderType, borderValue)


@Function
def dilate(
    src: tw.Expr,
    kernel: ArrayLike | None,
    dst: None = None,
    anchor: Size = _CENTRE,
    iterations: int = 1,
    borderType: int = BORDER_CONSTANT,
    borderValue: ArrayLike = 0,
) -> tw.Expr:
    """The greatest of the pixels where `kernel` is not 0."""
    return _morphed(tw.maximum, src, kernel, anchor, iterations, borderType, borderValue)


_TAN_22_5 = 13573  # in 32768ths
_STEPS_IN_A_ROUND = 6  # a round goes through external memory, and a step does not


@Function
def Canny(
    image: tw.Expr,
    threshold1: float,
    threshold2: float,
    edges: None = None,
    apertureSize: int = 3,
    L2gradient: bool = False,
) -> tw.Expr:
    """255 on the gradient's ridges above the lower threshold, where they lead to a pixel above the higher."""
    p = grey("image", image)
    check("apertureSize", apertureSize, [3, 5])
    low, high = (
        math.floor(min(level, 32767) ** 2 if L2gradient and level > 0 else level)
        for level in sorted([threshold1, threshold2])
    )
    gx, gy = (Sobel(p, CV_16S, dx, 1 - dx, ksize=apertureSize, borderType=BORDER_REPLICATE) for dx in (1, 0))
    most = 255 * 4 if apertureSize == 3 else 255 * 48  # so that the compiler knows
    wide, tall = tw.minimum(abs(gx), most), tw.minimum(abs(gy), most)
    m = tw.border(wide**2 + tall**2 if L2gradient else wide + tall, "constant")

    diagonal = tw.where((gx < 0) ^ (gy < 0), tw.maximum(m[-1, 1], m[1, -1]), tw.maximum(m[-1, -1], m[1, 1]))
    excess = (tall << 15) - _TAN_22_5 * wide
    rival = tw.where(excess > wide << 16, tw.maximum(m[-1, 0], m[1, 0] - 1), diagonal)
    rival = tw.where(excess < 0, tw.maximum(m[0, -1], m[0, 1] - 1), rival)  # of two equals, the first is the ridge
    ridge = m > tw.maximum(rival, low)

    def spread(marked: tw.Expr) -> tw.Expr:
        for _ in range(_STEPS_IN_A_ROUND):
            down = marked[-1, 0] | marked | marked[1, 0]
            marked = ridge & (down[0, -1] | down | down[0, 1])
        return marked

    return saturated(255 * tw.iterate(spread, ridge & (m > high)))
