"""A passing suite under the harness, beside pytest alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from statistics import median

from benchmarks.bench import Bench, Row, cpu_seconds, require_same

FILES, TESTS_IN_A_FILE, RUNS, TARGET = 10, 100, 3, 1.2
# The terms of each test's sum. A test that calls a compiler takes longer still, and one that does nothing is the worst.
LENGTHS = (400_000, 0)
SOURCE = """\
import pytest
import toy


@pytest.mark.parametrize("start", range({tests}))
def test_sum(start):
    assert toy.total(start, {length}) >= 0
"""


def suite(bench: Bench) -> Iterator[Row]:
    bench.wheel("toy", 1, "def total(start, length):\n    return sum(n * n for n in range(start, start + length))\n")
    (bench.folder / "tests").mkdir()
    _write_tests(bench, 0)
    _harness(bench)  # it fills the cache
    python = str(next(bench.cache.glob("envs/*/venv/bin/python")))
    for length in LENGTHS:
        _write_tests(bench, length)
        pairs = [(_with_cpu(lambda: _harness(bench)), _with_cpu(lambda: _pytest(bench, python))) for _ in range(RUNS)]
        ours, theirs = ([median(times) for times in zip(*side, strict=True)] for side in zip(*pairs, strict=True))
        work = f"{FILES * TESTS_IN_A_FILE:,} passing tests, " + (f"sums of {length:,}" if length else "empty")
        measured = f"{ours[0]:.1f} s, {ours[1]:.1f} s of CPU; pytest {theirs[0]:.1f} s, {theirs[1]:.1f} s of CPU"
        ratio = f"{ours[0] / theirs[0]:.2f}x, {ours[1] / theirs[1]:.2f}x by CPU"
        yield Row(work, measured, ratio, f"{TARGET}x or less", ours[0] <= TARGET * theirs[0])


def _write_tests(bench: Bench, length: int) -> None:
    for number in range(FILES):
        (bench.folder / f"tests/test_{number}.py").write_text(SOURCE.format(tests=TESTS_IN_A_FILE, length=length))


def _harness(bench: Bench) -> float:
    bench.remove("results", "reports", "tests/__pycache__")
    seconds, document = bench.harness("matrix", "--suite=tests", "--build=toy", "--find-links=.", "--python=3.11")
    require_same("passes", sum(cell["outcome"] == "clean" for cell in document["cells"]), FILES * TESTS_IN_A_FILE)
    return seconds


def _pytest(bench: Bench, python: str) -> float:
    bench.remove("tests/__pycache__")
    seconds, output = bench.timed(python, "-m", "pytest", "-q", "tests")
    require_same("passes", [str(FILES * TESTS_IN_A_FILE)], re.findall(r"(\d+) passed", output))
    return seconds


def _with_cpu(run: Callable[[], float]) -> tuple[float, float]:
    """The seconds that a command took, and those of CPU that it and all its children used."""
    before = cpu_seconds()
    seconds = run()
    return seconds, cpu_seconds() - before
