"""The findings turned around: which bugs each build has on each Python."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

from harness.analysis.findings import Finding
from harness.analysis.groups import by_evidence
from harness.analysis.overview import Overview
from harness.analysis.standings import Standing
from harness.model.builds import Build
from harness.model.records import Record
from harness.model.versions import minor_of, python_order

ANY_PYTHON = ""


Basis = Literal[
    "measured", "inferred", "fails otherwise", "too few runs", "ran only where the bug does not show", "not run"
]


@dataclass(frozen=True)
class BugStatus:
    """Whether one build has one bug on one Python, and how that is known. `record` is the run that `basis` is about."""

    state: Literal["bad", "clean", "unknown"]
    basis: Basis = "inferred"
    record: Record | None = None


UNKNOWN = BugStatus("unknown", "not run")


@dataclass(frozen=True)
class BuildBugs:
    """The titles of the bugs that a build has, of those that it is free of, and of those with no answer."""

    has: frozenset[str] = frozenset()
    free_of: frozenset[str] = frozenset()
    unknown: frozenset[str] = frozenset()

    def beside(self, other: BuildBugs) -> BuildBugs:
        """Those of two builds in one environment."""
        has = self.has | other.has
        unknown = (self.unknown | other.unknown) - has
        return BuildBugs(has, (self.free_of | other.free_of) - has - unknown, unknown)

    def after(self, found: frozenset[str], passed: frozenset[str]) -> BuildBugs:
        """What a run has just shown outweighs what was stored. A pass counts only for a bug that was in question."""
        cleared = passed & (self.has | self.unknown)
        return BuildBugs((self.has - passed) | found, (self.free_of | cleared) - found, self.unknown - passed - found)

    def is_no_worse_than(self, other: BuildBugs) -> bool:
        """The second condition keeps a build from looking better for having been measured less."""
        return len(self.has) <= len(other.has) and len(self.free_of) >= len(other.free_of)


class BuildTable:
    """The builds of one setting, oldest first, against each bug that has shown in any of them.

    Wherever it takes a `python`, that is a minor version. On any Python, a build has a bug that shows on one of them.
    """

    def __init__(self, setting: str, findings: dict[str, Finding]) -> None:
        self.setting = setting
        self.findings = {title: finding for title, finding in findings.items() if finding.affected}
        self.runs: dict[Build, list[Record]] = {}
        self._summaries: dict[tuple[Build, str], BuildBugs] = {}
        self._clean_runs: dict[Build, list[Record]] = {}
        for finding in findings.values():
            for standing in finding.standings:
                self.runs.setdefault(standing.build, []).extend(standing.records)
                self._clean_runs.setdefault(standing.build, []).extend(standing.clean_runs)
        self.builds = sorted(self.runs, key=lambda build: build.order)
        self._records = [record for runs in self.runs.values() for record in runs]
        pythons = {minor_of(record.on_python) for record in self._records if record.has_verdict}
        self.pythons = sorted(pythons - {ANY_PYTHON}, key=python_order)
        self._columns: dict[str, dict[str, dict[Build, BugStatus]]] = {}

    @cached_property
    def newest(self) -> Build | None:
        """Of the builds that were run."""
        for build in reversed(self.builds):
            if any(record.has_verdict for record in self.runs[build]):
                return build
        return None

    @cached_property
    def untried_releases(self) -> int:
        """How many releases came after the newest build that was run, and were not tried."""
        if not self.newest:
            return 0
        later = [build for build in self.builds if build.order > self.newest.order]
        return len([build for build in later if not build.yanked and not self.runs[build]])

    @cached_property
    def varies_python_alone(self) -> bool:
        """Whether it is the interpreter's releases under a package that stays the same, as a bisection leaves them."""
        return any(record.is_python and record.variant.extras for record in self._records)

    def bugs(self, build: Build, python: str = ANY_PYTHON) -> dict[str, BugStatus]:
        """By title."""
        if python not in self._columns:
            self._columns[python] = {title: _column(each.standings, python) for title, each in self.findings.items()}
        return {title: column.get(build, UNKNOWN) for title, column in self._columns[python].items()}

    def titles(self, build: Build, state: str, python: str = ANY_PYTHON) -> list[str]:
        return [title for title, status in self.bugs(build, python).items() if status.state == state]

    def summary(self, build: Build, python: str = ANY_PYTHON) -> BuildBugs:
        if (build, python) not in self._summaries:
            by_state = (frozenset(self.titles(build, state, python)) for state in ("bad", "clean", "unknown"))
            self._summaries[build, python] = BuildBugs(*by_state)
        return self._summaries[build, python]

    def clean_runs(self, build: Build, python: str = ANY_PYTHON) -> list[Record]:
        """Of any repro."""
        return _on(python, self._clean_runs.get(build, ()))

    @cached_property
    def disputed(self) -> set[Build]:
        """The builds in which the packages beside them have been seen to decide a bug."""
        return {each.build for finding in self.findings.values() for each in finding.standings if each.disputed}


def build_tables(overview: Overview) -> dict[str, BuildTable]:
    """By setting, those with the most bugs first. A search between two lock files has no builds, and is left out."""
    findings: dict[str, dict[str, Finding]] = {}
    for topic in overview.by_bug:
        for setting, finding in topic.findings.items():
            if any(standing.build.package for standing in finding.standings):
                findings.setdefault(setting, {})[topic.title] = finding
    tables = [BuildTable(setting, findings[setting]) for setting in sorted(findings)]
    tables.sort(key=lambda table: len(table.findings), reverse=True)
    return {table.setting: table for table in tables}


def _on(python: str, records: Sequence[Record]) -> list[Record]:
    return [record for record in records if python == ANY_PYTHON or minor_of(record.python) == python]


def _column(standings: Sequence[Standing], python: str) -> dict[Build, BugStatus]:
    """What was measured on this Python stands. The rest is as on the others, unless the bug is seen to pick Pythons."""
    if python == ANY_PYTHON:
        return {standing.build: _on_any_python(standing) for standing in standings}
    measured = [_measured(standing, python) for standing in standings]
    column = {}
    for state, group in groupby(range(len(standings)), key=lambda position: standings[position].state):
        stretch = list(group)
        if state == "bad":
            inferred = _within_window([measured[position] for position in stretch])
        elif state == "clean" and not _says_nothing(standings, measured, stretch):
            inferred = [BugStatus("clean")] * len(stretch)
        else:
            inferred = [UNKNOWN] * len(stretch)
        for position, status in zip(stretch, inferred, strict=True):
            column[standings[position].build] = measured[position] or status
    return column


def _on_any_python(standing: Standing) -> BugStatus:
    """Its state is the standing's own, so that every view lists the same bugs for a build."""
    if standing.bugs:
        return BugStatus("bad", "measured", max(standing.bugs, key=by_evidence))
    if standing.passes:
        return BugStatus("clean", "measured", standing.passes[0])
    if standing.failures:
        return BugStatus("unknown", "fails otherwise", standing.failures[0])
    state = standing.state if standing.state in ("bad", "clean") else "unknown"
    if standing.clean_runs:
        basis: Basis = "too few runs" if standing.lucky else "ran only where the bug does not show"
        return BugStatus(state, basis, standing.clean_runs[0])
    return BugStatus(state) if standing.inferred else UNKNOWN


def _measured(standing: Standing, python: str) -> BugStatus | None:
    """What the runs on this very Python say, if there are any."""
    if not standing.records:
        return None
    if bugs := _on(python, standing.bugs):
        return BugStatus("bad", "measured", max(bugs, key=by_evidence))
    # A repro that passes right beside another that shows the bug cannot see it in this build.
    showing = {record.on_python for record in standing.bugs}
    blind = {record.repro for record in standing.clean_runs if record.on_python in showing}
    blind -= {record.repro for record in standing.bugs}
    if passes := _on(
        python, [record for record in (*standing.passes, *standing.sure_runs) if record.repro not in blind]
    ):
        return BugStatus("clean", "measured", passes[0])
    if failures := _on(python, standing.failures):
        return BugStatus("unknown", "fails otherwise", failures[0])
    if passes := _on(python, standing.clean_runs):
        basis: Basis = "ran only where the bug does not show" if passes[0].repro in blind else "too few runs"
        return BugStatus("unknown", basis, passes[0])
    return None


def _within_window(measured: Sequence[BugStatus | None]) -> list[BugStatus]:
    """What to infer for each build of a window, from one Python's runs. It takes a pass on both sides to spare one."""
    known = {position: status.state for position, status in enumerate(measured) if status and status.state != "unknown"}
    inferred = []
    for position in range(len(measured)):
        before = next((known[other] for other in reversed(known) if other < position), None)
        after = next((known[other] for other in known if other > position), None)
        if before == "clean" and after == "clean":
            inferred.append(BugStatus("clean"))
        elif "clean" in (before, after):
            inferred.append(UNKNOWN)
        else:
            inferred.append(BugStatus("bad"))
    return inferred


def _says_nothing(standings: Sequence[Standing], measured: Sequence[BugStatus | None], stretch: list[int]) -> bool:
    """Whether a clean stretch passed only on Pythons on which the bad build next to it passes too."""
    passed = {record.on_python for position in stretch for record in standings[position].passes}
    earlier, later = reversed(range(stretch[0])), range(stretch[-1] + 1, len(standings))
    for outward in (earlier, later):
        nearest = next((position for position in outward if standings[position].measured), None)
        if nearest is None:
            continue
        status = measured[nearest]
        if status and status.state == "bad" and status.record:
            spared = {record.on_python for record in standings[nearest].passes} - {status.record.on_python}
            if passed <= spared:
                return True
    return False
