"""Runs a repro on its bad build with other flags for its compiler, and says which of them avoid the bug."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from math import ceil, log

from harness.capture.watching import is_script, watched
from harness.judge import Judge, judge_for
from harness.judge.hangs import short_budget, spins
from harness.model.confinement import Confinement
from harness.model.records import OTHER_FLAGS, Record
from harness.model.repros import Cell
from harness.model.spellings import respelled
from harness.model.steps import CompileStep, Steps, read_steps, toolchain_of
from harness.model.workarounds import FlagChange
from harness.system.text import one_line
from harness.system.threads import in_parallel

BY_LUCK = 0.001  # the chance that a flaky bug stays away from all the runs of one change
UNCHANGED = FlagChange()
_AN_ERROR = re.compile(r"(?:^|: )error: ", re.MULTILINE)


@dataclass(frozen=True)
class Subject:
    """A repro whose flags are changed, with its `failure` on the bad build, and its run on a good one, if any.

    The bug shows in a share of the runs, its `rate`, or in as few as the failure itself counts.
    """

    cell: Cell
    failure: Record
    passing: Record | None
    match: str | None = None
    rate: float = 1.0

    @property
    def judge(self) -> Judge:
        judge = judge_for(self.match, self.cell.repro.judging)
        return judge.with_baseline(self.passing) if self.passing and judge.criterion.relative else judge

    @property
    def steps(self) -> Steps:
        """With its flags as this build spells them."""
        return read_steps(respelled(self.cell.repro, self.failure.evidence.respelled), self.cell.family)

    @property
    def compiles(self) -> list[CompileStep]:
        """An opt tool is left out. Its flags are the passes, and so the very code that the repro is about."""
        toolchain = toolchain_of(self.cell.family)
        return [step for step in self.steps.compiles if toolchain and step.tool == toolchain.compiler]

    @property
    def runs_to_be_sure(self) -> int:
        """How often it must pass before luck is ruled out."""
        failure, rate = self.failure, self.rate
        if failure.flaky:
            rate = min(rate, failure.measures.counts[failure.outcome] / failure.runs)
        return 1 if rate == 1 else ceil(log(BY_LUCK) / log(1 - rate))

    def with_flags(self, change: FlagChange) -> Cell:
        cell = replace(self.cell, stop_after=self.judge.criterion.scale.stop_after)
        cell = cell.with_option(f"{OTHER_FLAGS}: {change}")
        if is_script(cell):
            return watched(cell, change=change)
        changed = (replace(step, flags=change.applied_to(step.flags)) for step in self.compiles)
        return replace(cell, repro=self.steps.edited(*changed), confinement=cell.confinement or Confinement())

    def is_avoided_in(self, record: Record) -> bool:
        """A repro may go on after the compiler has turned it down, and then it ends well without reaching the code."""
        is_usual = self.passing and self.passing.outcome == "clean" and _AN_ERROR.search(self.passing.evidence.stderr)
        has_an_error = _AN_ERROR.search(record.evidence.stderr) and not is_usual
        return record.outcome == "clean" and self.judge.rule(record).is_good and not has_an_error

    def is_shown_in(self, record: Record) -> bool:
        return self.judge.shows_bug(record) and record.outcome == self.failure.outcome

    def result_of(self, record: Record) -> str:
        """Of one try, in a few words."""
        if self.is_avoided_in(record):
            return "passes"
        if spins(record):
            return record.verdict.signature or ""
        if record.outcome == "clean":
            return self.judge.rule(record).reason or "the compiler gives an error"
        return one_line(record.description)[:120]

    @property
    def budget(self) -> float:
        """Of each try. Where the bug is a spin, each change that fails would cost the whole one."""
        if spins(self.failure) and not self.judge.criterion.pools:
            return short_budget(self.cell.budget, [self.passing])
        return self.cell.budget


@dataclass
class Trying:
    """The runs of one search for workarounds, `jobs` at a time. None starts after the `deadline`.

    `measure` gives a stored record where one will do. `keep` stores a new one, and `say` tells the user of each.
    """

    measure: Callable[[Cell, int], Record]
    keep: Callable[[Record], object]
    say: Callable[[str], None]
    jobs: int
    deadline: float
    left_out: set[FlagChange] = field(default_factory=set)
    still_running: set[FlagChange] = field(default_factory=set)

    def likely(self, subject: Subject, changes: Sequence[FlagChange]) -> list[FlagChange]:
        """Those of the changes with which a first run is good."""
        records = self._run(subject, dict.fromkeys(changes, 1), subject.budget)
        return [change for change in changes if change in records and subject.is_avoided_in(records[change])]

    def confirmed(
        self, subject: Subject, changes: Sequence[FlagChange], runs: int, *, with_unchanged: bool
    ) -> list[FlagChange] | None:
        """Those with which all of so many runs are good. These have the whole budget.

        `with_unchanged`, the repro is also run in the same way with its own flags. None if the bug stays away then,
        since any flag would seem to help.
        """
        if not changes:
            return []
        unchanged = {UNCHANGED: subject.runs_to_be_sure} if with_unchanged else {}
        records = self._run(subject, unchanged | dict.fromkeys(changes, runs), subject.cell.budget)
        if UNCHANGED in records and not subject.is_shown_in(records[UNCHANGED]):
            return None
        whole = [change for change in changes if change in records and records[change].runs >= runs]
        return [change for change in whole if subject.is_avoided_in(records[change])]

    def _run(self, subject: Subject, wanted: Mapping[FlagChange, int], budget: float) -> dict[FlagChange, Record]:
        """So many runs of each change. They start in order, and each as soon as there is a core for it."""

        def measure(change: FlagChange) -> Record:
            cell = replace(subject.with_flags(change), budget=budget)
            return self.measure(cell, max(wanted[change], subject.judge.criterion.least_runs))

        records = {}
        in_time = takewhile(lambda _: time.monotonic() <= self.deadline, wanted)
        for change, record in in_parallel(measure, in_time, self.jobs):
            records[change] = record
            if spins(record) and budget < subject.cell.budget:
                self.still_running.add(change)
            if not record.filing.cached:
                self.keep(record)
                self.say(f"  {'its own flags' if change == UNCHANGED else change}: {subject.result_of(record)}")
        self.left_out |= wanted.keys() - records.keys() - {UNCHANGED}
        return records
