"""Whether a search for a slowdown is right on a busy machine."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.bench import Bench, Row
from harness.system.machine import cores

SEARCHES, BUILDS, FIRST_SLOW = 20, 8, 6
WORK = "for _ in range({}_000_000): pass\n"


@contextmanager
def busy_loops() -> Iterator[None]:
    spin = [sys.executable, "-c", "while True: pass"]
    loops = [subprocess.Popen(spin, start_new_session=True) for _ in range(2 * cores())]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def slowdown(bench: Bench) -> Iterator[Row]:
    planted = [(str(FIRST_SLOW - 1), str(FIRST_SLOW))]
    yield _searches(bench, "a 5x slowdown is found, beside busy loops", "slowed", 5, planted)
    yield _searches(bench, "no slowdown gives no culprit, likewise", "steady", 1, [])


def _searches(bench: Bench, work: str, package: str, factor: int, expected: list[tuple[str, str]]) -> Row:
    """The package's builds take `factor` times as long from FIRST_SLOW on."""
    for version in range(1, BUILDS + 1):
        bench.wheel(package, version, WORK.format(4 * factor if version >= FIRST_SLOW else 4))
    (bench.folder / "use.py").write_text(f"import {package}\n")
    words = [sys.executable, "-m", "harness", "bisect", "use.py", f"--package={package}", "--slower-than=3x"]
    words += ["--good=1", f"--bad={BUILDS}", "--no-index", "--find-links=.", f"--python={sys.executable}"]
    words += ["--json", f"--cache-dir={bench.cache}"]
    right = 0
    with busy_loops():
        for _ in range(SEARCHES):
            bench.remove("results")
            answer = json.loads(subprocess.run(words, cwd=bench.folder, env=bench.env, capture_output=True).stdout)
            if [(change["good"], change["bad"]) for change in answer["changes"]] == expected:
                right += 1
    return Row(work, f"{right} of {SEARCHES} searches", "", f"{SEARCHES} of {SEARCHES}", right == SEARCHES)
