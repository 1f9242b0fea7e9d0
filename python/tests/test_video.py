import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import twistor as tw


def ffmpeg(options):
    return subprocess.run(["ffmpeg", "-v", "error", *options.split()], check=True, capture_output=True).stdout


def clip(options="", size="50x34", frames=5):
    return ffmpeg(f"-f lavfi -i testsrc=s={size} -frames {frames} -q 2 -bf 1 {options} -f mpeg2video -")


@pytest.mark.parametrize("engine", ["golden", "iss", "rtl"])
@pytest.mark.parametrize(("chroma", "lines"), [("yuv420p", 17), ("yuv422p", 34)])
def test_planes_are_ffmpegs(engine, chroma, lines):
    Path("in.m2v").write_bytes(clip(f"-pix_fmt {chroma} -aspect 16:9", frames=3))
    video = tw.mpeg2(Path("in.m2v"), planes=True, engine=engine)
    assert (video.width, video.height, video.frame_rate) == (50, 34, 25)
    assert (video.pixel_aspect, video.interlacing) == (Fraction(16 * 34, 9 * 50), "progressive")
    frames = list(video)
    assert [plane.shape for plane in frames[0]] == [(34, 50), (lines, 25), (lines, 25)]
    ours = np.concatenate([plane.ravel() for frame in frames for plane in frame])
    theirs = np.frombuffer(ffmpeg("-i in.m2v -vsync passthrough -f rawvideo -"), np.uint8)
    assert np.abs(ours.astype(int) - theirs).max() <= 2
    assert (video.losses, video.stats["frames"], "cycles" in video.stats) == ([], 3, engine != "golden")


def test_bytes_give_the_commands_pictures():
    data = clip()
    subprocess.run([sys.executable, "-m", "twistor", "mpeg2", "-", "-o", "f.png"], input=data, check=True)
    frames = np.stack(list(tw.mpeg2(data)))
    assert (frames.shape, frames.dtype) == ((5, 34, 50, 3), np.uint8)
    assert frames.tobytes() == ffmpeg("-i f-%04d.png -f rawvideo -")


def test_film_keeps_its_running_time():
    data = bytearray(clip("-bf 0 -flags +ildct", frames=4))
    for n, extension in enumerate(re.finditer(rb"\0\0\x01\xb5[\x80-\x8f]", bytes(data))):
        data[extension.end() + 2] |= 2 * (n % 2 == 0)  # repeat_first_field
        data[extension.end() + 3] |= 0x80  # progressive_frame
    once, played = tw.mpeg2(data, repeats=False), tw.mpeg2(data)
    frames, fields = zip(*[(frame, once.time * 50) for frame in once], strict=True)
    assert fields == (0, 3, 5, 8)
    for period, (frame, number) in enumerate(zip(played, [0, 0, 1, 2, 3], strict=True)):
        assert np.array_equal(frame, frames[number])
        assert played.time * played.frame_rate == period
    assert (played.stats["frames"], played.stats["repeated_frames"]) == (4, 1)


def test_frames_are_decoded_as_they_are_asked_for():
    with tw.mpeg2(clip(frames=3) + clip("-r 50", size="32x16", frames=50)) as video:
        assert [next(video).shape[1] for _ in range(4)] == [50, 50, 50, 32]
        assert (video.width, video.frame_rate, video.time) == (32, 50, Fraction(3, 25))
        cycles = video.stats["cycles"]
        next(video)
        assert video.stats["cycles"] > cycles
    assert list(video) == []


def test_losses_are_told():
    data = clip("-bf 0")
    with pytest.warns(tw.LossWarning, match="cut short"):
        assert len(list(video := tw.mpeg2(data[: data.rindex(b"\0\0\1\2")]))) == 5
    assert video.stats["cut_pictures"] == 1
    assert video.losses == ["1 picture is cut short by the end of the video"]


def test_what_is_no_video_fails_at_once():
    with pytest.raises(RuntimeError, match=r"missing\.ts: No such file"):
        tw.mpeg2("missing.ts")
    with pytest.raises(RuntimeError, match="not MPEG video"):
        tw.mpeg2(b"Dear reader,\n")
    with pytest.raises(RuntimeError, match="no video 2, only 1"):
        tw.mpeg2(clip(), video=2)
    with pytest.raises(TypeError):
        tw.mpeg2(np.zeros(3))
