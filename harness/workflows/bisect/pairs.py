"""The two builds on either side of a change, with all that was learnt of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from harness.model.bisections import Change
from harness.model.builds import Build, Family
from harness.model.records import Record
from harness.model.repros import Cell
from harness.search.bisection import Search
from harness.search.criteria import Criterion
from harness.workflows.bisect.axes.axis import Axis

PairKey = tuple[str | None, str | None, str]


@dataclass(frozen=True)
class Release:
    build: Build
    cell: Cell


@dataclass(frozen=True)
class Pair:
    """`criterion` tells this bug in a further search, which must allow for its being `flaky`."""

    family: Family
    older: Release
    newer: Release
    fixed: bool
    failure: Record
    passing: Record
    criterion: Criterion
    flaky: bool

    @property
    def bad(self) -> Release:
        return self.older if self.fixed else self.newer

    @property
    def good(self) -> Release:
        return self.newer if self.fixed else self.older


def key_of(change: Change) -> PairKey:
    return change.bad_package, change.good, change.bad


def pairs_of(search: Search, axis: Axis) -> Iterator[tuple[PairKey, Pair]]:
    trail = search.trail
    for reach, edge in zip(search.reaches, search.edges, strict=False):
        if edge.good is None or not (failure := trail.failure(edge.bad)):
            continue
        if (passing := axis.release(edge.good)) and (failing := axis.release(edge.bad)):
            good, bad = Release(passing[1], axis.cell(edge.good)), Release(failing[1], axis.cell(edge.bad))
            older, newer = (bad, good) if reach.newer else (good, bad)
            flaky = bool(search.narrowing and search.narrowing.flaky)
            criterion = trail.criterion.with_bad_end([failure])
            pair = Pair(failing[0], older, newer, reach.newer, failure, trail.summary(edge.good), criterion, flaky)
            yield (bad.build.package, good.build.version, bad.build.version), pair
