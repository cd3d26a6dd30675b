"""Runs one repro in an existing environment, as often as its judge needs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import chain, repeat

from harness.judge import Judge
from harness.judge.repeats import Decision, decide
from harness.model.records import Record
from harness.model.repros import Cell
from harness.runner.measurer import Measurer


@dataclass(frozen=True)
class Place:
    """A cell, and the measurer of the environment that it runs in."""

    measurer: Measurer
    cell: Cell

    def measure(self, runs: int = 1, stop_after: float | None = None) -> Record:
        return self.measurer.measure(replace(self.cell, stop_after=stop_after), runs)


def probe(place: Place, judge: Judge, baseline: Place | Record | None = None, runs: int = 1) -> Decision:
    """Makes `runs` runs, and then one at a time. A `baseline` that is a place is run in turn with them."""
    batches = chain([runs], repeat(1))

    def run(stop_after: float | None) -> Record:
        return place.measure(next(batches), stop_after)

    if isinstance(baseline, Record):
        return decide(judge.with_baseline(baseline), run)._replace(baseline=baseline)
    return decide(judge, run, baseline.measure if baseline else None)
