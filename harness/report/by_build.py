"""The conclusions turned around: which bugs each build has, and the one build that has the fewest. Pure.

The page's view by build and `affected` both take their advice from `Lineage.best`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

from harness.model.builds import PYTHON, Build, minor_of, python_order
from harness.model.records import Record
from harness.report.advice import Advice, other_pins
from harness.report.conclusions import Finding
from harness.report.overview import Overview
from harness.report.standings import Standing, python_ranges

ANY_PYTHON = ""


@dataclass(frozen=True)
class Status:
    """Of one bug in one build. It was measured if there is a `record`, and is otherwise inferred."""

    state: Literal["bad", "clean", "unknown"]
    record: Record | None = None


UNKNOWN = Status("unknown")


@dataclass(frozen=True)
class Best:
    """The bugs that `remain` in the advised build, and those that are `unknown` there, by title."""

    advice: Advice
    remain: list[str]
    unknown: list[str]


class Lineage:
    """The builds of one setting, oldest first, against each bug that has shown in any of them."""

    def __init__(self, setting: str, findings: dict[str, Finding], is_bug: Callable[[Record], bool]) -> None:
        self.setting = setting
        self.findings = {title: finding for title, finding in findings.items() if finding.affected}
        self._is_bug = is_bug
        self.runs: dict[Build, list[Record]] = {}
        for standing in (standing for finding in findings.values() for standing in finding.standings):
            self.runs.setdefault(standing.build, []).extend(standing.records)
        self.builds = sorted(self.runs, key=lambda build: build.order)
        pythons = {minor_of(r.on_python) for runs in self.runs.values() for r in runs if r.has_verdict}
        self.pythons = sorted(pythons - {ANY_PYTHON}, key=python_order)
        self._tables: dict[str, dict[str, dict[Build, Status]]] = {}

    @cached_property
    def newest(self) -> Build | None:
        """Of the builds that were run."""
        return next((b for b in reversed(self.builds) if any(record.has_verdict for record in self.runs[b])), None)

    @cached_property
    def varies_python_alone(self) -> bool:
        """Whether it is the interpreter's releases under a package that stays the same, as a bisection leaves them."""
        return any(record.package == PYTHON.name and record.extras for runs in self.runs.values() for record in runs)

    def bugs(self, build: Build, python: str = ANY_PYTHON) -> dict[str, Status]:
        """By title. `python` is a minor version. On any Python, a build has a bug that shows on one of them."""
        if python not in self._tables:
            self._tables[python] = {
                title: _statuses(finding.standings, python, self._is_bug) for title, finding in self.findings.items()
            }
        return {title: column.get(build, UNKNOWN) for title, column in self._tables[python].items()}

    def titles(self, build: Build, state: str, python: str = ANY_PYTHON) -> list[str]:
        return [title for title, status in self.bugs(build, python).items() if status.state == state]

    def best(self, python: str = ANY_PYTHON) -> Best | None:
        """Of the builds that ran clean on this Python and are not yanked, the one known to be free of the most bugs.

        A bug that is unknown there counts against it, so that no build wins by having been measured less. A release
        comes before a prerelease, and of equals the newest wins.
        """
        clean = {
            build: [r for r in runs if r.outcome == "clean" and _is_on(r, python) and not self._is_bug(r)]
            for build, runs in self.runs.items()
            if not build.yanked
        }
        build = max(
            (build for build, runs in clean.items() if runs),
            key=lambda build: (not build.prerelease, len(self.titles(build, "clean", python)), build.order),
            default=None,
        )
        if build is None:
            return None
        runs = clean[build]
        essential = any(s.disputed and s.build == build for f in self.findings.values() for s in f.standings)
        repros = tuple(sorted({record.repro for record in runs}))
        pythons = python_ranges(record.python for record in runs)
        advice = Advice(build, pythons, repros, other_pins(runs), essential, runs[0].channel)
        return Best(advice, self.titles(build, "bad", python), self.titles(build, "unknown", python))


def lineages(overview: Overview) -> dict[str, Lineage]:
    """By setting, those with the most bugs first. A search between two lock files has no builds, and is left out."""
    findings: dict[str, dict[str, Finding]] = {}
    for topic in overview.by_bug:
        for setting, finding in topic.findings.items():
            if any(standing.build.package for standing in finding.standings):
                findings.setdefault(setting, {})[topic.title] = finding
    found = [Lineage(setting, own, overview.is_bug) for setting, own in sorted(findings.items())]
    return {lineage.setting: lineage for lineage in sorted(found, key=lambda lineage: -len(lineage.findings))}


def _is_on(record: Record, python: str) -> bool:
    return python == ANY_PYTHON or minor_of(record.python) == python


def _measured(standing: Standing, python: str, is_bug: Callable[[Record], bool]) -> Status | None:
    runs = [record for record in standing.records if _is_on(record, python)]
    if failures := [record for record in runs if is_bug(record)]:
        return Status("bad", max(failures, key=lambda record: (bool(record.python_stack), bool(record.stack))))
    passes = [record for record in standing.passes if _is_on(record, python)]
    # A repro that shows the bug in this very build on another Python, and always, says that this one is spared.
    sure = {record.repro for record in standing.records if is_bug(record) and not record.flaky}
    passes += [record for record in runs if record.outcome == "clean" and record.repro in sure]
    if passes:
        return Status("clean", passes[0])
    return Status("unknown", failure) if (failure := next((r for r in runs if r.failed), None)) else None


def _statuses(standings: Sequence[Standing], python: str, is_bug: Callable[[Record], bool]) -> dict[Build, Status]:
    """What was measured on this Python stands. The rest is as on the others, unless the bug is seen to pick Pythons."""
    measured = [_measured(standing, python, is_bug) if standing.records else None for standing in standings]
    statuses = {}
    for state, group in groupby(range(len(standings)), key=lambda n: standings[n].state):
        stretch = list(group)
        known = {n: found.state for n in stretch if (found := measured[n]) and found.state != "unknown"}
        inferred = UNKNOWN
        if state == "clean" and not _says_nothing(standings, measured, stretch):
            inferred = Status("clean")
        for n in stretch:
            if state == "bad":
                inferred = _within_window(known, n)
            statuses[standings[n].build] = measured[n] or inferred
    return statuses


def _within_window(known: dict[int, Literal["bad", "clean"]], position: int) -> Status:
    """`known` is what this Python showed in a window. It takes a clean run on both sides to spare a build."""
    before = [state for n, state in known.items() if n < position][-1:]
    after = [state for n, state in known.items() if n > position][:1]
    if "clean" not in before + after:
        return Status("bad")
    return Status("clean") if before == after else UNKNOWN


def _says_nothing(standings: Sequence[Standing], measured: Sequence[Status | None], stretch: list[int]) -> bool:
    """Whether a clean stretch passed only on Pythons on which the bad build next to it passes too."""
    passed = {record.on_python for n in stretch for record in standings[n].passes}
    sides = (range(stretch[0] - 1, -1, -1), range(stretch[-1] + 1, len(standings)))
    for side in sides:
        nearest = next((n for n in side if standings[n].measured), None)
        if nearest is not None and (status := measured[nearest]) and status.state == "bad":
            spared = {record.on_python for record in standings[nearest].passes}
            if status.record and passed <= spared - {status.record.on_python}:
                return True
    return False
