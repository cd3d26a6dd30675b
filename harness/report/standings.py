"""Where each build of a history stands with one bug. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal

from harness.model.builds import Build, minor_of, python_order
from harness.model.records import Record
from harness.search.criteria.criterion import is_polite_about

State = Literal["bad", "clean", "other", "unknown"]
Place = tuple[str, str]
LUCK = 0.05  # a build counts as clean only if a bad one would have passed as often with less chance than this


@dataclass(frozen=True)
class Standing:
    """One build. `other` is a failure that is not the bug. An `inferred` state is that of both neighbours.

    `passes` are the records that speak for a clean one, and `lucky` ones passed too seldom to. A `disputed` build
    behaved otherwise with a neighbour's other packages.
    """

    build: Build
    state: State
    records: tuple[Record, ...] = ()
    inferred: bool = False
    passes: tuple[Record, ...] = ()
    lucky: bool = False
    disputed: bool = False

    @property
    def measured(self) -> bool:
        return self.state != "unknown" and not self.inferred


def place_of(record: Record) -> Place:
    return record.repro, record.on_python


def python_ranges(pythons: Iterable[str], *, by_patch: bool = False) -> str:
    """`3.9-3.11 and 3.13`. A range never spans a Python that is not in it."""
    runs: list[list[str]] = []
    for python in sorted(set(pythons if by_patch else map(minor_of, pythons)), key=python_order):
        major, _, minor = python.partition(".")
        if runs and minor.isdigit() and runs[-1][-1] == f"{major}.{int(minor) - 1}":
            runs[-1].append(python)
        else:
            runs.append([python])
    return " and ".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def standings_of(
    records: Sequence[Record], history: Sequence[Build], is_bug: Callable[[Record], bool], held: Sequence[Record] = ()
) -> list[Standing]:
    """`held` are runs of these builds with a neighbour's other packages."""
    by_build: dict[Build, list[Record]] = defaultdict(list)
    for record in records:
        by_build[record.build].append(record)
    rates = _failure_rates(filter(is_bug, records))
    # The history comes first, since it knows of a yank that came after the measurement.
    builds = dict.fromkeys([*(b for b in history if not b.prerelease or b in by_build), *by_build])
    standings: list[Standing] = []
    bugs: dict[Place, Record] = {}  # the latest build's, so far
    for build in sorted(builds, key=lambda build: build.order):
        own = tuple(by_build.get(build, ()))
        bugs |= {place_of(record): record for record in own if is_bug(record)}
        # A run says something only where the same repro and the same patch release of Python have shown the bug.
        good = [r for r in own if r.outcome == "clean" and not is_bug(r) and (not rates or place_of(r) in rates)]
        good += [r for r in own if place_of(r) in bugs and is_polite_about(r, bugs[place_of(r)]) and not is_bug(r)]
        passes = tuple(r for r in good if (1 - rates.get(place_of(r), 1)) ** max(1, r.runs) < LUCK)
        state: State = "unknown"
        if any(map(is_bug, own)):
            state = "bad"
        elif passes:
            state = "clean"
        elif any(record.failed for record in own):
            state = "other"
        disputed = any(_disagree(other, own, is_bug) for other in held if other.build == build)
        standings.append(Standing(build, state, own, False, passes, bool(good) and state == "unknown", disputed))
    return _infer(standings)


def _failure_rates(bugs: Iterable[Record]) -> dict[Place, float]:
    """The lowest share of runs in which the bug showed, wherever it did."""
    rates: dict[Place, float] = {}
    for record in bugs:
        rate = 1 - record.counts.get("clean", 0) / max(1, record.runs) if record.failed else 1
        rates[place_of(record)] = min(rate, rates.get(place_of(record), 1))
    return rates


def _disagree(held: Record, own: Sequence[Record], is_bug: Callable[[Record], bool]) -> bool:
    usual = (record for record in own if place_of(record) == place_of(held) and record.has_verdict)
    return held.has_verdict and any(is_bug(record) != is_bug(held) and not record.flaky for record in usual)


def _infer(standings: list[Standing]) -> list[Standing]:
    known = [index for index, standing in enumerate(standings) if standing.measured]
    for before, after in pairwise(known):
        if standings[before].state == standings[after].state != "other":
            for index in range(before + 1, after):
                standings[index] = replace(standings[index], state=standings[before].state, inferred=True)
    return standings


def windows_of(standings: list[Standing]) -> list[range]:
    decisive = [n for n, standing in enumerate(standings) if standing.measured and standing.state != "other"]
    runs = (list(run) for state, run in groupby(decisive, key=lambda n: standings[n].state) if state == "bad")
    return [range(run[0], run[-1] + 1) for run in runs]
