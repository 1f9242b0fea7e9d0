from pathlib import Path

import numpy as np
import pytest

import twistor as tw

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def picture():
    return tw.imread(ROOT / "samples" / "object.png")


@pytest.fixture
def random():
    return np.random.default_rng(1)
