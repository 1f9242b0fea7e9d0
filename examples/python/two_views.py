"""Has COLMAP verify the geometry between two pictures, from Twistor's features and matches. Needs pycolmap.

python two_views.py FIRST SECOND
"""

import sys

import numpy as np
import pycolmap

import twistor as tw


def camera(height: int, width: int) -> pycolmap.Camera:
    """COLMAP's own first guess."""
    guess = [1.2 * max(width, height), width / 2, height / 2]
    return pycolmap.Camera(model="SIMPLE_PINHOLE", width=width, height=height, params=guess)


def main(*paths: str) -> None:
    images = [tw.imread(path) for path in paths]
    features = [tw.sift(image, root_sift=True) for image in images]
    matches = tw.match(features[0], features[1], ratio=0.8)

    # COLMAP counts from the corner of the first pixel.
    first, second = (found.xy.astype(np.float64) + 0.5 for found in features)
    pairs = matches.pairs.astype(np.uint32)
    geometry = pycolmap.estimate_two_view_geometry(
        camera(*images[0].shape), first, camera(*images[1].shape), second, pairs
    )

    kind = pycolmap.TwoViewGeometryConfiguration(geometry.config).name
    print(f"{kind}: {len(geometry.inlier_matches)} of {len(matches)} matches agree")


if __name__ == "__main__":
    main(*sys.argv[1:])
