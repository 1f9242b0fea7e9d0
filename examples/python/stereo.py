"""Stereo block matching: the disparity with the least sum of absolute differences over 5x5."""

import twistor as tw

WINDOW = range(-2, 3)


def cost(left: tw.Expr, right: tw.Expr, disparity: int) -> tw.Expr:
    down = tw.total(abs(left[dy, 0] - right[dy, -disparity]) for dy in WINDOW)
    return tw.total(down[0, dx] for dx in WINDOW)


@tw.kernel
def stereo(left: tw.Expr, right: tw.Expr, disparities: int = 16) -> tw.Expr:
    least, best = cost(left, right, 0), 0 * left
    for disparity in range(1, disparities):
        here = cost(left, right, disparity)
        best = tw.where(here < least, disparity, best)
        least = tw.minimum(here, least)
    return best
