"""A median, `find` and an edge filter as one program, written as C for examples/driver/locate_frame.c.

Usage: locate.py OBJECT FRAME FOLDER
"""

import sys
from pathlib import Path
from typing import Any

from median import median
from sobel import sobel

import twistor as tw


def locator(book: tw.Features) -> tw.Pipeline:
    @tw.pipeline
    def locate(frame: Any) -> tuple[tw.Sighting, Any]:
        clean = median(frame)
        return tw.find(book, clean, first_octave=0), sobel(clean)

    return locate


def main(sought: str, frame: str, folder: str) -> None:
    locate = locator(tw.sift(tw.imread(sought), first_octave=0))
    sighting, _ = locate(tw.imread(frame))
    print(sighting.corners, locate.stats["stages"])
    Path(folder, "locate.c").write_text(locate.c_source("locate"))
    Path(folder, "locate.h").write_text(locate.c_header("locate"))


if __name__ == "__main__":
    main(*sys.argv[1:])
