#!/usr/bin/env python3
"""Runs benchmarks on the RTL, and prints the tables of docs/ as Markdown."""

import argparse
import importlib
import importlib.util
import json
import subprocess
import tempfile
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Stats = dict[str, Any]

SAMPLES = Path(__file__).parent.parent / "samples"


class Bench:
    def __init__(self, twistor: Path, megahertz: float, scratch: Path) -> None:
        self.twistor = twistor
        self.megahertz = megahertz
        self.scratch = scratch

    def run(self, *words: object) -> Stats:
        stats = self.scratch / "stats.json"
        subprocess.run([self.twistor, *map(str, words), "--stats", stats], check=True, stdout=subprocess.DEVNULL)
        return dict(json.loads(stats.read_text()))

    def rate(self, cycles: float) -> str:
        return f"{self.megahertz * 1e6 / cycles:.1f}"

    def filmed(self, name: str, picture: str, filters: str, *options: str) -> Path:
        """Has ffmpeg make an input from a sample."""
        command = ["ffmpeg", "-v", "error", "-loop", "1", "-i", str(SAMPLES / picture), "-vf", filters, *options]
        subprocess.run([*command, self.scratch / name], check=True)
        return self.scratch / name


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in [heading, ["---"] * len(heading), *rows]:
        print(f"| {' | '.join(row)} |")
    print()


def time_opencv(image: Path) -> None:
    if importlib.util.find_spec("cv2") is None:
        return
    opencv = importlib.import_module("cv2")
    opencv.setNumThreads(1)
    grey = opencv.imread(str(image), opencv.IMREAD_GRAYSCALE)
    sift = opencv.SIFT_create()
    seconds = min(timeit.repeat(lambda: sift.detectAndCompute(grey, None), number=1, repeat=10))
    found = len(sift.detect(grey))
    print(f"One thread of OpenCV {opencv.__version__}, doubled: {found} keypoints, {1 / seconds:.1f} a second.\n")


def sift(bench: Bench, image: Path) -> None:
    runs = [bench.run("sift", image, "--first-octave", octave) for octave in (0, -1)]

    def row(name: str, cell: Callable[[Stats], str]) -> list[str]:
        return [name, *map(cell, runs)]

    def counted(group: str, name: str) -> list[str]:
        return row(f"`{name}`", lambda run: f"{run[group][name]:,} ({run[group][name] / run['cycles']:.0%})")

    print_table(
        [image.name, "first octave 0", "doubled"],
        [
            row("Keypoints", lambda run: f"{run['keypoints']:,}"),
            row("Cycles", lambda run: f"{run['cycles']:,}"),
            row(f"Frames a second at {bench.megahertz} MHz", lambda run: bench.rate(run["cycles"])),
            *(counted("stages", name) for name in runs[0]["stages"] if name != "selection"),
            *(counted("counters", name) for name in runs[0]["counters"] if name not in ("cycles", "words")),
        ],
    )
    time_opencv(image)


def memory(bench: Bench, image: Path) -> None:
    latencies = [10, 30, 100]

    def rate(bits: int, latency: int) -> str:
        return bench.rate(
            bench.run("sift", image, "--first-octave", 0, "--beat-cycles", 64 // bits, "--latency", latency)["cycles"]
        )

    rows = [[f"{bits} bits", *(rate(bits, latency) for latency in latencies)] for bits in (64, 32, 16)]
    print_table(["width", *(f"latency {latency}" for latency in latencies)], rows)


def programs(bench: Bench) -> None:
    keys = bench.scratch / "mosaic.key"
    bench.run("sift", SAMPLES / "mosaic.png", "--engine", "golden", "--max-features", 1000, "-o", keys)
    match = bench.run("match", keys, keys)

    crop = bench.run("crop-resize", SAMPLES / "scene.jpg", "--box", "150,10,450,310", "--size", "224x224")

    motion = "rotate=t/3,crop=360:240:90+60*sin(9*t):80,scale=720:480,noise=alls=6:allf=t,interlace"
    coding = ["-frames:v", "12", "-b:v", "5M", "-bf", "2", "-flags", "+ildct+ilme"]
    video = bench.run("mpeg2", bench.filmed("in.m2v", "scene.jpg", motion, *coding), "-o", "-")

    bench.filmed("fringes%02d.pgm", "mosaic.png", "geq='128+100*cos(X/9+Y*Y/5000+N+N*N/9)'", "-frames:v", "13")
    phase = bench.run("phase", *sorted(bench.scratch.glob("fringes*")), "-o", bench.scratch / "phase.npy")
    phase_iteration = (phase["stages"]["fit"] + phase["stages"]["solve"]) / phase["iterations"]

    bench.filmed("gravel%d.pgm", "mosaic.png", "rotate=n/200,crop=200:160:400:290", "-frames:v", "2")
    dic = bench.run("dic", *sorted(bench.scratch.glob("gravel*")), "--step", 32)

    print_table(
        ["program", "work", "cycles"],
        [
            ["`match`", "1,000 against 1,000 descriptors", f"{match['cycles']:,}"],
            ["`crop-resize`", "300x300 to 224x224, three channels", f"{crop['cycles']:,}"],
            ["`mpeg2`", "An interlaced 720x480 frame at 5 Mbit/s", f"{video['cycles'] // video['frames']:,}"],
            [
                "`phase`",
                "An iteration, for each pixel of 13 frames of 640x480",
                f"{phase_iteration / phase['pixels'] / 13:.3f}",
            ],
            ["`dic`", "An iteration on a 33x33 subset", f"{dic['stages']['iterate'] // dic['iterations']:,}"],
            [
                "`dic`",
                "A whole subset, with its search",
                f"{(dic['cycles'] - dic['stages']['spline']) // dic['subsets']:,}",
            ],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("twistor", type=Path)
    parser.add_argument("what", choices=["sift", "memory", "programs"])
    parser.add_argument("images", nargs="*", type=Path)
    parser.add_argument("--mhz", type=float, required=True)
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.twistor, arguments.mhz, Path(scratch))
        if arguments.what == "programs":
            programs(bench)
        for image in arguments.images:
            {"sift": sift, "memory": memory}[arguments.what](bench, image)


if __name__ == "__main__":
    main()
