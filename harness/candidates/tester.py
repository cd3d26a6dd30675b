"""Answers the reducer's two questions by running candidates: does this one show the bug, and does it pass?"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from harness.candidates.cells import candidate_of, cell_for, reaches_the_build
from harness.candidates.runs import Runs
from harness.judge import Judge
from harness.judge.frames import top_frames
from harness.judge.repeats import decide, take_baseline
from harness.judge.sameness import SameBug, spells_out
from harness.model.errors import BadInput
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat
from harness.reduce.candidate import Candidate

CONFIRMING_RUNS = 4


@dataclass
class Tester:
    """The test of a candidate, on the bad build and on the good one.

    A candidate gets `tries` runs to show the bug, which the original showed at this `rate`, and must pass as many on
    the good build. `frames` are the top of the original's stack, if its failure has no message. With no good build,
    they must stay. If the original `bears_leftovers` of its earlier runs, a candidate must too. It must also be good on
    the build that the user is told to `pin`. With `forks`, its runs start after its imports.
    """

    runs: Runs
    bad: Cell
    good: Cell | None
    bug: SameBug
    tries: int = 1
    rate: float = 1.0
    frames: tuple[str, ...] = ()
    bears_leftovers: bool = False
    pin: Cell | None = None
    passed: dict[str, Record] = field(default_factory=dict)
    forks: bool = False

    def holds(self, candidate: Candidate) -> bool:
        return self.shows_bug(candidate) and self.passes(candidate)

    def shows_bug(self, candidate: Candidate, *, among_leftovers: bool = False) -> bool:
        try:
            cell = cell_for(self.bad, candidate)
        except BadInput:
            return False
        if not reaches_the_build(candidate, self.bad) or self._gains_the_answer(candidate):
            return False
        if self.good and self.bug.judge.criterion.relative:
            good = cell_for(self.good, candidate)
            self.passed[candidate.key] = take_baseline(self.bug.judge, lambda: self.runs.run(good, forked=self.forks))
            if self.passed[candidate.key].outcome != "clean":
                return False
        bug = self._bug_in(candidate)
        for _ in range(self.tries):
            record = decided_run(self.runs, cell, bug.judge, among_leftovers=among_leftovers, forked=self.forks)
            if bug.is_shown_by(record):
                return True
            if record.outcome not in ("clean", *(failure.outcome for failure in self.bug.failures)):
                break  # it is broken, and not lucky
        return False

    def passes(self, candidate: Candidate) -> bool:
        """The slower checks, which only a candidate that shows the bug gets."""
        self.runs.check_intact()
        if self.bears_leftovers and not self.shows_bug(candidate, among_leftovers=True):
            return False
        return self._passes_on_good(candidate) and self.passes_on_pin(candidate)

    def passes_on_pin(self, candidate: Candidate) -> bool:
        if self.pin is None:
            return True
        judge = self._bug_in(candidate).judge
        record = decided_run(self.runs, cell_for(self.pin, candidate), judge, forked=self.forks)
        return record.outcome == "clean" and judge.rule(record).is_good

    def _passes_on_good(self, candidate: Candidate) -> bool:
        if self.good is None:
            return not self.frames or frames_of(self.runs, cell_for(self.bad, candidate)) == self.frames
        if self.bug.judge.criterion.relative:
            return True  # it ran there first
        cell = cell_for(self.good, candidate)
        for _ in range(self.tries):
            self.passed[candidate.key] = decided_run(self.runs, cell, self.bug.judge, forked=self.forks)
            if not self.bug.is_accepted(self.passed[candidate.key]):
                return False
        return True

    def confirm(self, candidate: Candidate, cell: Cell) -> Record | None:
        """Measures the candidate's own cell as `matrix` would. A flaky one must also pass on the good build again."""
        bug = self._bug_in(candidate)
        criterion = bug.judge.criterion
        cell = replace(cell, stop_after=criterion.scale.stop_after)
        if criterion.pools:
            records = [pool(self.runs.measure(cell, Repeat(CONFIRMING_RUNS)))]
        elif self.tries > 1:
            records = self.runs.measure(cell, Repeat(2 * self.tries))
        elif bug.failures[0].failed:
            records = self.runs.measure(cell, Repeat(1, CONFIRMING_RUNS, until_failure=True))
        else:
            records = self.runs.measure(cell, Repeat())
        shown = next(filter(bug.is_shown_by, records), None)
        if not shown or (self.tries > 1 and not self.passes(candidate)):
            return None
        return shown.with_counts(pool(records).measures.counts)

    def _gains_the_answer(self, candidate: Candidate) -> bool:
        """The reducer puts values in place of expressions, and the right or the wrong output may be among them."""
        judging = self.bad.repro.judging
        spelled = spells_out(candidate.files.values(), judging)
        return bool(spelled) and not spelled <= spells_out(candidate_of(self.bad).files.values(), judging)

    def _bug_in(self, candidate: Candidate) -> SameBug:
        """An output or a time is compared with the same candidate's on the good build, and not with the original's."""
        if self.bug.judge.criterion.relative and candidate.key in self.passed:
            return replace(self.bug, judge=self.bug.judge.with_baseline(self.passed[candidate.key]))
        return self.bug


def decided_run(runs: Runs, cell: Cell, judge: Judge, *, among_leftovers: bool = False, forked: bool = False) -> Record:
    """One run, or as many as a criterion of times or outputs asks for."""

    def run(stop_after: float | None) -> Record:
        return runs.run(replace(cell, stop_after=stop_after), among_leftovers=among_leftovers, forked=forked)

    return decide(judge, run).record


def frames_of(runs: Runs, cell: Cell) -> tuple[str, ...]:
    return tuple(top_frames(runs.run(cell, stack=True).evidence.stack or ""))
