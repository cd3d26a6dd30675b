"""How long `triage` takes to its first finding, to its whole answer, and to give that again."""

from __future__ import annotations

import json
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from benchmarks.bench import ROOT, Bench, Row, cpu_seconds, require_same
from benchmarks.reducing import LARGE
from harness.model.errors import suggest
from harness.model.versions import minor_of
from harness.system.machine import cores

BUGS = {
    "a crash": [str(LARGE / "bit_fields.mlir"), "--bad=3.10.0"],
    "an error": [str(LARGE / "sessions_etl.py"), "--package=numpy", "--bad=2.0.0", "--python=3.12"],
    "a wrong value": [str(LARGE / "sequence.mlir"), "--bad=3.10.0"],
    "a hang": [str(ROOT / "repros/odd_filters.mlir"), "--bad=3.9.0", "--timeout=30"],
}
QUICKLY = "--timeout=6"  # for the triage that only fetches the wheels
# The harness, saying on stderr when it starts any run, and in which environment.
TELLING = """
import os
from harness.probe import supervisor
watch = supervisor._Watch
def telling(child, spec, *rest):
    os.write(2, f"<run {spec.python}>\\n".encode())
    return watch(child, spec, *rest)
supervisor._Watch = telling
import harness.__main__
"""
FIRST_FINDING = re.compile(r"So far it matches no known bug|It looks like a known bug")
STEPS = {
    "first finding": FIRST_FINDING,
    "window": re.compile(r"^Trail$"),
    "workarounds": re.compile(r"^Reducing "),
    "reduction": re.compile(r"^(Reduced from|Still \d|Not reduced)"),
}


@dataclass(frozen=True)
class Watched:
    """One triage: each line of its stderr with the second at which it came, and its JSON."""

    lines: list[tuple[float, str]]
    seconds: float
    cpu: float
    output: str

    def runs(self, until: re.Pattern[str] | None = None) -> list[str]:
        """The environment of each run."""
        found: list[str] = []
        for _, line in self.lines:
            if until and until.search(line):
                break
            found += re.findall(r"<run (.*)>", line)
        return found

    def when(self, pattern: re.Pattern[str]) -> float:
        return next(seconds for seconds, line in self.lines if pattern.search(line))


def answers(bench: Bench, inputs: Sequence[str] = ()) -> Iterator[Row]:
    """Each input is one of the kinds in BUGS."""
    if unknown := [kind for kind in inputs if kind not in BUGS]:
        raise SystemExit(f"unknown kind '{unknown[0]}'.{suggest(unknown[0], BUGS)}")
    for kind in inputs or BUGS:
        words = BUGS[kind]
        _triage(bench, [*words, QUICKLY], stop_at=STEPS["window"])
        _forget(bench)
        whole = _triage(bench, words)
        found = json.loads(whole.output)
        yield _whole_row(bench, kind, whole, found)
        yield _first_row(kind, whole)
        yield _again_row(bench, kind, words, found)
        if kind == "a crash":
            yield _resumed_row(bench, kind, words, found)
        _forget(bench)


def _whole_row(bench: Bench, kind: str, whole: Watched, found: Any) -> Row:
    floor = (sum(_bare(bench, probe) for probe in _sides(found)) + found["reduced"]["run_seconds"]) / cores()
    ends = [*map(whole.when, STEPS.values()), whole.seconds]
    lengths = [end - start for start, end in zip([0, *ends], ends, strict=False)]
    steps = ", ".join(f"{name} {seconds:.1f}" for name, seconds in zip([*STEPS, "the rest"], lengths, strict=True))
    effort = f"{whole.cpu:.0f} s of CPU, {len(whole.runs())} runs in {len(set(whole.runs()))} environments"
    measured = f"{whole.seconds:.1f} s ({steps}); {effort}; floor {floor:.1f} s"
    return Row(f"triage of {kind}", measured, f"{whole.seconds / floor:.1f}x", "2x or less", whole.seconds <= 2 * floor)


def _first_row(kind: str, whole: Watched) -> Row:
    runs = whole.runs(until=FIRST_FINDING)
    measured = f"{whole.when(FIRST_FINDING):.1f} s; environments {len(set(runs))}, runs {len(runs)}"
    return Row(f"first finding of {kind}", measured, "", "1 environment, 1 run", len(runs) == 1)


def _again_row(bench: Bench, kind: str, words: list[str], found: Any) -> Row:
    pairs = [(_triage(bench, words), _plain_report(bench)) for _ in range(3)]
    for again, _ in pairs:
        require_same(f"{kind}, asked again", _findings(json.loads(again.output)), _findings(found))
    seconds, report = median(again.seconds for again, _ in pairs), median(report for _, report in pairs)
    runs = max(len(again.runs()) for again, _ in pairs)
    measured, met = f"{seconds:.2f} s, {runs} runs; report {report:.2f} s", not runs and seconds <= 3 * report
    return Row(f"{kind}, asked again", measured, f"{seconds / report:.1f}x", "no run, 3x or less", met)


def _resumed_row(bench: Bench, kind: str, words: list[str], found: Any) -> Row:
    """It is interrupted as its reduction begins."""
    _forget(bench)
    place = STEPS["workarounds"]
    _triage(bench, words, stop_at=place)
    resumed, report = _triage(bench, words), _plain_report(bench)
    require_same(f"{kind}, resumed", _findings(json.loads(resumed.output)), _findings(found))
    seconds, runs = resumed.when(place), len(resumed.runs(until=place))
    measured = f"back in {seconds:.2f} s, {runs} runs; report {report:.2f} s"
    met = not runs and seconds <= 3 * report
    return Row(f"{kind}, resumed", measured, f"{seconds / report:.1f}x", "no run, 3x or less", met)


def _triage(bench: Bench, words: list[str], stop_at: re.Pattern[str] | None = None) -> Watched:
    command = [sys.executable, "-c", TELLING, "triage", *words, "--json", f"--cache-dir={bench.cache}"]
    lines, output = [], bench.folder / "triage.json"
    before, started = cpu_seconds(), time.perf_counter()
    with (
        output.open("w") as stdout,
        subprocess.Popen(command, cwd=bench.folder, env=bench.env, stdout=stdout, stderr=subprocess.PIPE) as process,
    ):
        assert process.stderr
        for line in map(bytes.decode, process.stderr):
            lines.append((time.perf_counter() - started, line.rstrip()))
            if stop_at and stop_at.search(line):
                process.send_signal(signal.SIGINT)
    if process.returncode and not stop_at:
        raise SystemExit(f"triage {words[0]} failed:\n" + "\n".join(line for _, line in lines[-30:]))
    return Watched(lines, time.perf_counter() - started, cpu_seconds() - before, output.read_text())


def _plain_report(bench: Bench) -> float:
    return bench.timed(sys.executable, "-m", "harness", "report")[0]


def _findings(found: Any) -> object:
    edges = [(change["good"], change["bad"]) for change in found["changes"]]
    return edges, found["known"], found["workarounds"], found["reduced"]["lines"]


def _forget(bench: Bench) -> None:
    """All but the wheels, their bytecode, and the locks."""
    bench.remove("results", "reports", "cache/envs", "cache/captures", "cache/reductions", "cache/locations")


def _sides(found: Any) -> list[Any]:
    """A record of each side of each edge."""
    versions = {change[side] for change in found["changes"] for side in ("good", "bad")}
    ran = (probe for probe in found["probes"] if probe["version"] in versions and not probe["held"])
    return list({probe["version"]: probe for probe in ran if probe["outcome"] != "inconclusive"}.values())


def _bare(bench: Bench, probe: Any) -> float:
    """The seconds that uv takes to install its packages from a warm cache, and those of its run."""
    pins = [f"{package}=={version}" for package, version in probe["installed"].items()]
    for _ in ("to fill uv's cache", "timed"):
        bench.remove("floor")
        create, _ = bench.timed("uv", "venv", "--python", bench.python(minor_of(probe["python"])), "floor")
        install, _ = bench.timed("uv", "pip", "install", "--python=./floor", "--no-deps", *pins)
    return create + install + float(probe["seconds"])
