"""The pass that a slow compilation spends its time in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import ceil

from harness.judge.hangs import budget_after, short_budget, spins
from harness.model.digests import digest
from harness.model.locations import Location
from harness.model.records import Record
from harness.model.steps import Steps
from harness.pipelines.dumps import Times
from harness.pipelines.tools import Tools

MOST_OF_IT = 0.5
PATIENCE = 2  # times the repro's budget


@dataclass(frozen=True)
class _Timed:
    """The seconds of each pass, as on an idle machine, and whether compiling `was_stopped` before its end.

    If so, it may have been in a pass that is still `running`. It `took` so many seconds in all.
    """

    seconds: dict[str, float] = field(default_factory=dict)
    took: float = 0.0
    was_stopped: bool = False
    running: str | None = None


def slow_pass(
    steps: Steps, bad: Tools, good: Tools | None, failure: Record, passing: Record | None, say: Callable[[str], None]
) -> Location | None:
    """None if compiling is not what takes the time."""

    def timed(tools: Tools, seconds: float) -> _Timed:
        key = digest("times", str(tools.cell.build), tools.cell.repro.digest, seconds)

        def run(_: object) -> _Timed:
            say(f"Timing the passes of {tools.cell.build}, for at most {seconds:g} s.")
            return _timed(steps, tools, seconds)

        return tools.printouts.once(key, _Timed, run)

    whole = PATIENCE * bad.cell.budget
    of_good = timed(good, whole) if good else _Timed()
    short = budget_after(of_good.took, whole)
    if good and not steps.runs:  # only compiling can be what spins, and most of a timed run is spent on printing
        short = min(short, ceil(of_good.took + short_budget(whole, [passing])))
    # The run for its last pass has had the whole budget, and has shown that the compiler stays in none.
    if short < whole and spins(failure) and failure.evidence.examined and not bad.cell.repro.judging.slower_than:
        location = _from_times(timed(bad, short), of_good, bad, good, failure, passing)
        if not (location and location.passes):
            return location
    return _from_times(timed(bad, whole), of_good, bad, good, failure, passing)


def _from_times(
    timed: _Timed, of_good: _Timed, bad: Tools, good: Tools | None, failure: Record, passing: Record | None
) -> Location | None:
    after, before = Counter(timed.seconds), Counter(of_good.seconds)
    growth = after - before
    if timed.was_stopped:
        compiling = sum(growth.values())  # the passes that it never reached have saved it nothing
    else:
        compiling = sum(after.values()) - sum(before.values())
        if compiling < MOST_OF_IT * (_typical(failure) - (_typical(passing) if passing else 0)):
            return None
    if not growth:
        why = f"in its first {timed.took:.0f} s, the compiler's time is in none of them"
        return Location(effect="slow", why_no_pass=why) if timed.was_stopped else None

    name, seconds = growth.most_common(1)[0]
    figures = f"{after[name]:.1f} s of the passes' {sum(after.values()):.1f} s"
    if timed.was_stopped:
        figures += f" before compiling was stopped at {timed.took:.0f} s"
    if good:
        figures += f", against {before[name]:.1f} s in {good.cell.build}"
    if failure.outcome == "hang" and not bad.cell.repro.judging.slower_than and name != timed.running:
        # A pass that ended is no reason why the compiler does not.
        why = f"the compiler still went from pass to pass, and stayed in none. The slowest, {name}, took {figures}"
        return Location(effect="slow", why_no_pass=why)
    if seconds < MOST_OF_IT * compiling:
        return Location(effect="slow", why_no_pass=f"the time is spread over many. The worst, {name}, took {figures}")
    return Location((name,), effect="slow", notes=(f"In one run with one thread, it took {figures}.",))


def _timed(steps: Steps, tools: Tools, budget: float) -> _Timed:
    total: dict[str, float] = {}
    took = 0.0
    for step in steps.compiles:
        times = Times()
        flags = (*tools.for_a_module(step.flags), *Times.FLAGS)
        run = tools.time(steps, replace(step, flags=flags), times, budget)
        times.feed(b"")
        share = min(1, run.quiet_seconds / run.seconds)  # the rest was spent waiting for a core
        for name, seconds in times.seconds.items():
            total[name] = total.get(name, 0) + share * seconds
        took += run.quiet_seconds
        if run.stopped:
            return _Timed(total, took, was_stopped=True, running=times.running[-1] if times.running else None)
    return _Timed(total, took)


def _typical(record: Record) -> float:
    return min(record.measures.timings, default=record.measures.seconds or 0)
