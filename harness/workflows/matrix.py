"""Measures a plan's cells, then the workarounds of those that fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from harness.model.records import Record
from harness.model.repros import Cell
from harness.report.files import load_renderer
from harness.search import criteria
from harness.system.text import count, format_size
from harness.workflows.plan import Plan, in_running_order
from harness.workflows.session import Session

Measured = list[tuple[Cell, Record]]
Measure = Callable[[list[Cell], int], Iterator[tuple[Cell, Record]]]


@dataclass(frozen=True)
class MatrixRun:
    """`cells` are in the plan's order."""

    cells: Measured
    workarounds: Measured

    @property
    def shortfall(self) -> str | None:
        """Why the job was not done, if it was not."""
        records = [record for _, record in (*self.cells, *self.workarounds)]
        if unsure := sum(record.outcome == "inconclusive" for record in records):
            return f"{count(unsure, 'cell')} inconclusive. Run the command again to retry only those."
        return "nothing could run." if records and not any(record.has_verdict for record in records) else None


def run_matrix(session: Session, plan: Plan, runs: int = 1, scheduler: str | None = None) -> MatrixRun:
    if not scheduler:
        measured = _run(session, plan, runs, partial(_measure_locally, session))
        session.cache.trim()
        return measured
    from harness.runner.cluster import Cluster

    with closing(Cluster(scheduler, session.options, session.results.records)) as cluster:
        waiting = "" if cluster.workers else ", once one connects"
        session.terminal.say(f"Plan: {_extent(plan.cells)}, on {count(cluster.workers, 'worker')}{waiting}.")
        cluster.check(plan.cells)
        return _run(session, plan, runs, cluster.measure)


def _run(session: Session, plan: Plan, runs: int, measure: Measure) -> MatrixRun:
    def gather(cells: list[Cell]) -> Measured:
        records: dict[int, Record] = {}
        if cells:
            stream = measure(in_running_order(cells, session.results.records), runs)
            with session.terminal.progress(len(cells)) as advance:
                for cell, record in stream:
                    records[id(cell)] = session.results.keep(cell.repro, record)
                    advance(record)
        return [(cell, records[id(cell)]) for cell in cells]

    cells = gather(plan.cells)
    failing = [cell for cell, record in cells if plan.workarounds and criteria.known(cell.repro).shows_bug(record)]
    variants = [replace(cell, workaround=name) for cell in failing for name in cell.repro.workarounds]
    return MatrixRun(cells, gather(variants))


def _measure_locally(session: Session, cells: list[Cell], runs: int) -> Iterator[tuple[Cell, Record]]:
    answers = [(cell, session.measurer.known(cell, runs)) for cell in cells]
    known = [(cell, record) for cell, record in answers if record]
    todo = [cell for cell, record in answers if not record]
    cached = sum(record.cached for _, record in known)
    download = _download(session.measurer.backend.downloads(todo))
    session.terminal.say(
        f"{'Workarounds' if cells[0].workaround else 'Plan'}: {_extent(cells)}: {len(todo):,} to run, "
        f"{cached:,} cached, {len(known) - cached:,} unavailable. Download: {download}."
    )
    if todo:
        session.prefetcher.start(load_renderer)
    return chain(known, session.local.measure(todo, runs))


def _extent(cells: list[Cell]) -> str:
    repros, builds = {cell.repro.name for cell in cells}, {cell.build for cell in cells}
    parts = (count(len(repros), "repro"), count(len(builds), "build"), count(len({c.python for c in cells}), "Python"))
    return f"{count(len(cells), 'cell')} ({', '.join(parts)})"


def _download(sizes: list[int | None]) -> str:
    unsized = f", and {count(sizes.count(None), 'wheel')} of unlisted size" if None in sizes else ""
    return f"about {format_size(sum(filter(None, sizes)))}{unsized}" if sizes else "nothing"
