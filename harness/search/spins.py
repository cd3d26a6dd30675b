"""A search for a hang that spins, where each bad build would cost a whole budget.

Once a good build has been timed, the runs between are stopped after a short budget, and taken for bad. That is only a
guess, which chooses the next position. The bad side of each edge is then run with the whole budget. If it ends after
all, it is a good build and a slower one, so the short budget grows and the guesses made with the old one lapse.
"""

from __future__ import annotations

from harness.judge.hangs import short_budget, spins
from harness.search.positions import Tally
from harness.search.trail import Trail


def wait_for(trail: Trail, anchor: int, budget: float | None) -> float | None:
    """The short budget, or None if runs are to have the whole of their `budget`."""
    if not budget or trail.judge.pattern or trail.judge.criterion.judges_clean_runs:
        return None
    failure = trail.failure(anchor)
    if not (failure and spins(failure)):
        return None
    good = [trail.summary(position) for position in range(len(trail.points)) if trail.tally(position).good]
    short = short_budget(budget, good)
    return short if short < budget else None


def guesses(trail: Trail, wait: float | None) -> dict[int, Tally]:
    """For each position, its runs that were stopped after at least half so long, which is still more than any
    good build has taken. One that has ever ended has none.
    """
    if wait is None:
        return {}
    found = {}
    for position, records in trail.stopped_early.items():
        runs = sum(len(record.measures.timings) for record in records if (record.measures.budget or 0) >= wait / 2)
        if runs and (trail.tally(position).bad or not trail.has_run(position)):
            found[position] = Tally(fails=runs)
    return found
