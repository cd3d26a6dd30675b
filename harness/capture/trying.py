"""Runs a repro on its bad build with other flags for its compiler, and says which of them avoid the bug."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil, log

from harness.capture.watching import is_script, watched
from harness.judge import Judge, judge_for
from harness.model.confinement import Confinement
from harness.model.records import OTHER_FLAGS, Record
from harness.model.repros import Cell
from harness.model.spellings import respelled
from harness.model.steps import CompileStep, Steps, read_steps, toolchain_of
from harness.model.workarounds import FlagChange

BY_LUCK = 0.001  # the chance that a flaky bug stays away from all the runs of one change
LEAST_BUDGET, SLACK = 10, 8
_AN_ERROR = re.compile(r"(?:^|: )error: ", re.MULTILINE)

Measure = Callable[[Sequence[Cell], int], Iterable[tuple[Cell, Record]]]


@dataclass(frozen=True)
class Subject:
    """A repro whose flags are changed, with its `failure` on the bad build, and its run on a good one, if any."""

    cell: Cell
    failure: Record
    passing: Record | None
    match: str | None = None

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
        if not self.failure.flaky:
            return 1
        rate = self.failure.measures.counts[self.failure.outcome] / self.failure.runs
        return ceil(log(BY_LUCK) / log(1 - rate))

    def with_flags(self, change: FlagChange) -> Cell:
        cell = replace(self.cell, budget=self._budget, stop_after=self.judge.criterion.scale.stop_after)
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

    @property
    def _budget(self) -> float:
        """Where the bug is a spin, each change that fails would cost the whole budget."""
        if self.failure.evidence.proof != "budget" or not (self.passing and self.passing.measures.seconds):
            return self.cell.budget
        return min(self.cell.budget, LEAST_BUDGET * ceil(SLACK * self.passing.measures.seconds / LEAST_BUDGET))


@dataclass
class Trying:
    """The runs of one search for workarounds, `jobs` at a time. None starts after the `deadline`."""

    measure: Measure
    jobs: int
    deadline: float
    left_out: int = 0

    def avoiding(self, subject: Subject, changes: Sequence[FlagChange], runs: int) -> list[FlagChange]:
        """Those of the changes with which all of so many runs are good."""
        runs = max(runs, subject.judge.criterion.least_runs)
        found = []
        for start in range(0, len(changes), self.jobs):
            wave = changes[start : start + self.jobs]
            if time.monotonic() > self.deadline:
                self.left_out += len(wave)
                continue
            cells = list(map(subject.with_flags, wave))
            records = {cell.variant: record for cell, record in self.measure(cells, runs)}
            found += [
                change for change, cell in zip(wave, cells, strict=True) if subject.is_avoided_in(records[cell.variant])
            ]
        return found

    def is_still_there(self, subject: Subject) -> bool:
        """With no flag changed, but run in the same way. If not, then any flag would seem to help."""
        runs = max(subject.runs_to_be_sure, subject.judge.criterion.least_runs)
        ((_, record),) = self.measure([subject.with_flags(FlagChange())], runs)
        return subject.judge.shows_bug(record) and record.outcome == subject.failure.outcome
