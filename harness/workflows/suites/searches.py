"""One search for each changed test, all in step, so that those which want the same build share a run on it."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from harness.analysis.suites.differences import Difference
from harness.analysis.suites.failures import fails, failure_key
from harness.analysis.suites.table import Column
from harness.axes.axis import Axis
from harness.judge import judge_for
from harness.model.records import Record, Verdict
from harness.model.repros import Cell, Repeat
from harness.model.suites import Suite, SuiteCell
from harness.runner.suites import stored_tests
from harness.search.bisection import Search
from harness.search.line import Limits, NoAnswer, Round
from harness.system.text import count
from harness.workflows.session import Session
from harness.workflows.suites.runs import SuiteRuns


class TestSearch:
    """The search for one test's edge. It has a `stop` if it ended without one."""

    def __init__(self, difference: Difference, search: Search) -> None:
        self.difference, self.search, self.test = difference, search, difference.test
        # The earlier tests that it needs at either end, and so is given on every build.
        self.after = tuple(dict.fromkeys(test for record in difference.sides for test in record.evidence.after))
        self.stop: NoAnswer | None = None
        self._rounds = search.rounds()
        self._failure = difference.sides[0 if difference.kind == "newly passes" else 1]
        self._old_failure = difference.old if difference.kind == "fails otherwise" else None

    def next_round(self) -> Round | None:
        """None once it is over. A flaky test's search ends there, since it would keep every build busy for long."""
        try:
            return None if self.search.trail.flaky else next(self._rounds, None)
        except NoAnswer as why:
            self.stop = why
            return None

    def as_searched(self, record: Record) -> Record:
        """The search knows good and bad. To fail as before is good, and to lack a module or a tool is bad."""
        if not fails(record):
            return record
        if self._old_failure and not record.flaky and failure_key(record) == failure_key(self._old_failure):
            return replace(record, verdict=Verdict("clean")).with_counts({"clean": record.runs or 1})
        if not record.failed:
            signature = record.verdict.signature or record.verdict.reason
            return replace(record, verdict=Verdict("error", "body", signature, refusal=True)).with_counts({"error": 1})
        if failure_key(record) == failure_key(self._failure):  # so that the search and the table agree on what is alike
            return replace(record, verdict=replace(record.verdict, detail=self._failure.verdict.detail))
        return record


Requests = Mapping[int, Sequence[tuple[TestSearch, Repeat]]]


class TestSearches:
    """The searches of one suite on one axis. `tried` has every record of their tests, by position."""

    def __init__(self, session: Session, suite: Suite, axis: Axis, runs: SuiteRuns) -> None:
        self._session, self._suite, self._axis, self._runs = session, suite, axis, runs
        self.tried: dict[int, list[Record]] = defaultdict(list)

    def search(self, differences: Sequence[Difference], old: int, new: int) -> list[TestSearch]:
        """The `differences` are between the positions `old` and `new`."""
        searches = [self._start(difference, old, new) for difference in differences]
        for position in range(min(old, new) + 1, max(old, new)) if searches else ():
            self._recall(position, searches)
        active = searches
        while active:
            rounds = [(each, current) for each in active if (current := each.next_round())]
            active = [each for each, _ in rounds]
            requests: dict[int, list[tuple[TestSearch, Repeat]]] = defaultdict(list)
            for each, current in rounds:
                for position, repeat in current.requests.items():
                    requests[position].append((each, repeat))
            if requests:
                points = self._axis.line.points
                plan = (f"{count(len(requests[at]), 'test')} on {points[at].label}" for at in sorted(requests))
                self._session.terminal.say(f"Running {', '.join(plan)}")
            cells = {position: self._axis.cell(position) for position in requests}
            for (position, each), records in self.run(cells, requests).items():
                each.search.trail.add(position, records)
        return searches

    def _start(self, difference: Difference, old: int, new: int) -> TestSearch:
        good, bad = (new, old) if difference.kind == "newly passes" else (old, new)
        search = TestSearch(difference, Search(replace(self._axis.line, good=good, bad=bad), judge_for(), Limits()))
        for position, record in zip((old, new), difference.sides, strict=True):
            self.tried[position].append(record)
            search.search.trail.add(position, [search.as_searched(record).as_cached(False)])  # all its runs count
        return search

    def _recall(self, position: int, searches: Sequence[TestSearch]) -> None:
        """What costs nothing: that a build cannot be had, or a stored verdict."""
        cell, measurer = SuiteCell.of(self._suite, self._axis.cell(position)), self._session.measurer
        if impossible := measurer.known(cell):
            for each in searches:
                each.search.trail.add(position, [impossible])
            return
        stored = Column(stored_tests(measurer, cell).records)
        for each in searches:
            if record := stored.at(each.test):
                self.tried[position].append(record)
                each.search.trail.add(position, [each.as_searched(record)])

    def run(self, cells: Mapping[int, Cell], requests: Requests) -> dict[tuple[int, TestSearch], list[Record]]:
        """The records of each position and test. Each wave has only the tests that want another run."""
        made: dict[tuple[int, TestSearch], list[Record]] = defaultdict(list)
        started = time.monotonic()

        def wants_more(position: int, search: TestSearch, repeat: Repeat) -> bool:
            records = made[position, search]
            if not all(record.has_verdict for record in records):
                return False
            done, failed = sum(record.runs for record in records), any(record.failed for record in records)
            return bool(repeat.remaining(done, failed, time.monotonic() - started))

        while True:
            wave = {at: [each for each, repeat in requests[at] if wants_more(at, each, repeat)] for at in requests}
            wave = {position: searches for position, searches in wave.items() if searches}
            if not wave:
                return made
            columns = self._runs.run([self._cell(cells[position], searches) for position, searches in wave.items()])
            for (position, searches), column in zip(wave.items(), columns, strict=True):
                for each in searches:
                    record = column.at(each.test) or replace(column.first, repro=each.test)
                    self.tried[position].append(record)
                    made[position, each].append(each.as_searched(record))

    def _cell(self, cell: Cell, searches: Sequence[TestSearch]) -> SuiteCell:
        after = {each.test: each.after for each in searches}
        return replace(SuiteCell.of(self._suite, cell), tests=tuple(after), after=after)
