"""The two builds on either side of a change, from which a search can go on to their commits."""

from __future__ import annotations

from dataclasses import dataclass

from harness.axes.axis import Axis
from harness.judge import Judge
from harness.model.builds import Build
from harness.model.families import Family
from harness.model.records import Record
from harness.model.repros import Cell
from harness.search.bisection import SearchResult
from harness.search.positions import Edge


@dataclass(frozen=True)
class Release:
    """A build, and the cell that it was run in."""

    build: Build
    cell: Cell


@dataclass(frozen=True)
class Pair:
    """A good and a bad release side by side. The `judge` tells their bug in a further search."""

    family: Family
    older: Release
    newer: Release
    fixed: bool
    failure: Record
    passing: Record
    judge: Judge
    flaky: bool

    @property
    def bad(self) -> Release:
        return self.older if self.fixed else self.newer

    @property
    def good(self) -> Release:
        return self.newer if self.fixed else self.older


def pair_at(found: SearchResult, axis: Axis, edge: Edge) -> Pair | None:
    """None for an open edge, and on an axis whose positions have no commits behind them."""
    failure = found.trail.failure(edge.bad)
    if edge.good is None or failure is None:
        return None
    passing = found.trail.summary(edge.good)
    good_side, bad_side = axis.side(edge.good, passing), axis.side(edge.bad, failure)
    if not (good_side.build and bad_side.build and bad_side.family):
        return None
    good, bad = Release(good_side.build, axis.cell(edge.good)), Release(bad_side.build, axis.cell(edge.bad))
    older, newer = (bad, good) if edge.newer else (good, bad)
    judge = found.trail.judge.with_bad_end([failure])
    return Pair(bad_side.family, older, newer, edge.newer, failure, passing, judge, found.flaky)
