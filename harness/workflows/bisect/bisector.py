"""Runs the searches of one question. It stores and shows each record, and keeps them all in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from harness.axes.answers.conclusion import Conclusion, conclude
from harness.axes.answers.steps import step_of
from harness.axes.axis import Axis, Cost, NoCell
from harness.axes.holding import equalized, moved
from harness.axes.question import Question
from harness.judge import Judge, judge_for, known_judge
from harness.judge.failures import fails_a_check
from harness.judge.hangs import QUICK_TO_EXAMINE, as_stopped_early
from harness.model.bisections import Step
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat, Repro
from harness.runner.recording import blank_record, no_verdict
from harness.search.bisection import Outlook, Search
from harness.search.line import Limits, NoAnswer, Round
from harness.search.trail import Trail
from harness.workflows.bisect.isolate import isolate
from harness.workflows.session import Session


class Bisector:
    """The runner of one question's searches. `probes` are all their records, and `steps` the trail to show."""

    def __init__(self, session: Session, question: Question, repro: Repro) -> None:
        self.session, self.question, self.repro = session, question, repro
        self.probes: list[Record] = []
        self.steps: list[Step] = []
        # The present search's records, by position and by whether all else was held equal.
        self._tries: dict[tuple[int, bool], list[Record]] = defaultdict(list)

    def search(
        self, axis: Axis, judge: Judge | None = None, *, label: str = "{}", flaky: bool = False, retry: bool = True
    ) -> Conclusion:
        """The trail shows each step's version within `label`. The bug may be known to be `flaky`.

        Without `retry`, a bad end that passes once ends the search.
        """
        question, repro = self.question, self.repro
        limits = Limits(
            confidence=question.confidence,
            seconds=question.seconds,
            assume_flaky=question.flaky or flaky,
            width=self.session.local.jobs,
            retry_bad_end=retry,
            counts_stored=question.in_triage,
            spares_refusals=True,
            looks_ahead=question.in_triage,
            # Where there are suspects each position must be built, and then a whole budget is the lesser cost.
            budget=(self.session.choices.budget or repro.budget) if axis.line.suspects is None else None,
        )
        is_described = repro.expectations and not (question.match or repro.judging.kinds)
        sought = known_judge(repro) if is_described else None
        search = Search(axis.line, judge or judge_for(question.match, repro.judging), limits, sought)
        self._tries.clear()
        try:
            self._recall(axis, search.trail)
            for current in search.rounds():
                if current.remark:
                    self.session.terminal.say(current.remark)
                outlook = search.outlook(current)
                self._get_ready(axis, outlook)
                self._run_round(axis, search.trail, current, outlook)
            run_held = partial(self._run, reuse=question.in_triage)
            conclusion = conclude(search.result, axis, partial(isolate, self.session, run_held))
        except NoAnswer as why:
            conclusion = Conclusion(str(why), answered=False, axis=axis, trail=search.trail, stop=why)
        self._add_steps(axis, search.trail, label)
        return conclusion

    def _recall(self, axis: Axis, trail: Trail) -> None:
        """What costs nothing: stored runs, or that a cell cannot exist."""
        for position in axis.line.span:
            if axis.cost(position) is Cost.BUILD:
                continue
            try:
                cell = axis.cell(position)
            except NoCell:
                continue  # it is recorded if the search asks for it
            if records := self._stored(cell):
                trail.add(position, records)
                if records[0].filing.cached:
                    self.session.results.note_repro(cell.repro)
                    self._note(position, records)

    def _stored(self, cell: Cell) -> list[Record]:
        measurer = self.session.measurer
        known = measurer.known(cell)
        if not self.question.in_triage:
            return [known] if known else []
        known = known or measurer.known(replace(cell, seeks_pass_of=QUICK_TO_EXAMINE))
        tries = measurer.tried_before(cell)
        return [known, *(record for record in tries if record.was_stopped_early)] if known else tries

    def _get_ready(self, axis: Axis, outlook: Outlook) -> None:
        prefetcher = self.session.prefetcher
        prefetcher.resolve(axis.cell(position) for position in outlook.positions if axis.cost(position) is Cost.LOW)
        if axis.is_published:
            for good, bad in outlook.pairs:
                prefetcher.start(partial(equalized, self.session.backends, axis.cell(bad), axis.cell(good)))

    def _run_round(self, axis: Axis, trail: Trail, current: Round, outlook: Outlook) -> None:
        requests = {}
        for position, repeat in (current.requests | self._ahead(axis, trail, current, outlook)).items():
            try:
                requests[position] = self._cell(axis, trail, position, current, outlook), repeat
            except NoCell as missing:
                trail.add(position, [self._record_missing(position, missing)])
        for position, records in self._run(requests, current.short_budgets).items():
            trail.add(position, records)

    def _ahead(self, axis: Axis, trail: Trail, current: Round, outlook: Outlook) -> dict[int, Repeat]:
        """The first step between two ends need not wait for them, where it installs nothing and disturbs no timing."""
        is_of_both_ends = len(current.requests) == 2 and outlook.certain
        if not is_of_both_ends or self.session.local.jobs == 1 or trail.judge.criterion.pools:
            return {}
        cheap = (at for at in outlook.positions if axis.cost(at) is Cost.LOW)
        return {at: Repeat() for at in cheap if self.session.backends.is_built(axis.cell(at))}

    def _cell(self, axis: Axis, trail: Trail, position: int, current: Round, outlook: Outlook) -> Cell:
        """At the bad side of an edge, the run also shows whether the packages that moved with the build are opened."""
        cell = replace(axis.cell(position), stop_after=current.short_budgets.get(position, current.stop_after))
        if (failure := trail.failure(position)) and failure.evidence.examined:
            cell = replace(cell, seeks_pass_of=())
        elif trail.judge.bad_end and all(record.outcome != "hang" for record in trail.judge.bad_end):
            cell = replace(cell, seeks_pass_of=QUICK_TO_EXAMINE)
        for good, bad in outlook.pairs:
            if bad == position and axis.is_published:
                cell = replace(cell, listened_to=moved(self.session.backends, axis.cell(good), cell))
        return cell

    def _run(
        self,
        requests: Mapping[int, tuple[Cell, Repeat]],
        short_budgets: Mapping[int, float] | None = None,
        *,
        reuse: bool = False,
    ) -> dict[int, list[Record]]:
        """Side by side. They are real runs, unless it may `reuse` stored ones."""
        session, positions = self.session, list(requests)
        measured: dict[int, list[Record]] = {position: [] for position in positions}
        for number, records in session.local.run(list(requests.values()), reuse=reuse):
            cell, _ = requests[positions[number]]
            if wait := (short_budgets or {}).get(positions[number]):
                records = [as_stopped_early(record, wait) for record in records]
            measured[positions[number]] = [session.results.keep(cell.repro, record) for record in records]
            pooled = pool(records)
            if not pooled.filing.cached:
                session.terminal.result(pooled, judged=bool(cell.repro.judging.kinds), wrong=fails_a_check(pooled))
        for position, records in measured.items():
            self._note(position, records)
        return measured

    def _record_missing(self, position: int, missing: NoCell) -> Record:
        session, cell = self.session, missing.cell
        blank = replace(blank_record(cell), python=session.backends.interpreter(cell).version)
        record = session.results.keep(cell.repro, no_verdict(blank, missing.cause, session.measurer.scrubber()))
        session.terminal.result(record)
        self._note(position, [record])
        return record

    def _note(self, position: int, records: Sequence[Record]) -> None:
        self.probes += records
        for record in records:
            self._tries[position, record.environment.held].append(record)

    def _add_steps(self, axis: Axis, trail: Trail, label: str) -> None:
        """The positions of a later search are numbered on from the earlier ones'."""
        start = 1 + max((step.position for step in self.steps), default=-1)
        for (position, held), records in self._tries.items():
            step = step_of(trail, position, records)
            version = label.format(step.version)
            self.steps.append(
                replace(step, version=version, held=held and axis.is_published, position=start + position)
            )
