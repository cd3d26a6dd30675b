"""The Python reducer's own work on long scripts of several shapes. Candidates run in this process, untimed."""

from __future__ import annotations

import gc
import os
import runpy
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from benchmarks.bench import Bench, Row
from harness.reduce.candidate import Candidate
from harness.reduce.plan import Tools, reduce_all
from harness.reduce.problem import Problem
from harness.reduce.python import values

SMALL, LARGE, TARGET = 500, 5000, 12
PLACES = (0.3, 0.8)  # of the bug, as a share of the script's length
MOST_LINES_LEFT = 10

# Each gives about so many lines, of which the one at `place` crashes, with an argument that others have computed.
Shape = Callable[[int, float], list[str]]


def chain_of_variables(lines: int, place: float) -> list[str]:
    bug = int(lines * place)
    steps = [f"v{n + 1} = lib.{'crash' if n == bug else 'call'}(v{n} + {n})" for n in range(lines)]
    return ["v0 = lib.call(1)", *steps, f"print(v{lines})"]


def chain_of_functions(lines: int, place: float) -> list[str]:
    last, bug = lines // 2, int(lines // 2 * place)
    steps = [f"def f{n + 1}(x):\n    return lib.{'crash' if n == bug else 'call'}(f{n}(x) + {n})" for n in range(last)]
    return ["def f0(x):\n    return lib.call(x)", *steps, f"print(f{last}(1))"]


def one_long_function(lines: int, place: float) -> list[str]:
    return ["def main():", *(f"    {line}" for line in chain_of_variables(lines, place)), "main()"]


def many_functions(lines: int, place: float) -> list[str]:
    number, bug = lines // 5, int(lines // 5 * place)
    body = "def f{0}(x):\n    y = lib.call(x) * {0}\n    z = lib.{1}(y + 1)\n    return z - y"
    functions = [body.format(n, "crash" if n == bug else "call") for n in range(number)]
    return [*functions, "def main():", *(f"    print(f{n}({n}))" for n in range(number)), "main()"]


def many_long_functions(lines: int, place: float) -> list[str]:
    number, bug = lines // 15, int(lines // 15 * place)
    functions = []
    for n in range(number):
        steps = [f"    x = lib.{'crash' if (n, step) == (bug, 6) else 'call'}(x + {step})" for step in range(12)]
        functions += [f"def f{n}(x):", *steps, "    return x"]
    return [*functions, *(f"print(f{n}({n}))" for n in range(number))]


def many_classes(lines: int, place: float) -> list[str]:
    number, bug = lines // 8, int(lines // 8 * place)
    body = (
        "class C{0}:\n    def __init__(self, size):\n        self.size = lib.call(size)\n"
        "    def run(self, x):\n        y = self.size + x\n        return lib.{1}(y)"
    )
    classes = [body.format(n, "crash" if n == bug else "call") for n in range(number)]
    return [*classes, *(f"o{n} = C{n}({n})\nprint(o{n}.run(2))" for n in range(number))]


SHAPES = [chain_of_variables, chain_of_functions, one_long_function, many_functions, many_long_functions, many_classes]


class Crash(BaseException):
    """What `lib.crash` does on the bad build."""


@dataclass
class Builds:
    """Runs candidates on a bad and a good `lib`, and keeps count of the `seconds` that this takes."""

    runs: int = 0
    seconds: float = 0.0

    def shows_bug(self, candidate: Candidate) -> bool:
        return self._run(candidate, is_bad=True) == "crash"

    def passes(self, candidate: Candidate) -> bool:
        return self._run(candidate, is_bad=False) == "clean"

    def watch(self, candidate: Candidate) -> str:
        with tempfile.NamedTemporaryFile("r") as notes, patch.dict(os.environ, REPRO_MATRIX_TRACE=notes.name):
            tracer = runpy.run_path(str(Path(values.__file__).with_name("tracer.py")))
            with patch.dict(sys.modules, {values.TRACER: SimpleNamespace(**tracer)}):
                self._run(candidate, is_bad=True)
            os.close(tracer["_notes"])
            return notes.read()

    def _run(self, candidate: Candidate, *, is_bad: bool) -> str:
        def crash(value: int) -> int:
            if is_bad and isinstance(value, int):
                raise Crash
            return value % 1000

        lib = SimpleNamespace(call=lambda value: value % 1000, crash=crash)
        with self._timed(), patch.dict(sys.modules, lib=lib):
            try:
                exec(candidate.files[candidate.entry], {"__name__": "__main__", "print": str})
            except Crash:
                return "crash"
            except Exception:
                return "error"
            return "clean"

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started, limit = time.process_time(), sys.getrecursionlimit()
        sys.setrecursionlimit(10 * LARGE)
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)
            self.runs += 1
            self.seconds += time.process_time() - started


def own_work(shape: Shape, lines: int, place: float) -> tuple[float, int]:
    """The seconds of CPU that one reduction takes beside its runs, and the number of those."""
    builds, text = Builds(), "\n".join(["import lib", *shape(lines, place), ""])
    problem = Problem(Candidate("script.py", {"script.py": text}), builds)
    gc.collect()
    started = time.process_time()
    reduce_all(problem, Tools("python", watch=builds.watch))
    seconds = time.process_time() - started - builds.seconds
    if problem.best.lines > MOST_LINES_LEFT:
        raise SystemExit(f"{shape.__name__}: {problem.best.lines} of {lines} lines are left")
    return seconds, builds.runs


def scripts(_: Bench) -> Iterator[Row]:
    for shape in SHAPES:
        small, large = ([own_work(shape, lines, place) for place in PLACES] for lines in (SMALL, LARGE))
        (few, few_runs), (many, many_runs) = (map(sum, zip(*each, strict=True)) for each in (small, large))
        work = f"The reducer's own work on {LARGE:,} lines: {shape.__name__.replace('_', ' ')}"
        measured = f"{many:.1f} s for {many_runs} runs; {SMALL} lines {few:.2f} s for {few_runs} runs"
        yield Row(work, measured, f"{many / few:.1f}x", f"{TARGET}x", many / few <= TARGET)
