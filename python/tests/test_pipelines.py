"""Pipelines and sessions."""

import os
import pickle
import subprocess

import numpy as np
import pytest

import twistor as tw

C_MAIN = r"""
#include <stdio.h>
#include "locate_frame.c"
int try_on(struct twistor_platform* platform) {
  static uint8_t frame[1 << 16], edges[1 << 16];
  struct locate_results results;
  FILE* in = fopen("frame.raw", "rb");
  FILE* out = fopen("edges.raw", "wb");
  const uint32_t pixels = (uint32_t)fread(frame, 1, sizeof frame, in);
  if (!locate_frame(platform, frame, pixels, edges, &results)) return 1;
  printf("found: %u, inliers: %u\n", results.find_found, results.find_inliers);
  return fwrite(edges, 1, pixels, out) != pixels || fclose(out) || fclose(in);
}
"""


@tw.kernel
def added(p, q):
    return tw.minimum(p + q, 255)


@tw.pipeline
def tripled(left):
    return {"image": added(added(left, left), left)}


def test_a_median_find_and_another_kernel_take_one_start_from_python_and_from_c(root, picture, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(root / "examples" / "python")
    from locate import locator, median, sobel

    book = tw.sift(median(picture[60:200, 60:200]), first_octave=0)
    frame = picture[50:180, 55:215]
    locate = locator(book)
    sighting, edges = locate(frame, engine="rtl")
    assert list(locate.stats["stages"]) == ["median", "find", "sobel"]
    assert sum(locate.stats["stages"].values()) == locate.stats["cycles"]
    assert np.abs(sighting.corners[0] - (5, 10)).max() < 0.5
    assert (edges == sobel(median(frame))).all()
    in_turn, _ = locate(frame, engine="golden")
    assert (sighting.homography == in_turn.homography).all()
    assert (sighting.pairs == in_turn.pairs).all()

    frame.tofile("frame.raw")
    for name, text in {
        "locate.c": locate.c_source("locate"),
        "locate.h": locate.c_header("locate"),
        "main.c": C_MAIN,
    }.items():
        (tmp_path / name).write_text(text)
    driver = root / "sw" / "driver"
    flags = [
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-shared",
        "-fPIC",
        "-I.",
        f"-I{driver}",
        f"-I{root}/examples/driver",
    ]
    subprocess.run(["cc", *flags, "main.c", "locate.c", driver / "twistor.c", "-o", "locate.so"], check=True)
    printed = subprocess.check_output([os.environ["TWISTOR_C_HOST"], "./locate.so"], text=True)
    assert printed == f"found: 1, inliers: {sighting.inliers}\nstarts: 1\n"
    assert (tmp_path / "edges.raw").read_bytes() == edges.tobytes()


def test_a_pipeline_sees_a_change_to_what_it_closes_over(random):
    image, offset = random.integers(0, 80, (2, 9, 11), np.uint8)

    @tw.pipeline
    def shifted(frame):
        return added(tripled(frame)["image"], offset)

    with tw.Session() as session:
        for _ in range(2):
            assert (shifted(image, engine=session) == np.minimum(3 * image.astype(int) + offset, 255)).all()
            offset[:] = 1
    with pytest.raises(ValueError, match="closed"):
        shifted(image, engine=session)
    assert (pickle.loads(pickle.dumps(tripled))(image)["image"] == 3 * image).all()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda frame: np.asarray(added(frame, frame)), "stays on the device"),
        (lambda frame: frame, "must pass an argument"),
        (lambda frame: tw.find(np.zeros((20, 20), np.uint8), frame), "as its features"),
    ],
)
def test_what_a_pipeline_cannot_do_is_refused(function, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tw.pipeline(function)(np.zeros((20, 20), np.uint8))


def test_run_follows_the_signature(root):
    image = np.full((8, 8), 100, np.uint8)
    assert tw.run(root / "examples" / "mean.s", {"image": image}).words["mean"] == [100]
    assert tw.run(root / "examples" / "gamma.s", {"image": image}).buffers["result"].shape == (8, 8)
    with pytest.raises(ValueError, match="image must be of u8, and is f64"):
        tw.run(root / "examples" / "mean.s", {"image": image.astype(float)})
