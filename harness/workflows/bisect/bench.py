"""Where a bisection's cells are run: it stores and shows each record, and keeps them all in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from harness.model.bisections import Step
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat
from harness.report.terminal import Terminal
from harness.runner.local import Local
from harness.runner.measurer import Measurer
from harness.search.trail import Trail
from harness.store.results import Results


class Bench:
    def __init__(self, measurer: Measurer, local: Local, results: Results, terminal: Terminal) -> None:
        self.backend, self.say = measurer.backend, terminal.say
        self._measurer, self._local, self._results, self._terminal = measurer, local, results, terminal
        self.probes: list[Record] = []

    def recall(self, cell: Cell) -> Record | None:
        """What costs nothing: a stored verdict, or that the cell cannot exist."""
        known = self._measurer.known(cell)
        if known and known.cached:
            self.probes.append(known)
        return known

    def run(self, requests: Sequence[tuple[Cell, Repeat]]) -> list[list[Record]]:
        """Real runs, side by side."""
        measured: list[list[Record]] = [[] for _ in requests]
        for number, records in self._local.run(requests):
            measured[number] = [self._results.keep(requests[number][0].repro, record) for record in records]
            self._terminal.result(pool(measured[number]))
        self.probes += [record for records in measured for record in records]
        return measured


def steps(probes: list[Record], trail: Trail) -> tuple[Step, ...]:
    tries: dict[object, list[Record]] = defaultdict(list)
    for record in probes:
        tries[record.build, record.held].append(record)
    found = []
    for records in tries.values():
        pooled, tally = pool(records), trail.count(records)
        meaning = "bad" if tally.bad else "good" if tally.good else "skipped"
        cached = all(record.cached for record in records)
        found.append(Step(pooled.version or "", pooled.label, pooled.runs, meaning, cached, pooled.held, pooled.yanked))
    return tuple(found)
