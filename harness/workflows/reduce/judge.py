"""Answers the reducer's two questions by running candidates, as often as the bug needs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import ceil, log

from harness.judge.frames import top_frames
from harness.model.errors import BadInput, Inconclusive
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat
from harness.reduce.draft import Draft
from harness.search.criteria import Criterion
from harness.search.criteria.figures import LEAST_RUNS
from harness.system.threads import in_parallel
from harness.workflows.reduce.bench import Bench
from harness.workflows.reduce.drafts import cell_for, reaches_the_build
from harness.workflows.reduce.sameness import SameBug, is_silent

FIRST_RUNS, RETRIES, FLAKY_RUNS, MOST_RUNS, CONFIRMING_RUNS = 2, 6, 20, 80, 4
MISSED, MOST_TRIES = 0.1, 45  # the chance that a candidate with a flaky bug is taken for one without it
LEAST_BUDGET, SLACK = 5.0, 8


@dataclass
class Judge:
    """A candidate gets `tries` runs to show the bug, and must pass as many on the good build.

    `frames` are the top of the original's stack, if its failure has no message. With no good build, they must stay.
    """

    bench: Bench
    bad: Cell
    good: Cell | None
    bug: SameBug
    tries: int = 1
    rate: float = 1.0
    frames: tuple[str, ...] = ()
    passed: dict[str, Record] = field(default_factory=dict)

    def bug_in(self, draft: Draft) -> SameBug:
        """An output or a time is compared with that of the same draft on the good build, and not the original's."""
        if not (self.bug.criterion.relative and draft.key in self.passed):
            return self.bug
        return replace(self.bug, criterion=self.bug.criterion.with_baseline(self.passed[draft.key]))

    def shows_bug(self, draft: Draft) -> bool:
        try:
            cell = cell_for(self.bad, draft)
        except BadInput:
            return False
        if not reaches_the_build(draft, self.bad):
            return False
        if self.good and self.bug.criterion.relative:
            self.passed[draft.key] = _baseline(self.bench, cell_for(self.good, draft), self.bug.criterion)
            if self.passed[draft.key].outcome != "clean":
                return False
        bug = self.bug_in(draft)
        for _ in range(self.tries):
            record = _judged(self.bench, cell, bug.criterion)
            if bug.is_shown_by(record):
                return True
            if record.outcome not in ("clean", *(failure.outcome for failure in self.bug.failures)):
                break  # it is broken, and not lucky
        return False

    def passes(self, draft: Draft) -> bool:
        self.bench.check_intact()
        if self.good is None:
            return not self.frames or _frames(self.bench, cell_for(self.bad, draft)) == self.frames
        if self.bug.criterion.relative:
            return True  # it ran there first
        cell = cell_for(self.good, draft)
        for _ in range(self.tries):
            self.passed[draft.key] = _judged(self.bench, cell, self.bug.criterion)
            if not self.bug.is_accepted(self.passed[draft.key]):
                return False
        return True

    def confirm(self, draft: Draft, cell: Cell) -> Record | None:
        """Measures the draft's own cell as `matrix` would. A flaky one must also pass on the good build again."""
        bug = self.bug_in(draft)
        cell = replace(cell, stop_after=bug.criterion.stop_after)
        if bug.criterion.pools:
            records = [pool(self.bench.measure(cell, Repeat(CONFIRMING_RUNS)))]
        else:
            steady = Repeat(1, CONFIRMING_RUNS, until_failure=True) if bug.failures[0].failed else Repeat()
            records = self.bench.measure(cell, steady if self.tries == 1 else Repeat(2 * self.tries))
        shown = next(filter(bug.is_shown_by, records), None)
        if not shown or (self.tries > 1 and not self.passes(draft)):
            return None
        return replace(shown, counts=pool(records).counts)


def _baseline(bench: Bench, cell: Cell, criterion: Criterion) -> Record:
    records = [bench.run(cell)]
    while records[-1].outcome == "clean" and len(records) < (LEAST_RUNS if criterion.unit else 2):
        records.append(bench.run(cell))
    return pool(records)


def _judged(bench: Bench, cell: Cell, criterion: Criterion) -> Record:
    """One run, or as many as a criterion of times or outputs asks for."""
    cell = replace(cell, stop_after=criterion.stop_after)
    records = [bench.run(cell)]
    while criterion.judge(pool(records)).wants_more:
        records.append(bench.run(cell))
    return pool(records)


def establish(
    bench: Bench, bad: Cell, good: Cell | None, criterion: Criterion, expected: Callable[[Record], bool], flaky: bool
) -> Judge:
    """Runs the original on both builds. Raises Inconclusive unless it is bad on the one and good on the other."""
    name = bad.repro.filename
    passing = None
    if good and criterion.relative:
        passing = _baseline(bench, good, criterion)
        criterion = criterion.with_baseline(passing)
    elif good:
        passing = _judged(bench, good, criterion)

    def sample(runs: int) -> list[Record]:
        return [record for _, record in in_parallel(lambda cell: _judged(bench, cell, criterion), [bad] * runs, runs)]

    def shown() -> list[Record]:
        return [record for record in records if criterion.shows_bug(record) and expected(record)]

    records = sample(FIRST_RUNS)
    while not shown() and len(records) < (MOST_RUNS if flaky else RETRIES) and records[-1].outcome == "clean":
        records += sample(FLAKY_RUNS if flaky else FIRST_RUNS)
    if not shown():
        last = pool(records)
        hint = " If it fails only now and then, add --flaky." if last.outcome == "clean" and not flaky else ""
        raise Inconclusive(f"{name} does not show the bug on {_place(bad)}: {last.description}.{hint}")
    if flaky or len(shown()) < len(records):
        records += sample(max(1, FLAKY_RUNS - len(records)))
    failures = tuple({(record.symptom, record.signature): record for record in shown()}.values())
    rate = len(shown()) / len(records)
    bug = SameBug(criterion.with_bad_end(failures), failures, passing)
    if good and passing and not _is_good_end(passing, bug):
        raise Inconclusive(f"{_place(good)} is no good build for {name}: {passing.description}.")
    tries = 1 if rate == 1 else min(MOST_TRIES, max(2, ceil(log(MISSED) / log(1 - rate))))
    ended = [record.seconds or 0 for record in (*failures, passing) if record and record.proof != "budget"]
    if ended and not criterion.unit:  # a candidate that loops for ever should not cost the whole budget
        budget = min(bad.budget, max(LEAST_BUDGET, SLACK * max(ended)))
        bad, good = replace(bad, budget=budget), good and replace(good, budget=budget)
    frames = _frames(bench, bad) if tries == 1 and all(map(is_silent, failures)) else ()
    if frames and not good and _frames(bench, bad) != frames:  # damaged memory ends somewhere else each time
        frames = ()
    return Judge(bench, bad, good, bug, tries, rate, frames)


def _frames(bench: Bench, cell: Cell) -> tuple[str, ...]:
    return tuple(top_frames(bench.run(cell, stack=True).stack or ""))


def _is_good_end(record: Record, bug: SameBug) -> bool:
    criterion = bug.criterion.with_good_end(record)
    return criterion.judge(record).meaning == "good" or criterion.could_be_cure(record)


def _place(cell: Cell) -> str:
    return f"{cell.build} with Python {cell.python}" if cell.build.package else f"Python {cell.python}"
