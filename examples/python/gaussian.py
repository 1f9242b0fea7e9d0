"""A Gaussian blur: down the columns, then along the rows."""

import math

import twistor as tw


def taps(sigma: float) -> dict[int, int]:
    """By offset. They add up to 4096."""
    radius = math.ceil(3 * sigma)
    bell = {k: math.exp(-k * k / (2 * sigma**2)) for k in range(-radius, radius + 1)}
    weights = {k: round(4096 * value / sum(bell.values())) for k, value in bell.items()}
    weights[0] += 4096 - sum(weights.values())
    return weights


@tw.kernel
def gaussian(p: tw.Expr, sigma: float = 2) -> tw.Expr:
    down = tw.total(weight * p[k, 0] for k, weight in taps(sigma).items())
    down = (down + 8) >> 4  # grey levels / 256, which fill one word
    across = tw.total(weight * down[0, k] for k, weight in taps(sigma).items())
    return (across + 2**19) >> 20
