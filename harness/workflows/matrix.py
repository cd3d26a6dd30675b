"""Measures a plan's cells, then the workarounds of those that fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from harness.environments.tags import best_wheel
from harness.model.builds import Wheel
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Cell
from harness.report.files import import_ahead
from harness.runner.local import in_parallel, measure_here
from harness.system.text import count, format_size
from harness.workflows.plan import Plan, in_running_order
from harness.workflows.session import Session

Measured = list[tuple[Cell, Record]]
Measure = Callable[[list[Cell], int], Iterator[tuple[Cell, Record]]]


@dataclass(frozen=True)
class Outcome:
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


def run_matrix(session: Session, plan: Plan, runs: int = 1, scheduler: str | None = None) -> Outcome:
    if not scheduler:
        outcome = _run(session, plan, runs, partial(_measure_locally, session))
        session.finish()
        return outcome
    from harness.runner.cluster import Cluster

    with closing(Cluster(scheduler, session.options, session.results.records, only_new=session.only_new)) as cluster:
        waiting = "" if cluster.workers else ", once one connects"
        session.terminal.say(f"Plan: {_extent(plan.cells)}, on {count(cluster.workers, 'worker')}{waiting}.")
        cluster.check(plan.cells)
        return _run(session, plan, runs, cluster.measure)


def _run(session: Session, plan: Plan, runs: int, measure: Measure) -> Outcome:
    def gather(cells: list[Cell]) -> Measured:
        records: dict[int, Record] = {}
        if cells:
            stream = measure(in_running_order(cells, session.results.records), runs)
            with session.terminal.progress(len(cells)) as advance:
                for cell, record in stream:
                    records[id(cell)] = session.store(cell, record)
                    advance(record)
        return [(cell, records[id(cell)]) for cell in cells]

    cells = gather(plan.cells)
    failing = [cell for cell, record in cells if plan.workarounds and cell.repro.shows_bug(record)]
    variants = [replace(cell, workaround=name) for cell in failing for name in cell.repro.workarounds]
    return Outcome(cells, gather(variants))


def _measure_locally(session: Session, cells: list[Cell], runs: int) -> Iterator[tuple[Cell, Record]]:
    answers = [(cell, session.measurer.known(cell, runs)) for cell in cells]
    known = [(cell, record) for cell, record in answers if record]
    todo = [cell for cell, record in answers if not record]
    cached = sum(record.cached for _, record in known)
    session.terminal.say(
        f"{'Workarounds' if cells[0].workaround else 'Plan'}: {_extent(cells)}: {len(todo):,} to run, "
        f"{cached:,} cached, {len(known) - cached:,} unavailable. Download: {_download(session, todo)}."
    )
    if todo:
        import_ahead()
    return chain(known, measure_here(session.measurer, todo, runs))


def _extent(cells: list[Cell]) -> str:
    repros, builds = {cell.repro.name for cell in cells}, {cell.build for cell in cells}
    parts = (count(len(repros), "repro"), count(len(builds), "build"), count(len({c.python for c in cells}), "Python"))
    return f"{count(len(cells), 'cell')} ({', '.join(parts)})"


def _download(session: Session, cells: list[Cell]) -> str:
    """Builds are sized from their listings. Requirements are resolved, but only once for each Python."""
    if not cells:
        return "nothing"
    measurer = session.measurer
    wheels: dict[str, Wheel] = {}
    for cell in cells:
        with suppress(Unavailable, Inconclusive):
            interpreter = measurer.interpreters.find(cell.python)
            chosen = (best_wheel(build.wheels, interpreter) for build in (cell.build, *cell.companions))
            wheels |= {wheel.filename: wheel for wheel in chosen if wheel}

    def dependencies(cell: Cell) -> tuple[Wheel, ...]:
        with suppress(Unavailable, Inconclusive, OSError):
            return measurer.locks.get(cell, measurer.interpreters.find(cell.python)).wheels
        return ()

    samples = {(cell.python, cell.requirements): cell for cell in cells if cell.requirements}
    for _, found in in_parallel(dependencies, samples.values(), 4):
        wheels = {wheel.filename: wheel for wheel in found} | wheels
    held = measurer.environments.disk.held_wheels()
    sizes = [wheel.size for name, wheel in wheels.items() if name not in held and not wheel.url.startswith("file:")]
    unsized = f", and {count(sizes.count(None), 'wheel')} of unlisted size" if None in sizes else ""
    return f"about {format_size(sum(filter(None, sizes)))}{unsized}" if sizes else "nothing"
