"""The version to pin. It is always an environment that was run, and never a yanked build or a build tree.

`choose` is the one place where a build becomes advice. moves.py decides which builds are worth advising.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from harness.analysis.groups import pythons_of
from harness.analysis.standings import Case, Standing, case_of
from harness.model.bisections import Change
from harness.model.builds import Build
from harness.model.records import Record
from harness.model.versions import minor_of, python_order


@dataclass(frozen=True)
class WayOut:
    """A build that might be advised, and the clean runs that speak for it."""

    build: Build
    runs: Sequence[Record]
    # In how many of the cases in question it has passed.
    clears: int = 0
    # Whether the packages beside the build have been seen to decide the bug.
    others_matter: bool = False

    @property
    def can_be_advised(self) -> bool:
        return bool(self.runs) and self.build.is_release and not self.build.yanked


@dataclass(frozen=True)
class Advice:
    """A build to pin, with the runs that were clean on it, and their Pythons in words.

    `others` pin the rest of that environment. They are `essential` if the build has failed with other ones.
    """

    build: Build
    runs: Sequence[Record]
    pythons: str
    others: tuple[str, ...]
    essential: bool

    @property
    def repros(self) -> list[str]:
        return sorted({record.repro for record in self.runs})

    @property
    def requirement(self) -> str:
        """In conda's own notation for a build of its channel, where an index may have a stranger's of that name."""
        channel = self.runs[0].publication.channel
        return f"{channel}::{self.build.requirement}" if channel else self.build.requirement

    @property
    def requirements(self) -> list[str]:
        return [self.requirement, *self.others]


def choose(ways: Iterable[WayOut], *, by_patch: bool = False) -> Advice | None:
    """The first of these that can be advised."""
    for way in ways:
        if way.can_be_advised:
            pythons = pythons_of(way.runs, by_patch=by_patch)
            return Advice(way.build, way.runs, pythons, _other_pins(way.runs), way.others_matter)
    return None


def nearest_first(ways: Iterable[WayOut], mine: Build) -> list[WayOut]:
    """The later builds from the next one on, and then the earlier ones from the last one back."""
    others = sorted((way for way in ways if way.build != mine), key=lambda way: way.build.order)
    later = [way for way in others if way.build.order > mine.order]
    earlier = [way for way in others if way.build.order <= mine.order]
    return later + earlier[::-1]


def ways_out_of(standings: Sequence[Standing], cases: Collection[Case]) -> list[WayOut]:
    """The builds that passed in one of the cases that show a bug, and failed in no cell."""
    others_matter = any(standing.disputed for standing in standings)
    ways = []
    for standing in standings:
        cleared = {case for case in map(case_of, standing.passes) if case in cases}
        if standing.is_measured_clean and cleared and not standing.failures:
            runs = _runs_to_cite(standing.passes, sorted({case.repro for case in cleared}))
            ways.append(WayOut(standing.build, runs, len(cleared), others_matter))
    return ways


def _runs_to_cite(passes: Sequence[Record], repros: list[str]) -> list[Record]:
    """Advice names some repros and some Pythons, so each of those repros must have passed on each of those Pythons."""
    passed = set(map(case_of, passes))
    pythons = {case.python for case in passed if all(Case(repro, case.python) in passed for repro in repros)}
    if not pythons:
        return [record for record in passes if record.repro == repros[0]]
    return [record for record in passes if record.repro in repros and record.on_python in pythons]


def advice_after(changes: Sequence[Change], records: Sequence[Record], python: str) -> Advice | None:
    """From a bisection's changes and runs: the fix, or else the last good build. It has one run."""
    on_this_python = [record for record in records if record.is_python or record.python == python]
    on_this_python.sort(key=lambda record: record.environment.held)
    fixes_first = sorted(changes, key=lambda change: change.direction != "fixed")
    edges = [Build(change.good_package or "", change.good) for change in fixes_first if change.good]
    return choose(_way_out_at(edge, on_this_python) for edge in edges)


def _way_out_at(edge: Build, records: Sequence[Record]) -> WayOut:
    """A good edge may still fail in another way. It takes an environment in which every run was clean."""
    runs = [r for r in records if r.build == edge or r.environment.installed.get(edge.package) == edge.version]
    published = next((run.build for run in runs if run.build == edge), edge)
    build = replace(published, yanked=any(run.publication.yanked for run in runs))
    for run in runs:
        same_environment = [other for other in runs if other.environment.installed == run.environment.installed]
        if all(other.outcome == "clean" and not other.flaky for other in same_environment):
            # Between two environments a run has no build of its own, so it is cited as one of the guilty package.
            return WayOut(build, [replace(run, package=edge.package, version=edge.version)])
    return WayOut(build, [])


def _other_pins(runs: Sequence[Record]) -> tuple[str, ...]:
    """What was installed beside the build, in the smallest of these environments on each Python."""
    smallest: dict[str, Record] = {}
    for record in sorted(runs, key=lambda record: len(record.environment.installed), reverse=True):
        smallest[minor_of(record.python).removesuffix("t")] = record

    pythons_by_pin: dict[str, list[str]] = {}
    for python in sorted(smallest, key=python_order):
        record = smallest[python]
        if record.publication.channel:
            continue  # conda chooses the rest itself
        for name, version in record.environment.installed.items():
            if name != record.package:
                pythons_by_pin.setdefault(f"{name}=={version}", []).append(python)

    pins = []
    for pin, pythons in sorted(pythons_by_pin.items()):
        marker = " or ".join(f'python_version == "{python}"' for python in pythons)
        pins.append(pin if len(pythons) == len(smallest) else f"{pin}; {marker}")
    return tuple(pins)
