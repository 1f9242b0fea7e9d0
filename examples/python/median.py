"""A 3x3 median. Each column of three is sorted once, for the three windows that have it."""

import twistor as tw


def middle(a: tw.Expr, b: tw.Expr, c: tw.Expr) -> tw.Expr:
    return tw.maximum(tw.minimum(a, b), tw.minimum(tw.maximum(a, b), c))


@tw.kernel
def median(p: tw.Expr) -> tw.Expr:
    column = p[-1, 0], p[1, 0], p[0, 0]
    low, mid, high = tw.minimum(*column), middle(*column), tw.maximum(*column)
    return middle(
        tw.maximum(low[0, -1], low, low[0, 1]),
        middle(mid[0, -1], mid, mid[0, 1]),
        tw.minimum(high[0, -1], high, high[0, 1]),
    )
