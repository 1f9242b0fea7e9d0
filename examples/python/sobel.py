"""The Sobel filter."""

import twistor as tw


@tw.kernel
def sobel(p: tw.Expr) -> tw.Expr:
    dx = p[-1, 1] + 2 * p[0, 1] + p[1, 1] - p[-1, -1] - 2 * p[0, -1] - p[1, -1]
    dy = p[1, -1] + 2 * p[1, 0] + p[1, 1] - p[-1, -1] - 2 * p[-1, 0] - p[-1, 1]
    return tw.minimum(abs(dx) + abs(dy), 255)
