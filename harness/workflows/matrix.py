"""Measures a plan's cells, then the workarounds of those that fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain

from harness.judge import Judge, comparisons
from harness.judge.comparisons import Measured
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat
from harness.report.files import load_renderer
from harness.runner.schedule import in_running_order
from harness.system.text import count, format_size
from harness.workflows.plan import Plan
from harness.workflows.session import Session

Measure = Callable[[list[Cell], int], Iterator[tuple[Cell, Record]]]


@dataclass(frozen=True)
class MatrixRun:
    """What a matrix measured. `cells` are in the plan's order, and each has the judge in the same place."""

    cells: Measured
    workarounds: Measured
    judges: list[Judge]

    @property
    def shortfall(self) -> str | None:
        """Why the job was not done, if it was not."""
        records = [record for _, record in self.workarounds]
        found_by_stopping = False
        for (_, record), judge in zip(self.cells, self.judges, strict=True):
            if record.measures.cut_short and judge.shows_bug(record):  # for being slow or large, which is the answer
                found_by_stopping = True
            else:
                records.append(record)
        if unsure := sum(record.outcome == "inconclusive" for record in records):
            return f"{count(unsure, 'cell')} inconclusive. Run the command again to retry only those."
        if records and not found_by_stopping and not any(record.has_verdict for record in records):
            return "nothing could run."
        return None


def run_matrix(session: Session, plan: Plan, runs: int = 1, scheduler: str | None = None) -> MatrixRun:
    if not scheduler:
        measured = _run(session, plan, runs, partial(_measure_locally, session), partial(_run_locally, session))
        session.cache.trim()
        return measured
    from harness.runner.cluster import Cluster

    with closing(Cluster(scheduler, session.options, session.results.records)) as cluster:
        waiting = "" if cluster.workers else ", once one connects"
        session.terminal.say(f"Plan: {_extent(plan.cells)}, on {count(cluster.workers, 'worker')}{waiting}.")
        cluster.check(plan.cells)
        measure = _timed_here(partial(_measure_locally, session), cluster.measure)
        run_once = _timed_here(partial(_run_locally, session), partial(cluster.measure, reuse=False))
        return _run(session, plan, runs, measure, run_once)


def _timed_here(here: Measure, afar: Measure) -> Measure:
    """Times from two machines do not compare: a slower worker would pass for a slower build."""

    def measure(cells: list[Cell], runs: int) -> Iterator[tuple[Cell, Record]]:
        yield from afar([cell for cell in cells if not cell.repro.judging.slower_than], runs)
        if timed := [cell for cell in cells if cell.repro.judging.slower_than]:
            yield from here(timed, runs)

    return measure


def _run(session: Session, plan: Plan, runs: int, measure: Measure, run_once: Measure) -> MatrixRun:
    def gather(cells: list[Cell], how: Measure = measure, runs: int = runs) -> Measured:
        records: dict[int, Record] = {}
        if cells:
            stream = how(in_running_order(cells, session.results.records), runs)
            with session.terminal.progress(len(cells)) as advance:
                for cell, record in stream:
                    records[id(cell)] = session.results.keep(cell.repro, record)
                    advance(cell, record)
        return [(cell, records[id(cell)]) for cell in cells]

    # The builds that others are compared with go first, so that a slow run can be stopped early.
    baselines = gather([cell for cell in plan.cells if _is_baseline(cell)])
    others = gather(comparisons.with_limits([cell for cell in plan.cells if not _is_baseline(cell)], baselines))
    cells = [baselines.pop(0) if _is_baseline(cell) else others.pop(0) for cell in plan.cells]  # in the plan's order
    cells = comparisons.settle(cells, lambda again: [record for _, record in gather(again, run_once, 1)])
    judges = comparisons.judges_of(cells)
    failing = [cell for (cell, record), judge in zip(cells, judges, strict=True) if judge.shows_bug(record)]
    variants = [cell.with_workaround(name) for cell in failing for name in cell.repro.workarounds]
    return MatrixRun(cells, gather(variants if plan.workarounds else []), judges)


def _is_baseline(cell: Cell) -> bool:
    judging = cell.repro.judging
    return bool(judging.slower_than) and judging.names_as_good(cell.build.version)


def _run_locally(session: Session, cells: list[Cell], runs: int) -> Iterator[tuple[Cell, Record]]:
    return ((cells[n], pool(records)) for n, records in session.local.run([(cell, Repeat(runs)) for cell in cells]))


def _measure_locally(session: Session, cells: list[Cell], runs: int) -> Iterator[tuple[Cell, Record]]:
    answers = [(cell, session.measurer.known(cell, runs)) for cell in cells]
    known = [(cell, record) for cell, record in answers if record]
    todo = [cell for cell, record in answers if not record]
    cached = sum(record.filing.cached for _, record in known)
    download = download_of(session.backends.downloads(todo))
    session.terminal.say(
        f"{'Workarounds' if cells[0].variant.workaround else 'Plan'}: {_extent(cells)}: {len(todo):,} to run, "
        f"{cached:,} cached, {len(known) - cached:,} unavailable. Download: {download}."
    )
    if todo:
        session.prefetcher.start(load_renderer)
    return chain(known, session.local.measure(todo, runs))


def _extent(cells: list[Cell]) -> str:
    repros, builds = {cell.repro.name for cell in cells}, {cell.build for cell in cells}
    parts = (count(len(repros), "repro"), count(len(builds), "build"), count(len({c.python for c in cells}), "Python"))
    return f"{count(len(cells), 'cell')} ({', '.join(parts)})"


def download_of(sizes: list[int | None]) -> str:
    unsized = f", and {count(sizes.count(None), 'wheel')} of unlisted size" if None in sizes else ""
    return f"about {format_size(sum(filter(None, sizes)))}{unsized}" if sizes else "nothing"
