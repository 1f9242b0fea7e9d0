#!/usr/bin/env python3
"""Scores SIFT on image sequences in the layout of the Oxford set, and prints a Markdown table for each first octave.

A sequence is a folder with images img1.*, img2.* and so on, and files H1to2p and so on, each the nine numbers of the
homography from img1 to that image. Each feature of img1 is sought in the other image. A match counts if it passes
Lowe's ratio test, and is correct if it lies near the place that the homography gives.
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tables import print_table

RATIO = 0.8
TOLERANCE_PIXELS = 3.0


class Scorer:
    def __init__(self, twistor: Path, options: Sequence[str], scratch: Path) -> None:
        self.twistor = twistor
        self.options = options
        self.scratch = scratch

    def run(self, subcommand: str, *words: object) -> str:
        """The golden engine gives the device's bytes, and is the fastest."""
        command = [str(self.twistor), subcommand, "--engine", "golden", *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr.strip())
        return done.stdout

    def find_features(self, folder: Path, number: int) -> Path:
        images = sorted(path for path in folder.glob(f"img{number}.*") if path.suffix != ".key")
        if not images:
            sys.exit(f"error: {folder} has no image img{number}.*")
        keys = self.scratch / f"{number}.key"
        keys.write_text(self.run("sift", images[0], *self.options))
        return keys

    def score(self, folder: Path) -> Counter[str]:
        counts: Counter[str] = Counter()
        first = self.find_features(folder, 1)
        for number, path in homography_files(folder).items():
            homography = read_homography(path)
            counts["sought"] += int(first.read_text().split(maxsplit=1)[0])
            for line in self.run("match", first, self.find_features(folder, number), "--ratio", RATIO).splitlines():
                x, y, other_x, other_y = map(float, line.split()[2:6])
                counts["matches"] += 1
                counts["correct"] += math.dist(project(homography, x, y), (other_x, other_y)) <= TOLERANCE_PIXELS
        return counts


def homography_files(folder: Path) -> dict[int, Path]:
    names = (re.fullmatch(r"H1to(\d+)p", path.name) for path in sorted(folder.iterdir()))
    return {int(name[1]): folder / name[0] for name in names if name}


def read_homography(path: Path) -> list[float]:
    try:
        numbers = [float(word) for word in path.read_text(encoding="utf-8-sig").split()]
    except ValueError:
        numbers = []
    if len(numbers) != 9:
        sys.exit(f"error: {path} must hold the nine numbers of a homography")
    return numbers


def project(homography: Sequence[float], x: float, y: float) -> tuple[float, float]:
    u, v, w = (homography[row] * x + homography[row + 1] * y + homography[row + 2] for row in (0, 3, 6))
    return (u / w, v / w) if w else (math.inf, math.inf)


def table_row(name: str, counts: Counter[str]) -> list[str]:
    shares = (counts["correct"] / max(counts[whole], 1) for whole in ("matches", "sought"))
    return [name, f"{counts['correct']:,}", *(f"{share:.3f}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("twistor", type=Path)
    parser.add_argument("data", type=Path, help="a sequence, or a folder of them")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for `twistor sift`")
    arguments = parser.parse_args()

    folders = sorted({path.parent for path in arguments.data.rglob("H1to*p")})
    if not folders:
        sys.exit(f"error: {arguments.data} holds no sequence: no file is named as H1to2p is")
    with tempfile.TemporaryDirectory() as scratch:
        for heading, octave in (("first octave 0", "0"), ("doubled", "-1")):
            scorer = Scorer(arguments.twistor, ["--first-octave", octave, *arguments.options], Path(scratch))
            scores = [scorer.score(folder) for folder in folders]
            rows = [table_row(folder.resolve().name, counts) for folder, counts in zip(folders, scores, strict=True)]
            total = table_row("All", sum(scores, Counter[str]()))
            print_table([heading, "correct matches", "precision", "yield"], [*rows, total])


if __name__ == "__main__":
    main()
