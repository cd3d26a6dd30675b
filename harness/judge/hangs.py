"""How long to wait for a run that may never end.

A deadlock is proved in a second, but a run that spins costs its whole budget. Once runs that end have been timed, a far
shorter wait tells the two apart. That only guides a search: whatever is claimed must be seen with the whole budget.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from math import ceil, log2

from harness.model.records import EARLY, Record

SLACK = 3  # times the slowest build that ended, and a second more
QUICK_TO_EXAMINE = ("fatal", "segfault", "error")  # to find the pass of a hang may take a whole budget


def spins(record: Record) -> bool:
    """Whether it was still running when its budget was used up."""
    return record.evidence.proof == "budget"


def short_budget(budget: float, records: Iterable[Record | None]) -> float:
    """The seconds after which a run is probably not going to end. It is `budget` if none of the records ended.

    It is one of 2, 3, 4, 6, 8, 12 and so on, so that a search that is asked again finds the runs that it stored.
    """
    ended = [record for record in records if record and record.has_verdict and record.outcome != "hang"]
    return budget_after(max(map(_quickest_run, ended), default=0), budget)


def budget_after(seconds: float, budget: float) -> float:
    """The short budget, where a run that ended took so many seconds."""
    if not seconds:
        return budget
    needed = SLACK * seconds + 1
    power = 2.0 ** ceil(log2(needed))
    between = 0.75 * power
    return min(budget, between if power > 2 and between >= needed else power)


def as_stopped_early(record: Record, wait: float) -> Record:
    """The record of a run that had a short budget of `wait` seconds. If that passed, it has no verdict."""
    if record.measures.cut_short != "slow":
        return record
    verdict = replace(record.verdict, reason=f"stopped after {wait:g} s, far longer than a good build takes")
    return replace(record, verdict=verdict, measures=replace(record.measures, cut_short=EARLY, budget=wait))


def _quickest_run(record: Record) -> float:
    """Only clean runs have timings, which leave out the wait for a core."""
    return min(record.measures.timings, default=record.measures.seconds or 0)
