"""Runs one repro in an existing environment, as often as its criterion needs."""

from __future__ import annotations

from dataclasses import dataclass, replace

from harness.model.records import Record, pool
from harness.model.repros import Cell
from harness.runner.measurer import Measurer
from harness.search.criteria import Criterion


@dataclass(frozen=True)
class Place:
    measurer: Measurer
    cell: Cell

    def measure(self, runs: int = 1, stop_after: float | None = None) -> Record:
        return self.measurer.measure(replace(self.cell, stop_after=stop_after), runs)


def probe(
    place: Place, criterion: Criterion, baseline: Place | Record | None, runs: int
) -> tuple[Record, Criterion, Record | None]:
    """The record, the criterion as it stands after the baseline's runs, and the record of those. The two alternate."""
    own: list[Record] = []
    good = [baseline] if isinstance(baseline, Record) else []
    while not own or (own[-1].timings and criterion.judge(pool(own)).wants_more):
        if isinstance(baseline, Place):
            good.append(baseline.measure())
        if good:
            criterion = criterion.with_baseline(pool(good))
        own.append(place.measure(1 if own else runs, criterion.stop_after))
    return pool(own), criterion, pool(good) if good else None
