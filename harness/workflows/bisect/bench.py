"""Where a bisection's cells are run: it stores and shows each record, and keeps them all in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from harness.model.bisections import Step
from harness.model.errors import Unavailable
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat
from harness.report.terminal import Terminal
from harness.runner.local import Local
from harness.runner.measurer import Measurer
from harness.runner.recording import blank_record, no_verdict
from harness.search.criteria.criterion import label_of
from harness.search.trail import Trail
from harness.store.results import Results


class Bench:
    """`probes` are all the records so far, each with the position that it speaks for."""

    def __init__(self, measurer: Measurer, local: Local, results: Results, terminal: Terminal) -> None:
        self.backend, self.say = measurer.backend, terminal.say
        self._measurer, self._local, self._results, self._terminal = measurer, local, results, terminal
        self.probes: list[tuple[int, Record]] = []

    def recall(self, position: int, cell: Cell) -> Record | None:
        """What costs nothing: a stored verdict, or that the cell cannot exist."""
        known = self._measurer.known(cell)
        if known and known.cached:
            self._results.note_repro(cell.repro)
            self.probes.append((position, known))
        return known

    def refuse(self, position: int, cell: Cell, cause: Unavailable) -> Record:
        """The record of a cell that could not be made."""
        blank = replace(blank_record(cell), python=self.backend.interpreter(cell).version)
        record = self._results.keep(cell.repro, no_verdict(blank, cause, self._measurer.scrubber()))
        self._terminal.result(record)
        self.probes.append((position, record))
        return record

    def run(self, requests: Mapping[int, tuple[Cell, Repeat]]) -> dict[int, list[Record]]:
        """Real runs, side by side."""
        positions = list(requests)
        measured: dict[int, list[Record]] = {position: [] for position in positions}
        for number, records in self._local.run(list(requests.values())):
            cell, _ = requests[positions[number]]
            measured[positions[number]] = [self._results.keep(cell.repro, record) for record in records]
            self._terminal.result(pool(records), judged=bool(cell.repro.judging.kinds))
        self.probes += [(position, record) for position, records in measured.items() for record in records]
        return measured


def steps(probes: list[tuple[int, Record]], trail: Trail) -> tuple[Step, ...]:
    tries: dict[tuple[int, bool], list[Record]] = defaultdict(list)
    for position, record in probes:
        tries[position, record.held].append(record)
    found = []
    for (position, held), records in tries.items():
        pooled, tally = pool(records), trail.count(position, records)
        meaning = "bad" if tally.bad else "good" if tally.good else "skipped"
        cached = all(record.cached for record in records)
        label = label_of(pooled, trail.criterion)
        runs, figure = sum(pooled.counts.values()) if pooled.timings else pooled.runs, trail.criterion.figure(pooled)
        found.append(
            Step(trail.points[position].label, label, runs, meaning, cached, held, pooled.yanked, figure, position)
        )
    return tuple(found)
