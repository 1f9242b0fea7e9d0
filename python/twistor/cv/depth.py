"""Depth from a pair of rectified images."""

from __future__ import annotations

import numpy as np

import twistor as tw

from .._call import whole
from ._function import Function, grey

_RING = [(dy, dx) for dy in (-2, 0, 2) for dx in (-2, 0, 2) if dy or dx]
_WINDOW = range(-3, 4)


def _census(p: tw.Expr) -> tw.Expr:
    """A bit for each brighter neighbour, which the cameras' gains and offsets do not change."""
    return tw.total((p[offset] > p) << bit for bit, offset in enumerate(_RING))


def _bits_in_each_byte(word: tw.Expr) -> tw.Expr:
    word = (word & 0x5555) + (word >> 1 & 0x5555)
    word = (word & 0x3333) + (word >> 2 & 0x3333)
    return word + (word >> 4) & 0x0F0F


@Function
def stereo(left: tw.Expr, right: tw.Expr, disparities: int = 64) -> tw.Expr:
    """How far to the left each pixel of `left` lies in `right`, in sixteenths of a pixel."""
    if grey("left", left).shape != grey("right", right).shape:
        raise ValueError(f"left and right must have one shape, not {left.shape} and {right.shape}")
    bits = (whole("disparities", disparities, 4, 128) - 1).bit_length()
    ours, theirs = _census(grey("left", left)), _census(grey("right", right))
    twice, pairs = 257 * ours, theirs + 256 * theirs[0, -1]  # a word serves two disparities

    # Of every fourth disparity the best: a clear winner's neighbours are then among them, at no further cost.
    best_of: dict[int, tw.Expr] = {}
    for even in range(0, disparities, 2):
        differing = _bits_in_each_byte(twice ^ pairs[0, -even])
        down = tw.total(differing[dy, 0] for dy in _WINDOW)
        for disparity, column in enumerate([down & 63, down >> 8 & 63][: disparities - even], even):
            score = (tw.total(column[0, dx] for dx in _WINDOW) << bits) + disparity
            best_of[disparity % 4] = tw.minimum(best_of.get(disparity % 4, score), score)
    finalists = list(best_of.values())
    best = tw.minimum(*finalists)
    winner = best & (1 << bits) - 1

    def rise(step: int) -> tw.Expr:
        """From the winner's cost to a neighbour's, or -1 if that is no finalist."""
        is_it = [(each & (1 << bits) - 1) == winner + step for each in finalists]
        return tw.maximum(
            *(tw.where(it, (each >> bits) - (best >> bits), -1) for it, each in zip(is_it, finalists, strict=True))
        )

    # The tip of a V through the three costs.
    before, after = rise(-1), rise(1)
    steeper = tw.maximum(before, after, 1)
    shift = tw.minimum((8 * abs(before - after) + (steeper >> 1)) // steeper, 8)
    fraction = tw.where(tw.minimum(before, after) < 0, 0, tw.where(before > after, shift, -shift))
    return (16 * winner + fraction).astype(np.int16)
