"""Measures a suite's cell, and runs only those of its tests for which no earlier record can stand."""

from __future__ import annotations

from dataclasses import replace

from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Repeat
from harness.model.suites import SuiteCell
from harness.runner.measurer import Measurer
from harness.runner.recording import blank_record
from harness.runner.reuse import StoredTests


def stored_tests(measurer: Measurer, cell: SuiteCell, *, may_resolve: bool = False) -> StoredTests:
    """Unless it `may_resolve` the cell's lock, this takes no network."""
    backend, reuse = measurer.backend, measurer.reuse
    if not (reuse and reuse.has_tests_of(cell)):
        return StoredTests()
    try:
        found = reuse.tests_from_anywhere(cell, replace(blank_record(cell), python=backend.interpreter(cell).version))
        if not found.all_tests and (lock := backend.resolve(cell) if may_resolve else backend.stored(cell)):
            found = reuse.tests_from_here(cell, lock)
    except (Unavailable, Inconclusive, OSError):
        return StoredTests()  # the run will say why
    return found


def measure_suite(measurer: Measurer, cell: SuiteCell, runs: int) -> list[Record]:
    """A record for each test. Tests that the cell names are always run."""
    stored = stored_tests(measurer, cell, may_resolve=True) if cell.tests is None else StoredTests()
    known = {test: stored.records[test] for test in stored.all_tests if test in stored.records}
    missing = tuple(test for test in stored.all_tests if test not in known)
    has_too_few_runs = any(record.has_verdict and record.runs < runs for record in known.values())
    if not known or has_too_few_runs or cell.suite.name in missing:
        return measurer.run(cell, Repeat(runs))
    rest = measurer.run(replace(cell, tests=missing, in_context=True), Repeat(runs)) if missing else []
    return [*known.values(), *rest]
