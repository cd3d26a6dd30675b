"""The pass that a slow compilation spends its time in."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from harness.model.locations import Location
from harness.model.records import Record
from harness.model.steps import Steps
from harness.pipelines.dumps import Times
from harness.pipelines.tools import Tools

MOST_OF_IT = 0.5


@dataclass(frozen=True)
class _Timed:
    """The seconds of each pass, as on an idle machine, and whether compiling `was_stopped` before its end.

    If so, it may have been in a pass that is still `running`.
    """

    seconds: Counter[str] = field(default_factory=Counter)
    was_stopped: bool = False
    running: str | None = None


def slow_pass(steps: Steps, bad: Tools, good: Tools | None, failure: Record, passing: Record | None) -> Location | None:
    """None if compiling is not what takes the time."""
    timed = _timed(steps, bad)
    after, before = timed.seconds, (_timed(steps, good) if good else _Timed()).seconds
    growth = after - before
    if timed.was_stopped:
        compiling = sum(growth.values())  # the passes that it never reached have saved it nothing
    else:
        compiling = sum(after.values()) - sum(before.values())
        if compiling < MOST_OF_IT * (_typical(failure) - (_typical(passing) if passing else 0)):
            return None
    if not growth:
        return (
            Location(effect="slow", why_no_pass="the compiler's time is in none of them") if timed.was_stopped else None
        )

    name, seconds = growth.most_common(1)[0]
    figures = f"{after[name]:.1f} s of the passes' {sum(after.values()):.1f} s"
    if timed.was_stopped:
        figures += " before compiling was stopped"
    if good:
        figures += f", against {before[name]:.1f} s in {good.cell.build}"
    if failure.outcome == "hang" and not bad.cell.repro.judging.slower_than and name != timed.running:
        # A pass that ended is no reason why the compiler does not.
        why = f"the compiler still went from pass to pass, and stayed in none. The slowest, {name}, took {figures}"
        return Location(effect="slow", why_no_pass=why)
    if seconds < MOST_OF_IT * compiling:
        return Location(effect="slow", why_no_pass=f"the time is spread over many. The worst, {name}, took {figures}")
    return Location((name,), effect="slow", notes=(f"In one run with one thread, it took {figures}.",))


def _timed(steps: Steps, tools: Tools) -> _Timed:
    total: Counter[str] = Counter()
    for step in steps.compiles:
        times = Times()
        flags = (*tools.for_a_module(step.flags), *Times.FLAGS)
        run = tools.follow(steps, replace(step, flags=flags), times, to_the_end=False)
        times.feed(b"")
        share = min(1, run.quiet_seconds / run.seconds)  # the rest was spent waiting for a core
        total.update({name: share * seconds for name, seconds in times.seconds.items()})
        if run.stopped:
            return _Timed(total, was_stopped=True, running=times.running[-1] if times.running else None)
    return _Timed(total)


def _typical(record: Record) -> float:
    return min(record.measures.timings, default=record.measures.seconds or 0)
