"""A suite on each build of a plan."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing

from harness.analysis.suites.differences import Difference, steps_of
from harness.analysis.suites.table import tables_of
from harness.model.records import Record
from harness.model.suites import Suite, SuiteCell
from harness.report.files import load_renderer
from harness.system.text import count
from harness.workflows.matrix import download_of
from harness.workflows.plan import Plan
from harness.workflows.session import Session
from harness.workflows.suites.runs import SuiteRuns

Differences = Callable[[list[Record]], Iterable[Difference]]


def between_builds(records: list[Record]) -> list[Difference]:
    return [each for table in tables_of(records) for step in steps_of(table) for group in step.groups for each in group]


def run_suite(
    session: Session, suite: Suite, plan: Plan, runs: int, scheduler: str | None, differences: Differences
) -> list[Record]:
    """A record for each test and cell. The `differences` among them, which the caller will report, are confirmed."""
    cells = [SuiteCell.of(suite, cell) for cell in plan.cells]
    builds, pythons = {cell.build for cell in cells}, {cell.python for cell in cells}
    extent = f"Plan: {suite.name} on {count(len(builds), 'build')} and {count(len(pythons), 'Python')}"
    with ExitStack() as held:
        cluster = None
        if scheduler:
            from harness.runner.cluster import Cluster

            cluster = held.enter_context(closing(Cluster(scheduler, session.options, session.results.tests)))
            session.terminal.say(f"{extent}, on {count(cluster.workers, 'worker')}.")
            cluster.check(plan.cells)
        else:
            possible = [cell for cell in cells if not session.measurer.known(cell)]
            session.terminal.say(f"{extent}. Download: {download_of(session.backends.downloads(possible))}.")
            session.prefetcher.start(load_renderer)
        measured = SuiteRuns(session, cluster)
        with session.terminal.progress(None):
            measured.measure(cells, runs)
            measured.confirm(differences(measured.records))
    session.cache.trim()
    return measured.records


def shortfall_of(records: list[Record]) -> str | None:
    """Why the job was not done, if it was not."""
    if unsure := sum(record.outcome == "inconclusive" for record in records):
        return f"{count(unsure, 'cell')} inconclusive. Run the command again to retry only those."
    return "no test could run." if records and not any(record.has_verdict for record in records) else None
