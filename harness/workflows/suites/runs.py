"""Measures suites' cells for one command, stores their records, and repeats the tests that a conclusion rests on."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from harness.analysis.suites.differences import Difference
from harness.analysis.suites.failures import passes
from harness.analysis.suites.table import Column
from harness.judge.hangs import spins
from harness.model.records import Record, pool
from harness.model.suites import SuiteCell
from harness.report.suites import progress_line
from harness.runner.local import INSTALLERS
from harness.runner.suites import measure_suite
from harness.system.text import count
from harness.system.threads import in_parallel
from harness.workflows.session import Session

if TYPE_CHECKING:
    from harness.runner.cluster import Cluster

# On each side of a difference. A test that fails half of its runs at random then passes for a change once in 512 times.
STEADY_RUNS = 5


class SuiteRuns:
    """All that one command has measured. `records` has each test's runs on each of the cells as one record."""

    def __init__(self, session: Session, cluster: Cluster | None = None) -> None:
        self._session, self._cluster = session, cluster
        self._cells: list[SuiteCell] = []
        self._records: list[dict[str, Record]] = []

    @property
    def records(self) -> list[Record]:
        return [record for own in self._records for record in own.values()]

    @property
    def columns(self) -> list[Column]:
        return [Column(dict(own)) for own in self._records]

    def measure(self, cells: Sequence[SuiteCell], runs: int = 1) -> None:
        """Whole suites. A stored record stands where it will do."""
        self._cells += cells
        self._records += [dict(column.records) for column in self.run(cells, runs, announce=True)]

    def run(self, cells: Sequence[SuiteCell], runs: int = 1, *, announce: bool = False) -> list[Column]:
        """The records of each cell, once they are stored."""
        started = time.monotonic()
        columns: dict[int, Column] = {}
        for number, records in self._stream(cells, runs):
            kept = [record if record.filing.cached else self._keep(record) for record in records]
            columns[number] = Column({record.repro: record for record in kept})
            if announce:
                done = f"[{len(columns)}/{len(cells)}]"
                self._session.terminal.say(f"{done}  {progress_line(columns[number], time.monotonic() - started)}")
        return [columns[number] for number in range(len(cells))]

    def _keep(self, record: Record) -> Record:
        stored, reuse = self._session.results.add(record), self._session.measurer.reuse
        if reuse:
            reuse.add_test(stored)
        return stored

    def _stream(self, cells: Sequence[SuiteCell], runs: int) -> Iterator[tuple[int, list[Record]]]:
        session = self._session
        if self._cluster:
            numbers = {id(cell): number for number, cell in enumerate(cells)}
            return ((numbers[id(cell)], records) for cell, records in self._cluster.measure_each(list(cells), runs))

        def measure(number: int) -> list[Record]:
            with session.terminal.under_way(cells[number]):
                return measure_suite(session.measurer, cells[number], runs)

        return in_parallel(measure, range(len(cells)), session.local.jobs + INSTALLERS)

    def confirm(self, differences: Iterable[Difference]) -> None:
        """Runs each side that was measured here again, so that a flaky test does not pass for a change.

        A test that passes is first run out of its order, which shows whether it needs an earlier one.
        """
        places = {id(record): number for number, own in enumerate(self._records) for record in own.values()}
        sides: dict[int, set[str]] = defaultdict(set)
        for each in differences:
            if each.kind == "no longer runs" or any(record.variant.test != each.test for record in each.sides):
                continue  # a file that cannot be collected has been tried twice, and speaks for all its tests
            for record in each.sides:
                if id(record) in places and record.has_verdict:
                    sides[places[id(record)]].add(each.test)
        unsure = {test for number in sides for test in self._unsure(number, sides[number])}
        if not unsure:
            return
        self._session.terminal.say(f"Running {count(len(unsure), 'test')} again, to tell changes from flaky tests.")
        passing = {n: [t for t in self._unsure(n, sides[n]) if passes(self._records[n][t])] for n in sides}
        self._again(passing, in_context=True)
        for _ in range(STEADY_RUNS - 1):
            self._again({number: self._unsure(number, tests) for number, tests in sides.items()}, in_context=False)

    def _unsure(self, number: int, tests: set[str]) -> list[str]:
        """In the suite's order. A test that spins costs its whole budget each time, and has done so twice already."""
        flaky = {test for own in self._records for test in tests if test in own and own[test].flaky}
        return [
            test
            for test, record in self._records[number].items()
            if test in tests and test not in flaky and record.runs < STEADY_RUNS and not spins(record)
        ]

    def _again(self, wanted: dict[int, list[str]], *, in_context: bool) -> None:
        cells = {}
        for number, tests in wanted.items():
            after = {test: self._records[number][test].evidence.after for test in tests}
            if tests:
                cells[number] = replace(self._cells[number], tests=tuple(tests), after=after, in_context=in_context)
        for number, column in zip(cells, self.run(list(cells.values())), strict=True):
            own = self._records[number]
            for test in wanted[number]:
                if (again := column.records.get(test)) and again.has_verdict:
                    own[test] = pool([own[test], again]).as_cached(False)
