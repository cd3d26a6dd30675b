"""Where each build of a history stands with one bug."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from harness.analysis.groups import grouped
from harness.analysis.symptoms import Symptoms
from harness.model.builds import Build
from harness.model.records import Record

State = Literal["bad", "clean", "other", "unknown"]
LUCK = 0.05  # a build counts as clean only if a bad one would have passed as often with less chance than this


class Case(NamedTuple):
    """A repro on one patch release of Python. A bug may show in some cases and spare others."""

    repro: str
    python: str


def case_of(record: Record) -> Case:
    return Case(record.repro, record.on_python)


@dataclass(frozen=True)
class Standing:
    """Where one build stands with one bug. The state `other` is a failure that is not the bug."""

    build: Build
    state: State
    records: tuple[Record, ...] = ()
    # Those of the records that show the bug.
    bugs: tuple[Record, ...] = ()
    # Those that ran clean by the judge. They may be too few, or of a case that never fails.
    clean_runs: tuple[Record, ...] = ()
    # Those that show the bug to be absent. One may have ended with a diagnostic, in place of a crash.
    passes: tuple[Record, ...] = ()
    # The clean runs that were repeated enough to rule out luck, even if the bug spares their case.
    sure_runs: tuple[Record, ...] = ()
    # No run decides the state, which is that of the builds on both sides.
    inferred: bool = False
    # It passed, but too seldom to rule out a flaky bug.
    lucky: bool = False
    # It behaved otherwise with a neighbour's other packages.
    disputed: bool = False

    @property
    def measured(self) -> bool:
        return self.state != "unknown" and not self.inferred

    @property
    def is_measured_clean(self) -> bool:
        return self.state == "clean" and not self.inferred

    @property
    def is_decisive(self) -> bool:
        """Whether a run has shown it to have the bug, or to be free of it."""
        return self.measured and self.state != "other"

    @property
    def failures(self) -> list[Record]:
        """Whether or not they are the bug."""
        return [record for record in self.records if record.failed]

    @property
    def refuses(self) -> bool:
        """Of a build that fails in another way: whether the repro never reached its code."""
        return all(record.verdict.refusal for record in self.failures)

    @property
    def deciding(self) -> Sequence[Record]:
        """The runs that give it its state. A clean build may also have failed, for another reason."""
        if not self.measured:
            return ()
        return self.bugs or self.passes or self.failures


def standings_of(
    records: Sequence[Record], history: Sequence[Build], symptoms: Symptoms, held: Sequence[Record] = ()
) -> list[Standing]:
    """One for each build, oldest first. `held` are runs of these builds with a neighbour's other packages."""
    by_build = grouped(records, lambda record: record.build)
    held_by_build = grouped(held, lambda record: record.build)
    rates = _failure_rates(filter(symptoms.is_bug, records))
    # The history comes first, since it knows of a yank that came after the measurement.
    listed = [build for build in history if not build.prerelease or build in by_build]
    builds = sorted(dict.fromkeys([*listed, *by_build]), key=lambda build: build.order)

    bad_builds = {record.build for record in records if symptoms.is_bug(record)}
    beside_the_bug = {case_of(record) for record in records if record.build in bad_builds and symptoms.is_good(record)}
    # A pass counts unless its case is seen to pass on a bad build, and never to fail.
    always_spared = beside_the_bug - rates.keys()

    standings = []
    latest_bugs: dict[Case, Record] = {}
    lately_spared: set[Case] = set()
    for build in builds:
        own = tuple(by_build.get(build, ()))
        bugs = tuple(filter(symptoms.is_bug, own))
        latest_bugs.update({case_of(record): record for record in bugs})
        good = [record for record in own if symptoms.is_good(record, after=latest_bugs.get(case_of(record)))]
        counting = [record for record in good if case_of(record) not in always_spared]
        if not bugs and lately_spared.issuperset(map(case_of, counting)):
            counting = []  # the last bad build passed in all these too, so they do not show that the bug has gone
        counting.sort(key=lambda record: record.failed)
        passes = tuple(record for record in counting if _is_beyond_luck(record, rates))
        if bugs or passes:
            lately_spared = set(map(case_of, passes)) if bugs else set()
        state = _state(own, bugs, passes)
        clean_runs = tuple(record for record in good if not record.failed)
        standing = Standing(
            build,
            state,
            own,
            bugs,
            clean_runs,
            passes,
            sure_runs=tuple(record for record in clean_runs if _is_beyond_luck(record, rates)),
            lucky=state == "unknown" and bool(counting),
            disputed=any(_disagrees(other, own, symptoms) for other in held_by_build.get(build, ())),
        )
        standings.append(standing)
    return _with_inferred(standings)


def _state(records: Sequence[Record], bugs: Sequence[Record], passes: Sequence[Record]) -> State:
    if bugs:
        return "bad"
    if passes:
        return "clean"
    return "other" if any(record.failed for record in records) else "unknown"


def _failure_rates(bugs: Iterable[Record]) -> dict[Case, float]:
    """For each case that has shown the bug, the lowest share of a cell's runs in which it did."""
    rates: dict[Case, float] = {}
    for record in bugs:
        clean_share = record.measures.counts.get("clean", 0) / max(1, record.runs)
        rate = 1 - clean_share if record.failed else 1  # a bug that exits 0 is in runs that count as clean
        rates[case_of(record)] = min(rate, rates.get(case_of(record), 1))
    return rates


def _is_beyond_luck(passed: Record, rates: dict[Case, float]) -> bool:
    """In a case that has never shown the bug, it is taken to be as rare as in the rarest that has."""
    chance_of_one_pass = 1 - rates.get(case_of(passed), min(rates.values(), default=1))
    return chance_of_one_pass ** max(1, passed.runs) < LUCK


def _disagrees(held: Record, own: Sequence[Record], symptoms: Symptoms) -> bool:
    if not held.has_verdict:
        return False
    steady = [record for record in own if case_of(record) == case_of(held) and record.has_verdict and not record.flaky]
    return any(symptoms.is_bug(record) != symptoms.is_bug(held) for record in steady)


def _with_inferred(standings: list[Standing]) -> list[Standing]:
    """Builds between two bad ones are taken for bad, and those between two clean ones for clean."""
    measured = [position for position, standing in enumerate(standings) if standing.measured]
    for before, after in pairwise(measured):
        state = standings[before].state
        if state != "other" and state == standings[after].state:
            for position in range(before + 1, after):
                standings[position] = replace(standings[position], state=state, inferred=True)
    return standings


def windows_of(standings: Sequence[Standing]) -> list[range]:
    """The positions from a first bad build to a last, with no clean build between."""
    decisive = [position for position, standing in enumerate(standings) if standing.is_decisive]
    windows = []
    for state, group in groupby(decisive, key=lambda position: standings[position].state):
        if state == "bad":
            positions = list(group)
            windows.append(range(positions[0], positions[-1] + 1))
    return windows
