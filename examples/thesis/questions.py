#!/usr/bin/env python3
"""Measures the thesis's two open questions: how large a table must be, and how the array scales. Prints Markdown."""

import argparse
import json
import shlex
import subprocess
from pathlib import Path
from typing import TypeAlias

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

SIDES = {4: "n4", 8: ".", 16: "n16"}
ROWS = 8


def gradients(picture: Path) -> tuple[Floats, Floats]:
    """Differences of 8 bits and a sign, as the thesis's table takes them."""
    grey = np.round(plt.imread(picture) * 255).astype(np.float64)
    return grey[1:-1, 2:] - grey[1:-1, :-2], grey[2:, 1:-1] - grey[:-2, 1:-1]


def direct_angles(dx: Floats, dy: Floats, entries: int) -> Floats:
    """The table is indexed by the top bits of both differences."""
    cell = 512 / np.sqrt(entries)
    middle_x, middle_y = ((np.floor(values / cell) + 0.5) * cell - 0.5 for values in (dx, dy))
    return np.asarray(np.arctan2(middle_y, middle_x))


def folded_angles(dx: Floats, dy: Floats, entries: int) -> Floats:
    """The table has the reciprocal of the larger difference, and a parabola gives the angle."""
    larger, smaller = np.maximum(abs(dx), abs(dy)), np.minimum(abs(dx), abs(dy))
    cell = 256 / entries
    tangent = np.minimum(1, smaller / ((np.floor(larger / cell) + 0.5) * cell))
    angle = tangent * (np.pi / 4 + 0.273 * (1 - tangent))
    angle = np.where(abs(dx) < abs(dy), np.pi / 2 - angle, angle)
    return np.asarray(np.copysign(np.where(dx < 0, np.pi - angle, angle), dy))


def mean_error(angles: Floats, dx: Floats, dy: Floats) -> float:
    """In degrees, with each pixel counting by its gradient's length, as it does in a histogram."""
    errors = abs(np.angle(np.exp(1j * (angles - np.arctan2(dy, dx)))))
    return float(np.degrees(np.average(errors, weights=np.hypot(dx, dy))))


def table_area(yosys: str, build: Path, entries: int) -> tuple[int, int]:
    statistics = build / "table.json"
    script = (
        f"read_slang --threads 1 --top tw_row_tables -G TableWords={entries} rtl/tw_isa_pkg.sv "
        "rtl/array/tw_array_pkg.sv rtl/memory/tw_local_ram.sv rtl/array/tw_row_tables.sv; "
        f"synth_ecp5 -nowidelut; tee -q -o {statistics} stat -json"
    )
    subprocess.run([*shlex.split(yosys), "-q", "-p", script], check=True, stdout=subprocess.DEVNULL)
    cells = json.loads(statistics.read_text())["design"]["num_cells_by_type"]
    pairs = ROWS // 2
    return pairs * cells.get("DP16KD", 0), pairs * (cells.get("LUT4", 0) + 6 * cells.get("TRELLIS_DPR16X4", 0))


def sift_cycles(folder: Path, picture: Path) -> int:
    command = [folder / "bin/twistor", "sift", picture, "--first-octave", "0", "-o", "/dev/null", "--stats", "-"]
    return int(json.loads(subprocess.check_output([str(word) for word in command]))["cycles"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("picture", type=Path, help="an 8-bit grey PNG")
    parser.add_argument("--yosys", required=True)
    arguments = parser.parse_args()
    figure, (tables, arrays) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")

    dx, dy = gradients(arguments.picture)
    sizes = [64, 256, 1024, 4096, 16384, 65536]
    direct, folded = (
        [mean_error(way(dx, dy, size), dx, dy) for size in sizes] for way in (direct_angles, folded_angles)
    )
    print("| entries | direct | folded | block RAMs | LUT4 |\n|---|---|---|---|---|")
    for size, one, other in zip(sizes, direct, folded, strict=True):
        rams, luts = table_area(arguments.yosys, arguments.build, size)
        print(f"| {size:,} | {one:.2f}° | {other:.2f}° | {rams} | {luts:,} |")
    tables.loglog(sizes, direct, "o-", label="direct, as in the thesis")
    tables.loglog(sizes, folded, "s-", label="folded")
    tables.set(xlabel="entries in a row's table", ylabel="mean angle error (degrees)")
    tables.legend()

    print("\n| array | cycles | LUT4 | multipliers | block RAMs |\n|---|---|---|---|---|")
    points = []
    for side, name in SIDES.items():
        area = json.loads((arguments.build / name / "fpga/area.json").read_text())
        points.append((area["lut4"] / 1e3, sift_cycles(arguments.build / name, arguments.picture) / 1e6))
        print(f"| {side}x{side} | {points[-1][1]:.2f} M | {area['lut4']:,} | {area['dsp']} | {area['bram']} |")
        arrays.annotate(f"  {side}x{side}", points[-1])
    arrays.plot(*zip(*points, strict=True), "o-")
    arrays.set(xlabel="thousands of LUT4", ylabel="millions of cycles a frame", xlim=(0, 200), ylim=(0, None))
    figure.savefig(arguments.build / "thesis.png", dpi=90)


if __name__ == "__main__":
    main()
