import contextlib
import functools
import operator
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np
import pytest

import twistor as tw

OPERATORS = ["add", "sub", "mul", "and_", "or_", "xor", "lt", "le", "gt", "ge", "eq", "ne"]


def at(image, dy, dx):
    y, x = np.indices(image.shape)
    return image[np.clip(y + dy, 0, image.shape[0] - 1), np.clip(x + dx, 0, image.shape[1] - 1)]


def random_step(choose, pool):
    """Does one random thing to both an expression and its value in numpy."""
    (a, x), (b, y), (c, z) = (choose.choice(pool[-3:] if choose.random() < 0.6 else pool) for _ in range(3))
    k = choose.choice([1, -1]) * choose.randrange(1 << choose.randrange(1, 18))
    shift, divisor, dy, dx = choose.randrange(20), choose.randrange(1, 99), choose.randint(-8, 8), choose.randint(-8, 8)
    apply = getattr(operator, choose.choice(OPERATORS))
    table = np.array([choose.randrange(-abs(k) - 1, 99) for _ in range(32)])
    steps = [
        lambda: (apply(a, b), apply(x, y)),
        lambda: (apply(np.int64(k), a), apply(k, x)),
        lambda: (a * k + b - c, x * k + y - z),
        lambda: (a >> shift, x >> shift),
        lambda: (a << shift, x << shift),
        lambda: (a // divisor + b % divisor, x // divisor + y % divisor),
        lambda: (abs(a - b), abs(x - y)),
        lambda: (tw.minimum(a, b, k), np.minimum(np.minimum(x, y), k)),
        lambda: (tw.maximum(a, -b), np.maximum(x, -y)),
        lambda: (tw.where(~(a < b) | (c == 0), a, k), np.where(~(x < y) | (z == 0), x, k)),
        lambda: (tw.lookup(table, a & 31), table[x & 31]),
        lambda: (a[dy, dx], at(x, dy, dx)),
        lambda: (a[dy // 4, dx // 4] + a**2, at(x, dy // 4, dx // 4) + x**2),
    ]
    expression, value = choose.choice(steps)()
    return expression, value.astype(np.int64)


@pytest.mark.parametrize(
    ("seed", "engine"), [*((seed, "iss") for seed in range(40)), (40, "rtl"), (41, "rtl"), (42, "golden")]
)
def test_random_expressions_equal_numpy(seed, engine):
    choose = Random(seed)
    shape = choose.randint(1, 30), choose.choice([1, 7, 64, 65, 150])
    kinds = [np.iinfo(choose.choice([np.uint8, np.int8, np.uint16, np.int16])) for _ in range(2)]
    numbers = np.random.default_rng(seed)
    images = [
        numbers.integers(2 * kind.min - 50, 2 * kind.max, shape).clip(kind.min, kind.max).astype(kind.dtype)
        for kind in kinds
    ]
    expected = []

    @tw.kernel
    def traced(p, q):
        pool = [(p, images[0].astype(np.int64)), (q, images[1].astype(np.int64))]
        while len(pool) < 16:
            with contextlib.suppress(tw.KernelError):
                pool.append(random_step(choose, pool))
        fitting = [each for each in pool if max(map(abs, each[0].range)) < 2**31][-3:]
        expected.extend(value for _, value in fitting)
        return [*(expression for expression, _ in fitting), tw.sum(fitting[-1][0])]

    *results, total = traced(*images, engine=engine)
    np.testing.assert_array_equal(results, expected)
    assert total == expected[-1].sum()


@tw.kernel
def edges(p):
    dx = p[-1, 1] + 2 * p[0, 1] + p[1, 1] - p[-1, -1] - 2 * p[0, -1] - p[1, -1]
    return tw.minimum(abs(dx), 255)


def test_the_range_chooses_the_dtype(picture):
    outputs = tw.kernel(lambda p: (p > 9, p + p, p - p[0, 1], p * p * 9, p << 24))(picture[:4])
    assert [output.dtype for output in outputs] == [bool, np.uint16, np.int16, np.int32, np.uint32]


def test_kernels_compose_as_if_run_in_turn(picture):
    small = picture[100:130, 100:170]
    np.testing.assert_array_equal(tw.kernel(lambda p: edges(edges(p)))(small), edges(edges(small)))


@pytest.mark.parametrize("first", [lambda p: p > 100, lambda p: ~(p > 100)[0, 1], lambda p: p & 1, lambda p: True])
def test_a_mask_means_the_same_nested_and_in_turn(first, picture):
    bright, dark = tw.kernel(first), tw.kernel(lambda m: tw.where(~m[1, 0], 255, 0))
    np.testing.assert_array_equal(tw.kernel(lambda p: dark(bright(p)))(picture[:9]), dark(bright(picture[:9])))


def test_many_sums(picture):
    counts = tw.kernel(lambda p: [tw.sum(p >> 2 == level) for level in range(64)])(picture[:3])
    assert list(counts) == np.bincount(picture[:3].ravel() >> 2, minlength=64).tolist()


def test_paths_need_not_be_utf8(picture):
    folder = Path(os.fsdecode(b"caf\xe9"))
    folder.mkdir()
    (folder / "seven.inc").write_text("SEVEN = 7")
    (folder / "a.s").write_text('.include "seven.inc"\n.data\nout: .word SEVEN\n.text\nhalt')
    assert tw.run(folder / "a.s", read={"out": 1}, include=[folder]).words["out"] == [7]
    (folder / "seven.inc").write_text("SEVEN = 1 / 0")
    with pytest.raises(tw.AssemblyError, match=r"caf\\xe9/seven.inc:1"):
        tw.run(folder / "a.s")
    with pytest.raises(RuntimeError, match=r"caf\\xe9/none.s"):
        tw.run(folder / "none.s")
    power = tw.kernel(eval(compile("lambda p, n: p[0, 1] ** n", folder / "k.py", "eval")))
    assert power(picture[:1, :1], n=1) == picture[0, 0]
    with pytest.raises(tw.KernelError, match=r"caf\\xe9/k.py:1: "):
        power(picture, n=9)


def test_any_strides_and_byte_order(picture):
    view = picture.astype(">u2")[::-9, ::7].T
    np.testing.assert_array_equal(edges(view), edges(np.array(view, np.uint16, order="C")))


def test_a_kernel_pickles(picture):
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(edges))(picture[:2]), edges(picture[:2]))


@pytest.mark.parametrize("engine", ["iss", "golden"])
def test_kernels_are_stages_of_a_pipeline(engine, picture):
    bright = tw.kernel(lambda p, level: p[::2, ::-1] > level + np.arange(70))
    grown = tw.kernel(lambda m: (tw.iterate(lambda e: e | e[0, 1], ~m, 3), tw.sum(m), tw.any(m)))
    chained = tw.pipeline(lambda frame: grown(bright(edges(frame), 9)))
    for frame in (picture[100:110, 50:120], picture[:10, :70]):
        np.testing.assert_equal(chained(frame, engine=engine), grown(bright(edges(frame), 9)))


def test_threads_can_share_a_kernel():
    add = tw.kernel(lambda p, k: p + k)
    zeros = np.zeros((1, 1), np.uint8)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: add(zeros, k=n % 2 + 1)[0, 0], range(200))) == [1, 2] * 100


def test_narrow_types_keep_their_range_and_wide_values_divide():
    mask = np.array([[True, False]])
    assert tw.kernel(lambda p: tw.lookup([5, 9], p) + 200 * ~p)(mask).tolist() == [[9, 205]]
    deep = np.array([[65535, 46341]], np.uint16)
    assert tw.kernel(lambda p: p * p // 7)(deep).tolist() == [[65535**2 // 7, 46341**2 // 7]]


def test_a_value_from_outside_is_never_stale(picture):
    gain = 1
    scaled = tw.kernel(lambda p, *, offset=0: p * gain + offset)
    assert scaled(picture[:1]).sum() == picture[0].sum()
    gain = 3
    np.testing.assert_array_equal(scaled(picture[:1], offset=5)[0], 3 * picture[0].astype(int) + 5)


def test_the_assembly_and_the_image_run_by_themselves(picture, tmp_path):
    small = picture[:20, :90]
    expected = edges(small, engine="rtl")
    assert edges.stats["cycles"] > 0
    assert "vsub" in edges.assembly
    assert "edges_label_image_width" in edges.c_source("edges")
    again = tw.run(edges.assembly, {"image": small, "result": np.zeros_like(small)})
    np.testing.assert_array_equal(again.buffers["result"], expected)

    (tmp_path / "edges.bin").write_bytes(edges.program_image)
    tw.imwrite("in.png", small)
    command = "run edges.bin --engine iss --in image=in.png --out result=out.png"
    subprocess.run([sys.executable, "-m", "twistor", *command.split()], check=True)
    np.testing.assert_array_equal(tw.imread("out.png"), expected)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda p: p**5, "0..1078203909375, which needs more than 32 bits"),
        (lambda p: p**7 >> 40, "more than 48 bits"),
        (lambda p: p * 0.5, "whole numbers"),
        (lambda p: p / 2, "use //"),
        (lambda p: max(p, p[0, 1]), "twistor.where"),
        (lambda p: [1, 2][p], "twistor.lookup"),
        (lambda p: tw.lookup(range(200), p), "0..255, but the table has 200"),
        (lambda p: functools.reduce(operator.xor, range(9999), p), "follow each other"),
        (lambda p: p[1], "two offsets"),
        (lambda p: p[200, 0] + p[-200, 200], "local memory"),
        (lambda p: [tw.sum(p)] * 2100, "data memory holds"),
    ],
)
def test_what_cannot_be_computed_is_refused_at_its_line(function, cause, picture):
    with pytest.raises(tw.KernelError, match=f"test_kernels.py:{function.__code__.co_firstlineno}: .*{cause}"):
        tw.kernel(function)(picture)


def test_wrong_images_are_refused(picture):
    with pytest.raises(TypeError, match="float64"):
        edges(picture / 2)
    with pytest.raises(ValueError, match="differ in shape"):
        tw.kernel(lambda p, q: p + q)(picture, picture[1:])
