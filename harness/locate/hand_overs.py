"""Runs the searches of one pipeline: first among its phases, and then among the passes that those leave."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from harness.axes.axis import NoCell
from harness.axes.passes import End, Passes
from harness.axes.question import Workspace
from harness.judge import Judge, Ruling
from harness.judge.hangs import as_stopped_early
from harness.model.errors import Inconclusive
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat
from harness.pipelines.pipeline import Stop
from harness.runner.recording import blank_record, no_verdict
from harness.search import halving
from harness.search.bisection import Search
from harness.search.line import Limits, NoAnswer, Round
from harness.search.trail import Trail
from harness.system.threads import map_parallel

MOST_HAND_OVERS = 60  # modules that are tried in one search. It takes so many only where nearly all are skipped.
SKIPS_BEFORE_WIDENING = 2
MEANINGS = {"good": "no bug", "bad": "the bug shows"}

_storing = threading.Lock()  # the searches of several changes go side by side


@dataclass(frozen=True)
class Span:
    """What a search leaves. The module at `start` is right, and the one at the last of `stops` is wrong.

    `start` is None if even the first stop was not seen to be right. If the span `is_open`, the last was not seen to be
    wrong, and only the bad build's own whole run is. A search that `was_cut` ran out of time or of hand-overs.
    """

    start: Stop | None
    stops: Sequence[Stop]
    good: End
    bad: End
    is_open: bool
    was_cut: bool


@dataclass
class HandOvers:
    """The runner of one change's searches. `tried` has the options of the distinct cells that were run or recalled."""

    session: Workspace
    judge: Judge
    limits: Limits
    deadline: float
    tried: dict[tuple[str, ...], list[Record]] = field(default_factory=dict)

    def search(self, axis: Passes, *, confirm: bool) -> Span:
        limits = replace(self.limits, confirm=confirm, counts_stored=True, budget=axis.pipeline.good.cell.budget)
        search = Search(axis.line, self.judge, limits)
        trail = search.trail
        for position, end in axis.ends.items():
            trail.add(position, [end.record])
        was_cut = False
        try:
            for current in search.rounds():
                has_run = sum(map(trail.has_run, axis.line.span)) - len(axis.ends)
                is_new = not all(map(trail.has_run, current.requests))
                if was_cut := is_new and (has_run >= MOST_HAND_OVERS or time.monotonic() > self.deadline):
                    break
                if is_new and not current.short_budgets:
                    current = _widened(current, axis, trail, min(self.session.local.jobs, MOST_HAND_OVERS - has_run))
                self._run_round(axis, trail, current)
        except NoAnswer as why:
            raise Inconclusive(f"the builds did not behave as before ({str(why).rstrip('.')})") from None

        is_flaky = trail.flaky or self.limits.assume_flaky
        edge = halving.edge([trail.tally(position) for position in axis.line.span], flaky=is_flaky)
        if edge.good is None or (edge.confidence or 1) < self.limits.confidence:
            raise Inconclusive("runs of one module disagree, and more of them did not settle it")
        self.judge = trail.judge  # it may have a baseline now
        failure = trail.failure(edge.bad)
        assert failure
        stops = axis.stops[edge.good : edge.bad]
        good = axis.ends.get(edge.good) or End(axis.cell(edge.good), trail.summary(edge.good))
        bad = axis.ends.get(edge.bad) or End(axis.cell(edge.bad), failure)
        return Span(axis.stop(edge.good), stops, good, bad, edge.bad in axis.ends, was_cut)

    def rule(self, cell: Cell) -> Ruling:
        """Of one hand-over outside a search."""
        repeat = Repeat(self.judge.criterion.least_runs)
        return self.judge.rule(pool(self._recall(cell, repeat) or self._run({0: (cell, repeat)}, {})[0]))

    def _run_round(self, axis: Passes, trail: Trail, current: Round) -> None:
        new = [position for position in current.requests if not trail.has_run(position)]
        made = map_parallel(partial(_cell_at, axis), list(current.requests), self.session.local.jobs)
        requests = {}
        for (position, repeat), cell in zip(current.requests.items(), made, strict=True):
            if isinstance(cell, NoCell):
                trail.add(position, [no_verdict(blank_record(cell.cell), cell.cause, self.session.measurer.scrubber())])
            elif position in new and position not in trail.stopped_early and (known := self._recall(cell, repeat)):
                trail.add(position, known)
            else:
                stop_after = current.short_budgets.get(position, current.stop_after)
                requests[position] = replace(cell, stop_after=stop_after), repeat
        for position, records in self._run(requests, current.short_budgets).items():
            trail.add(position, records)
        for position in new:
            self._say(axis, trail, position)

    def _recall(self, cell: Cell, repeat: Repeat) -> list[Record]:
        key, measurer = cell.variant.options, self.session.measurer
        if key not in self.tried:
            known = measurer.known(cell, repeat.least)
            stored = [known] if known else measurer.tried_before(cell)
            if stored:
                self.tried[key] = stored
        return self.tried.get(key, [])

    def _run(
        self, requests: Mapping[int, tuple[Cell, Repeat]], short_budgets: Mapping[int, float]
    ) -> dict[int, list[Record]]:
        """Side by side. The records of an end are not stored, since it has its own in the results."""
        positions, made = list(requests), {}
        for number, records in self.session.local.run(list(requests.values())):
            if wait := short_budgets.get(positions[number]):
                records = [as_stopped_early(record, wait) for record in records]
            if records[0].is_hand_over:
                with _storing:
                    records = [self.session.results.add(record) for record in records]
                key = records[0].variant.options
                self.tried[key] = [*self.tried.get(key, []), *records]
            made[positions[number]] = records
        return made

    def _say(self, axis: Passes, trail: Trail, position: int) -> None:
        record = trail.summary(position) if trail.has_run(position) else trail.stopped_early[position][-1]
        ruling = trail.judge.rule(record)
        words = MEANINGS.get(ruling.meaning) or f"skipped: {record.verdict.reason or ruling.reason}"
        if record.was_stopped_early:
            words = record.verdict.reason or ""
        elif ruling.figure:
            words = f"{ruling.figure:g} {trail.judge.criterion.scale.unit}"
        elif ruling.meaning == "skipped" and record.has_verdict:
            words = f"skipped: {ruling.reason}"
        cached = " (cached)" if record.filing.cached else ""
        where = f"{axis.pipeline.bad.cell.build.version} after {trail.points[position].label}"
        self.session.terminal.say(f"  {where}: {words[:200]}{cached}")


def _cell_at(axis: Passes, position: int) -> Cell | NoCell:
    try:
        return axis.cell(position)
    except NoCell as missing:
        return missing


def _widened(current: Round, axis: Passes, trail: Trail, width: int) -> Round:
    """Among modules that are skipped, nearly every other one must be tried too. So those go side by side."""
    edge = halving.edge([trail.tally(position) for position in axis.line.span])
    if sum(trail.tally(position).skipped for position in edge.untested) < SKIPS_BEFORE_WIDENING:
        return current
    requests = dict(current.requests)
    while len(requests) < width and (untried := {at for at in edge.untested if not trail.has_run(at)} - set(requests)):
        requests[halving.choose_by_suspects(edge, untried, ())] = Repeat()
    return replace(current, requests=requests)
