"""Harris's corner response, with k = 1 / 16."""

import twistor as tw


def box(e: tw.Expr) -> tw.Expr:
    """The sum over 3x3, in two stages."""
    down = e[-1, 0] + e + e[1, 0]
    return down[0, -1] + down + down[0, 1]


@tw.kernel
def harris(p: tw.Expr) -> tw.Expr:
    dx = p[0, 1] - p[0, -1]
    dy = p[1, 0] - p[-1, 0]
    # Scaled so that each sum fits 16 bits, which takes half as long as 32.
    xx, yy, xy = (box(product >> 5) for product in (dx * dx, dy * dy, dx * dy))
    return xx * yy - xy * xy - ((xx + yy) ** 2 >> 4)
