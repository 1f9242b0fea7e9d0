"""Arrays get their black and white by the rule for files, and go to files and back."""

import os

import numpy as np
import pytest

import twistor as tw


def features(image):
    return tw.sift(image, first_octave=0, engine="golden")


def test_a_copy_of_bytes_gives_their_features(picture):
    small = picture[60:140, 80:170] // 2
    for form in (small / 255, small / np.float32(255), small.astype(float), small.astype(int)):
        np.testing.assert_array_equal(features(form).descriptors, features(small).descriptors)


@pytest.mark.filterwarnings("ignore::twistor.LevelsWarning")
def test_neither_the_peak_nor_hot_or_masked_pixels_change_the_features(picture):
    shares = picture[60:180, 80:200] / picture.max()
    expected = len(features(np.uint16(1020 * shares)))
    hot = np.uint16(1020 * shares)
    hot[9:12, 9:12] = 60000
    missing = np.pad(1020 * shares, ((0, 0), (0, 8)))
    missing[:, -8:] = -np.arange(1, 9) * 1e4
    for form in (np.uint16(1100 * shares), 0.99 * shares, 1.01 * shares, hot, np.ma.masked_less(missing, 0)):
        assert len(features(form)) == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize("engine", ["golden", "iss"])
def test_phase_tells_flicker_from_a_flat_phase_at_any_depth(engine, random):
    shifts = np.arange(4) * np.pi / 2

    def frames(level, swing):
        light = level * (1 + swing * np.cos(1 + shifts))
        return np.uint16(light[:, None, None] + random.normal(0, 2, (4, 24, 24)))

    for level in (2000, 30000):
        with pytest.raises(RuntimeError, match="flickered"):
            tw.phase(frames(level, 0.1), shifts=shifts, engine=engine)
        np.testing.assert_allclose(tw.phase(frames(level, 0.2), shifts=shifts, engine=engine).phase, 1, atol=0.03)


def test_a_mask_is_written_under_any_name():
    name = os.fsdecode(b"caf\xe9.png")
    tw.imwrite(name, np.array([[True, False]]))
    assert tw.imread(name).tolist() == [[255, 0]]
