"""Runs the kernels of this folder on a picture, prints their cycles, and draws their results side by side.

python gallery.py IMAGE OUTPUT.png [ENGINE]
"""

import sys
from typing import Any, cast

import numpy as np
from fast import fast
from gaussian import gaussian
from harris import harris
from median import median
from numpy.typing import NDArray
from sobel import sobel
from stereo import stereo

import twistor as tw


def second_view(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """From further right, as if the picture were a floor with a disc above it."""
    y, x = np.indices(image.shape)
    height, width = image.shape
    is_near = np.hypot(x - width / 2, y - height / 2) < height / 4
    disparity = np.where(is_near, 14, 2 + 8 * y // height)
    return np.take_along_axis(image, np.minimum(x + disparity, width - 1), axis=1)


def shown(result: NDArray[Any]) -> NDArray[np.uint8]:
    white = max(float(np.percentile(result, 99.5)), 1)
    return np.asarray(np.clip(result / white, 0, 1) * 255, np.uint8)


def main(source: str, output: str, engine: str = "iss") -> None:
    image = tw.imread(source)
    pictures = []
    for kernel in (sobel, median, gaussian, harris, fast, stereo):
        images = (image, second_view(image)) if kernel is stereo else (image,)
        pictures.append(shown(kernel(*images, engine=cast(tw.Engine, engine))))
        print(f"{kernel.name:10}{kernel.stats['cycles']:>12,} cycles")
    tw.imwrite(output, np.block([pictures[:3], pictures[3:]])[::2, ::2])


if __name__ == "__main__":
    main(*sys.argv[1:])
