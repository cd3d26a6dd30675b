"""How far `reduce` gets and at what cost, beside a plain line-based delta debugger that has the same test."""

from __future__ import annotations

import json
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.bench import ROOT, Bench, Row, cpu_seconds, require_same
from harness.candidates.cells import candidate_of
from harness.candidates.original import study
from harness.cli import reduce as command
from harness.config.repro import is_repro
from harness.workflows.reduce import ReduceRequest, open_runs, original_of
from harness.workflows.session import Session

LARGE = Path(__file__).parent / "large"
OWN = [
    f"{LARGE}/pass_audit.py,iree,3.7.0,3.6.0,3.13",
    f"{LARGE}/sessions_etl.py,numpy,2.0.0,2.0.1,3.12",
    f"{LARGE}/bit_fields.mlir,iree,3.10.0,3.11.0,3.13",
    f"{LARGE}/token_mixer.mlir,iree,20240410.859,20240621.931,3.11",
    f"{LARGE}/sequence.mlir,iree,3.10.0,3.11.0,3.11",
]
TARGETS = {".py": (15, 150, 60), ".mlir": (16, 40, 60)}  # lines, runs, and seconds of CPU
WITH_TORCH = f"{ROOT}/repros/conv2d.py,iree,3.6.0,3.7.0,3.13"
RIVAL_RUNS, CONFINE_ROUNDS, FORK_ROUNDS = 150, 3, 3
# No option switches confinement off, so the harness is told that this machine lacks it.
UNCONFINED = "from harness.probe import confining; confining.why_not = lambda: 'benchmark'; import harness.__main__"


@dataclass(frozen=True)
class Input:
    """A file to reduce, and the two builds to reduce it on."""

    file: Path
    package: str
    bad: str
    good: str
    python: str

    @property
    def words(self) -> list[str]:
        ends = [f"--bad={self.bad}", f"--good={self.good}"]
        return [str(self.file), f"--package={self.package}", *ends, f"--python={self.python}"]


def reduce(bench: Bench, inputs: Sequence[str] = ()) -> Iterator[Row]:
    """Each input is FILE,PACKAGE,BAD,GOOD,PYTHON. For a bare file, or a folder of them, `bisect` finds the rest."""
    for case in _cases(bench, inputs or OWN):
        original = _outcomes(bench, case, case.file)  # which also installs both builds, outside the timings
        before = cpu_seconds()
        result = _harness(bench, "reduce", *case.words)
        seconds = cpu_seconds() - before
        if (reduced := _outcomes(bench, case, bench.folder / result["file"])) != original:
            raise SystemExit(f"{case.file.name}: alone, the result gives {reduced}, and the original {original}")
        before = cpu_seconds()
        lines, runs = _rival(bench, case)
        ours = f"{result['lines']} lines, {result['runs']} runs, {seconds:.0f} s of CPU"
        measured = f"{ours}; by lines: {lines} lines, {runs} runs, {cpu_seconds() - before:.0f} s"
        target = TARGETS.get(case.file.suffix, TARGETS[".py"])
        met = all(
            figure <= most for figure, most in zip((result["lines"], result["runs"], seconds), target, strict=True)
        )
        work = f"reduce {case.file.name}, {result['original_lines']} lines"
        yield Row(work, measured, f"{lines / result['lines']:.1f}x", "{} lines, {} runs, {} s".format(*target), met)


def confine(bench: Bench, inputs: Sequence[str] = ()) -> Iterator[Row]:
    """What confinement adds to a reduction. The runs with and without it alternate."""
    for case in _cases(bench, inputs or OWN[:1]):
        _outcomes(bench, case, case.file)  # installs both builds and compiles their modules, outside the timings
        words = ["reduce", *case.words, "--fresh", "--json", f"--cache-dir={bench.cache}"]
        confined, free = [], []
        for _ in range(CONFINE_ROUNDS):
            confined.append(bench.timed(sys.executable, "-m", "harness", *words))
            free.append(bench.timed(sys.executable, "-c", UNCONFINED, *words))
        lines = [{json.loads(output)["lines"] for _, output in runs} for runs in (confined, free)]
        require_same(f"{case.file.name}, in lines", *lines)
        ours, theirs = (median(seconds for seconds, _ in runs) for runs in (confined, free))
        measured = f"{ours:.1f} s; unconfined {theirs:.1f} s"
        yield Row(f"reduce {case.file.name}, confined", measured, f"{ours / theirs:.2f}x", "1.1x", ours / theirs < 1.1)


def forks(bench: Bench, inputs: Sequence[str] = ()) -> Iterator[Row]:
    """A candidate as the reducer runs it, beside the same one in a fresh process. The candidate is the whole script."""
    for case in _cases(bench, inputs or [WITH_TORCH]):
        session, request = _request(bench, case)
        with open_runs(session) as runs:
            tester = study(runs, original_of(request))  # which installs, compiles the modules, and starts the forks
            candidate = candidate_of(request.bad)
            seconds: dict[bool, list[float]] = {True: [], False: []}
            for as_reduced in (True, False) * FORK_ROUNDS:
                started = time.perf_counter()
                holds = replace(tester, forks=tester.forks and as_reduced).holds(candidate)
                seconds[as_reduced].append((time.perf_counter() - started) / 2)  # it ran on both builds
                require_same(f"{case.file.name} holds", holds, True)
        ours, whole = median(seconds[True]), median(seconds[False])
        measured = f"{ours:.2f} s; a whole run {whole:.2f} s"
        yield Row(f"A candidate of {case.file.name}", measured, f"{ours / whole:.2f}x", "0.33x", ours / whole <= 1 / 3)


def _cases(bench: Bench, inputs: Sequence[str]) -> Iterator[Input]:
    for text in inputs:
        name, *builds = text.split(",")
        path = Path(name).expanduser().resolve()
        if not path.exists() or len(builds) not in (0, 4):
            raise SystemExit(f"{text}: give a folder, a file, or FILE,PACKAGE,BAD,GOOD,PYTHON")
        for file in sorted(filter(is_repro, path.iterdir())) if path.is_dir() else [path]:
            yield Input(file, *builds) if builds else _found(bench, file)


def _found(bench: Bench, file: Path) -> Input:
    """The newest change among the default package's releases, on Python 3.13."""
    answer = _harness(bench, "bisect", f"--repro={file}", "--python=3.13", "--stacks=never")
    change = next(change for change in reversed(answer["changes"]) if change["good"])
    return Input(file, change["bad_package"], change["bad"], change["good"], "3.13")


def _harness(bench: Bench, *words: str) -> Any:
    return json.loads(bench.timed(sys.executable, "-m", "harness", *words, "--json", f"--cache-dir={bench.cache}")[1])


def _outcomes(bench: Bench, case: Input, file: Path) -> list[tuple[str, ...]]:
    builds = [f"--build={case.package}=={version}" for version in (case.bad, case.good)]
    cells = _harness(bench, "matrix", f"--repro={file}", *builds, f"--python={case.python}", "--stacks=never")["cells"]
    return sorted(
        (cell["version"], cell["outcome"], cell["phase"], cell["signal"], cell["exception"]) for cell in cells
    )


def _request(bench: Bench, case: Input) -> tuple[Session, ReduceRequest]:
    parser = ArgumentParser()
    command.configure(parser)
    places = [f"--cache-dir={bench.cache}", f"--results={bench.folder / 'results'}"]
    args = parser.parse_args([*case.words, *places])
    session, axis = command.prepare(args)
    return session, command.request_of(args, session, axis)


def _rival(bench: Bench, case: Input) -> tuple[int, int]:
    """The lines that it leaves, and its runs."""
    session, request = _request(bench, case)
    original = candidate_of(request.bad)
    with open_runs(session) as runs:
        tester = study(runs, original_of(request))

        def holds(lines: list[str]) -> bool:
            return tester.holds(original.with_text(original.entry, "".join(lines)))

        left = ddmin(original.files[original.entry].splitlines(keepends=True), holds, lambda: runs.count >= RIVAL_RUNS)
        return len(left), runs.count


def ddmin(lines: list[str], holds: Callable[[list[str]], bool], is_spent: Callable[[], bool]) -> list[str]:
    """Deletes ever smaller runs of lines, from the end, and single ones until none can go."""
    size = max(1, len(lines) // 2)
    while not is_spent():
        before, end = len(lines), len(lines)
        while end > 0 and not is_spent():
            start = max(0, end - size)
            if holds(lines[:start] + lines[end:]):
                lines = lines[:start] + lines[end:]
            end = start
        if size == 1 and len(lines) == before:
            break
        size = max(1, size // 2)
    return lines
