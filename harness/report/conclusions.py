"""What a set of records says about one family's history. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal

from harness.model.builds import Build, minor_of, python_order
from harness.model.errors import abridge
from harness.model.records import FAILURES, Record
from harness.system.text import count

State = Literal["bad", "clean", "other", "unknown"]


@dataclass(frozen=True)
class Standing:
    """One build. `other` is a failure that is not the bug. An `inferred` state is that of both neighbours."""

    build: Build
    state: State
    records: tuple[Record, ...] = ()
    inferred: bool = False

    @property
    def measured(self) -> bool:
        return self.state != "unknown" and not self.inferred


@dataclass(frozen=True)
class Advice:
    """A build to pin, and the repros and Pythons that all ran clean on it."""

    build: Build
    pythons: str
    repros: tuple[str, ...]

    @property
    def requirement(self) -> str:
        return f"{self.build.package}=={self.build.version}"


@dataclass(frozen=True)
class Finding:
    family: str
    standings: list[Standing]
    sentences: list[str]
    advice: Advice | None

    @property
    def windows(self) -> int:
        """How many of the sentences, from the first, are about a window of bad builds."""
        return len(_windows(self.standings))

    @property
    def affected(self) -> bool:
        return self.bad_cells > 0

    @property
    def bad_cells(self) -> int:
        return sum(record.failed for s in self.standings if s.state == "bad" for record in s.records)


def python_ranges(pythons: Iterable[str]) -> str:
    """`3.9-3.11 and 3.13`. A range never spans a Python that is not in it."""
    runs: list[list[str]] = []
    for python in sorted(set(map(minor_of, pythons)), key=python_order):
        major, _, minor = python.partition(".")
        if runs and minor.isdigit() and runs[-1][-1] == f"{major}.{int(minor) - 1}":
            runs[-1].append(python)
        else:
            runs.append([python])
    return " and ".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def conclude(
    family: str, records: Sequence[Record], history: Sequence[Build], is_bug: Callable[[Record], bool]
) -> Finding:
    showing = {(record.repro, minor_of(record.python)) for record in records if is_bug(record)}
    standings = _infer(_standings(records, history, is_bug, showing))
    sentences = [_window(standings, window, is_bug) for window in _windows(standings)]
    clean = [standing for standing in standings if standing.measured and standing.state == "clean"]
    if clean and not sentences:
        pythons = python_ranges(r.python for standing in clean for r in standing.records if r.outcome == "clean")
        sentences.append(f"clean on {_versions(clean)}, with Python {pythons}")
    others = [standing for standing in standings if standing.state == "other"]
    if others:
        outcomes = sorted({record.outcome for standing in others for record in standing.records if record.failed})
        sentences.append(f"fails in another way ({', '.join(outcomes)}) on {_versions(others)}")
    if not sentences:
        sentences.append(f"unknown, because no cell reached a verdict: {records[-1].reason}")
    return Finding(family, standings, sentences, _advice(clean, showing))


def _standings(
    records: Sequence[Record], history: Sequence[Build], is_bug: Callable[[Record], bool], showing: set[tuple[str, str]]
) -> list[Standing]:
    by_build: dict[Build, list[Record]] = defaultdict(list)
    for record in records:
        by_build[record.build].append(record)
    # The history comes first, since it knows of a yank that came after the measurement.
    builds = dict.fromkeys([*(b for b in history if not b.prerelease or b in by_build), *by_build])
    standings = []
    for build in sorted(builds, key=lambda build: build.order):
        own = tuple(by_build.get(build, ()))
        # A clean run says something only where the same repro and Python have shown the bug.
        telling = [r for r in own if not showing or (r.repro, minor_of(r.python)) in showing]
        state: State = "unknown"
        if any(map(is_bug, own)):
            state = "bad"
        elif any(record.outcome == "clean" for record in telling):
            state = "clean"
        elif any(record.failed for record in own):
            state = "other"
        standings.append(Standing(build, state, own))
    return standings


def _infer(standings: list[Standing]) -> list[Standing]:
    known = [index for index, standing in enumerate(standings) if standing.measured]
    for before, after in pairwise(known):
        if standings[before].state == standings[after].state != "other":
            for index in range(before + 1, after):
                standings[index] = replace(standings[index], state=standings[before].state, inferred=True)
    return standings


def _windows(standings: list[Standing]) -> list[range]:
    decisive = [n for n, standing in enumerate(standings) if standing.measured and standing.state != "other"]
    runs = (list(run) for state, run in groupby(decisive, key=lambda n: standings[n].state) if state == "bad")
    return [range(run[0], run[-1] + 1) for run in runs]


def _window(standings: list[Standing], window: range, is_bug: Callable[[Record], bool]) -> str:
    inside = standings[window.start : window.stop]
    records = [record for standing in inside for record in standing.records]
    bad = list(filter(is_bug, records))
    where = f"from {_version(inside[0])} to {_version(inside[-1])}" if len(inside) > 1 else f"on {_version(inside[0])}"
    symptoms = [
        f"{outcome} on {pythons}"
        for outcome in FAILURES
        if (pythons := python_ranges(r.python for r in bad if r.outcome == outcome))
    ]
    remarks = []
    if gaps := [standing for standing in inside if not standing.measured]:
        remarks.append(f"{_versions(gaps)} not measured")
    if any(record.flaky for record in bad):
        remarks.append("flaky")
    if passing := python_ranges(record.python for record in records if record.outcome == "clean"):
        remarks.append(f"some cells clean on {passing}")
    sentence = f"bad {where}: {', '.join(symptoms)}" + (f" ({'; '.join(remarks)})" if remarks else "")
    before = _neighbour(inside[0], standings[: window.start][::-1], "clean on {}", "clean on {}")
    after = _neighbour(inside[-1], standings[window.stop :], "fixed in {}", "clean again on {}")
    if not after:
        later = next((standing for standing in standings[window.stop :] if standing.measured), None)
        after = f"{_version(later)} fails in another way" if later else "no later build measured clean"
    return "; ".join(filter(None, [sentence, before, after]))


def _neighbour(edge: Standing, outward: list[Standing], adjacent: str, distant: str) -> str | None:
    for gap, standing in enumerate(outward):
        if standing.measured and standing.state == "clean":
            passed = {minor_of(record.python) for record in standing.records if record.outcome == "clean"}
            everywhere = passed >= {minor_of(record.python) for record in edge.records if record.failed}
            caveats = [] if everywhere else [f"for {python_ranges(passed)}"]
            if gap:
                caveats.append(f"{count(gap, 'build')} between with no answer")
            phrase = (distant if gap else adjacent).format(_version(standing))
            return f"{phrase} ({'; '.join(caveats)})" if caveats else phrase
    return None


def _version(standing: Standing) -> str:
    return f"{standing.build.version} (yanked)" if standing.build.yanked else standing.build.version


def _versions(standings: list[Standing]) -> str:
    if len(standings) <= 3:
        return abridge([_version(standing) for standing in standings])
    return f"{len(standings)} builds between {_version(standings[0])} and {_version(standings[-1])}"


def _advice(clean: list[Standing], showing: set[tuple[str, str]]) -> Advice | None:
    """The build that ran clean in most of the cells that show the bug elsewhere; of those, the newest."""
    options = []
    for standing in clean:
        passed = {(record.repro, minor_of(record.python)) for record in standing.records if record.outcome == "clean"}
        if showing & passed and not standing.build.yanked and not any(record.failed for record in standing.records):
            options.append(
                (not standing.build.prerelease, len(showing & passed), standing.build.order, standing, passed)
            )
    if not options:
        return None
    *_, best, passed = max(options, key=lambda option: option[:3])
    repros = sorted({repro for repro, _ in showing & passed})
    pythons = [python for _, python in passed if all((repro, python) in passed for repro in repros)]
    if not pythons:
        repros, pythons = repros[:1], [python for repro, python in passed if repro == repros[0]]
    return Advice(best.build, python_ranges(pythons), tuple(repros))
