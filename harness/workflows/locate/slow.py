"""The pass that a slow compilation spends its time in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from harness.model.locations import Location
from harness.model.records import Record
from harness.model.spellings import Respelled
from harness.model.steps import CompileStep, Steps
from harness.pipelines.dumps import Times
from harness.pipelines.pipeline import flags_for_a_module
from harness.pipelines.tools import Tools

MOST_OF_IT = 0.5


def slow_pass(steps: Steps, bad: Tools, good: Tools | None, failure: Record, passing: Record | None) -> Location | None:
    """None if compiling is not what takes the time."""
    before = _seconds(steps, steps.compiles, good, passing.evidence.respelled) if good and passing else Counter()
    after = _seconds(steps, steps.compiles, bad, failure.evidence.respelled)
    growth = Counter({name: seconds - before[name] for name, seconds in after.items()})
    compiling = sum(after.values()) - sum(before.values())
    whole = _typical(failure) - (_typical(passing) if passing else 0)
    if not growth or compiling < MOST_OF_IT * whole:
        return None
    name, seconds = growth.most_common(1)[0]
    figures = f"{after[name]:.1f} s of the passes' {sum(after.values()):.1f} s"
    if good:
        figures += f", against {before[name]:.1f} s in {good.cell.build}"
    if seconds < MOST_OF_IT * compiling:
        return Location(
            effect="slow", why_no_pass=f"the time is spread over many passes. The worst, {name}, takes {figures}"
        )
    return Location((name,), effect="slow", notes=(f"In one run with one thread, it took {figures}.",))


def _seconds(steps: Steps, compiles: Sequence[CompileStep], tools: Tools, respelled: Respelled) -> Counter[str]:
    total: Counter[str] = Counter()
    for step in compiles:
        times = Times()
        flags = (*flags_for_a_module(step.flags, respelled), *Times.FLAGS)
        tools.follow(steps, replace(step, flags=flags), times, to_the_end=False)
        times.feed(b"")
        total.update(times.seconds)
    return total


def _typical(record: Record) -> float:
    return min(record.measures.timings, default=record.measures.seconds or 0)
