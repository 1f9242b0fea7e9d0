"""What check-wheel runs on a system without the build's packages or FFmpeg."""

import subprocess
import sys
from pathlib import Path

import numpy as np

import twistor as tw


def command(*words: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([sys.executable, "-m", "twistor", *words], input=given, capture_output=True, check=False)


assert not list(Path("/usr/lib").glob("**/libpng*")), "this system is not bare"

image = tw.imread("object.png")
assert tw.imread("scene.jpg").size > 0

corner = np.ascontiguousarray(image[:64, :64])
expected = tw.sift(corner, engine="golden").descriptors
assert len(expected) > 0
for engine in ("iss", "rtl"):
    assert np.array_equal(tw.sift(corner, engine=engine).descriptors, expected)
assert np.array_equal(tw.kernel(lambda p: p >> 1)(corner), corner >> 1)

tw.imwrite("corner.png", corner)
assert command("sift", "corner.png", "--engine", "rtl", "-o", "corner.npz").returncode == 0
assert np.array_equal(np.load("corner.npz")["descriptors"], expected)
assert command("asm", "-", "-l", "-", given=b'.include "lib/scalar.inc"\nhalt\n').returncode == 0

refusal = command("sift", "-", given=b"YUV4MPEG2 W16 H16 Cmono\nFRAME\n" + bytes(256))
assert refusal.returncode == 1 and b"FFmpeg" in refusal.stderr, refusal
print(f"The wheel works. Of a video, it says: {refusal.stderr.decode().strip()}")
