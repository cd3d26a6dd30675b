"""Runs the original before any candidate, to learn its bug, how often that shows, and which files it uses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil, log
from pathlib import Path

from harness.candidates.cells import candidate_of
from harness.candidates.preamble import preamble_of
from harness.candidates.runs import Runs
from harness.candidates.safety import SafetyLimits, names_the_users_files, possible_leftovers
from harness.candidates.tester import Tester, decided_run, frames_of
from harness.judge import Judge
from harness.judge.hangs import short_budget, spins
from harness.judge.repeats import take_baseline
from harness.judge.sameness import SameBug, is_silent
from harness.model.errors import Inconclusive
from harness.model.records import Record, pool
from harness.model.repros import Cell
from harness.system.threads import map_parallel

FIRST_RUNS, RETRIES, FLAKY_RUNS, MOST_RUNS = 2, 6, 20, 80
MISSED, MOST_TRIES = 0.1, 45  # the chance that a candidate with a flaky bug is taken for one without it
MOST_SINGLE_LEFTOVERS = 8
WORTH_FORKING = 0.15  # seconds of CPU in a run. A quicker one is mostly Python's own start.


@dataclass(frozen=True)
class Original:
    """The repro that is to be reduced, on its two builds. The user may run the result in any of `folders`.

    The bug must end as the failure that was `seen` before, whatever else the `judge` would take for it. `pin` is a
    further good build, the one that the user is told to move to.
    """

    bad: Cell
    good: Cell | None
    judge: Judge
    folders: tuple[Path, ...] = ()
    flaky: bool = False
    seen: Record | None = None
    pin: Cell | None = None

    def is_the_bug(self, record: Record) -> bool:
        return self.judge.shows_bug(record) and (self.seen is None or record.ending == self.seen.ending)


def study(runs: Runs, original: Original) -> Tester:
    """Raises Inconclusive unless it is bad on the one build and good on the other."""
    bad, good, judge = original.bad, original.good, original.judge
    passing = None
    if good and judge.criterion.relative:
        passing = take_baseline(judge, partial(runs.run, good))
        judge = judge.with_baseline(passing)
    elif good:
        passing = decided_run(runs, good, judge)

    is_a_figure = bool(judge.criterion.scale.unit)
    if original.seen and spins(original.seen) and not is_a_figure:  # it has been waited out once, and will be again
        bad = replace(bad, budget=short_budget(bad.budget, [passing]))
    shown, rate = _sample(runs, replace(original, bad=bad, judge=judge))
    failures = tuple({(record.ending, record.verdict.signature): record for record in shown}.values())
    bug = SameBug(judge.with_bad_end(failures), failures, passing)
    if good and passing and not bug.is_good_end(passing):
        raise Inconclusive(f"{_place(good)} is no good build for {bad.repro.filename}: {passing.description}.")

    if not is_a_figure:  # a candidate that never ends should not cost the whole budget
        budget = _candidates_budget(original.bad.budget, failures, passing)
        bad, good = replace(bad, budget=budget), good and replace(good, budget=budget)

    tester = Tester(runs, bad, good, bug, _tries(rate), rate)
    _add_pin(tester, original.pin)
    _set_limits(tester, original.folders)
    # Where a run spins, its frames are a sample. They are worth a run only if no good build can tell the bug.
    if tester.tries == 1 and all(map(is_silent, failures)) and not (good and any(map(spins, failures))):
        frames = frames_of(runs, bad)
        if good or not frames or frames_of(runs, bad) == frames:  # damaged memory ends somewhere else each time
            tester.frames = frames
    tester.forks = _may_fork(tester)
    return tester


def _candidates_budget(budget: float, failures: Sequence[Record], passing: Record | None) -> float:
    """The short budget is for telling a spin. With any other bug, a candidate that is merely slower gets more room."""
    short = short_budget(budget, [*failures, passing])
    if any(map(spins, failures)):
        return short
    deadlocks = [record.measures.seconds or 0 for record in failures if record.outcome == "hang"]
    return min(budget, 2 * short + max(deadlocks, default=0))


def _may_fork(tester: Tester) -> bool:
    """Not where runs are counted or measured: all forks have the same seeds, and none pays for its imports."""
    bug, runs = tester.bug, tester.runs
    if tester.tries > 1 or bug.judge.criterion.scale.unit or not (runs.confinement and preamble_of(tester.bad.repro)):
        return False
    measures = [record.measures for record in (*bug.failures, bug.passing) if record]
    if max(each.cpu_seconds or each.seconds or 0 for each in measures) < WORTH_FORKING:
        return False
    # Twice, since the first fork shows what else is worth importing ahead, and only the second has that.
    forking, original = replace(tester, forks=True, passed={}), candidate_of(tester.bad)
    return forking.holds(original) and forking.holds(original)


def _add_pin(tester: Tester, pin: Cell | None) -> None:
    """The original runs there first, so that what it does on that build is within the candidates' limits."""
    if pin is None:
        return
    tester.pin = pin
    if not tester.passes_on_pin(candidate_of(tester.bad)):
        raise Inconclusive(f"{pin.repro.filename} did not pass again on {_place(pin)}, the build to pin.")


def _sample(runs: Runs, original: Original) -> tuple[list[Record], float]:
    """The runs on the bad build that show the bug, and their share of all."""
    bad, judge, flaky = original.bad, original.judge, original.flaky
    is_the_bug = original.is_the_bug
    records: list[Record] = []

    def run_more(number: int) -> None:
        records.extend(map_parallel(lambda cell: decided_run(runs, cell, judge), [bad] * number, number))

    most, step = (MOST_RUNS, FLAKY_RUNS) if flaky else (RETRIES, FIRST_RUNS)
    run_more(FIRST_RUNS)
    while not any(map(is_the_bug, records)) and len(records) < most and records[-1].outcome == "clean":
        run_more(step)
    if not any(map(is_the_bug, records)):
        name, last = bad.repro.filename, pool(records)
        if runs.confinement and is_the_bug(runs.run_free(bad)):
            raise Inconclusive(
                f"{name} showed the bug in a free run, and not in a confined one: {last.description}. "
                "It may need to change files outside its folder for good, or be flaky (add --flaky)."
            )
        hint = " If it fails only now and then, add --flaky." if last.outcome == "clean" and not flaky else ""
        raise Inconclusive(f"{name} does not show the bug on {_place(bad)}: {last.description}.{hint}")
    if flaky or not all(map(is_the_bug, records)):
        run_more(max(1, FLAKY_RUNS - len(records)))
    shown = list(filter(is_the_bug, records))
    return shown, len(shown) / len(records)


def _tries(rate: float) -> int:
    if rate == 1:
        return 1
    return min(MOST_TRIES, max(2, ceil(log(MISSED) / log(1 - rate))))


def _set_limits(tester: Tester, folders: tuple[Path, ...]) -> None:
    """From here on the runs are those of candidates, which get no more than the original needs."""
    runs = tester.runs
    if runs.confinement is None:
        return
    runs.confinement = replace(runs.confinement, hides_leftovers=False)
    _hide_leftovers(tester)
    accesses = runs.accesses
    runs.limits = SafetyLimits(accesses, folders)
    runs.confinement = replace(
        runs.confinement,
        peers=accesses.peers - accesses.refused,
        sees_reads=names_the_users_files(accesses, tester.bad.repro.texts),
    )


def _hide_leftovers(tester: Tester) -> None:
    """Hides every path that the original can do without, or makes for itself. No candidate can then lean on one."""
    runs, original = tester.runs, candidate_of(tester.bad)
    paths = possible_leftovers(runs.accesses)
    changed = [path for path in paths if path in runs.accesses.changed]
    groups = [paths, changed, *([path] for path in paths[:MOST_SINGLE_LEFTOVERS])]
    for group in dict.fromkeys(map(frozenset, groups)):
        before = runs.confinement
        assert before
        if group <= before.hidden:
            continue
        runs.confinement = replace(before, hidden=before.hidden | group)
        if not tester.holds(original):
            runs.confinement = before
    if runs.confinement and runs.confinement.hidden:
        tester.bears_leftovers = tester.shows_bug(original, among_leftovers=True)


def _place(cell: Cell) -> str:
    return f"{cell.build} with Python {cell.python}" if cell.build.package else f"Python {cell.python}"
