"""Narrows a range of passes whose modules the good build could not finish, by comparing what the two builds do."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress

from harness.axes.passes import Passes
from harness.locate.hand_overs import HandOvers, Span
from harness.model.digests import digest
from harness.pipelines.alone import Alone, readable, run_alone
from harness.pipelines.pipeline import Pipeline, Stop
from harness.pipelines.tools import NotPrinted
from harness.system.threads import map_parallel

MOST_COMPARED = 40  # passes

# The stop before a pass, if there is one, and the stop after it.
Suspect = tuple[Stop | None, Stop]


def narrowed(
    searches: HandOvers, pipeline: Pipeline, span: Span, right: Stop | None
) -> tuple[list[Suspect], list[str]]:
    """The passes that are left, and notes that say how they were chosen. `right` is a phase whose module is right."""
    suspects: list[Suspect] = list(zip([span.start, *span.stops], span.stops, strict=False))
    why = "The search stopped at its limit" if span.was_cut else "The good build gives no answer on the modules between"
    notes = [f"Hand-overs left {len(suspects)} passes, from {span.stops[0].label} to {span.stops[-1].label}. {why}."]
    if cleared := _also_made_by_good(pipeline, span.stops[:-1], right):
        suspects = suspects[cleared:]
        notes.append(f"The good build makes the very same modules up to {span.stops[cleared - 1].label}.")
    if not 1 < len(suspects) <= MOST_COMPARED:
        return suspects, notes

    def in_time(suspect: Suspect) -> Alone | None:
        return _alone(pipeline, *suspect) if time.monotonic() < searches.deadline else None

    searches.session.terminal.say(f"Running {len(suspects)} passes by themselves, in {pipeline.builds}.")
    runs = map_parallel(in_time, suspects, searches.session.local.jobs)
    left = [suspect for suspect, alone in zip(suspects, runs, strict=True) if not (alone and alone.is_same_in_both)]
    if not left or len(left) == len(suspects) or _stays_wrong(searches, pipeline, span, suspects[0][0], runs):
        return suspects, notes
    same = len(suspects) - len(left)
    return left, [*notes, f"Given one input, both builds do the same in {same} of the {len(suspects)} that remain."]


def _also_made_by_good(pipeline: Pipeline, stops: Sequence[Stop], right: Stop | None) -> int:
    """How many of the stops are right, since the good build goes through the last of them on its way to a good run."""
    if right is None:
        return 0
    with suppress(NotPrinted):
        made = {digest(stop.module()) for stop in pipeline.made_by_good(right, stops[-1])}
        return max((number for number, stop in enumerate(stops, 1) if digest(stop.module()) in made), default=0)
    return 0


def _alone(pipeline: Pipeline, before: Stop | None, after: Stop) -> Alone | None:
    with suppress(NotPrinted):
        if before and after.last:
            return run_alone(
                pipeline.bad, pipeline.good, after.last, before.module(), after.module(), pipeline.own_flags
            )
    return None


def _stays_wrong(
    searches: HandOvers, pipeline: Pipeline, span: Span, start: Stop | None, runs: Sequence[Alone | None]
) -> bool:
    """Whether the bug shows even if the good build's opt tool runs all these passes.

    What they do differently then does not matter. The good build must owe its result to something else, such as a pass
    that the bad one lacks, and so none of them can be cleared.
    """
    if start is None or None in runs:
        return False
    try:
        module = readable(pipeline.bad, pipeline.good, start.module())
        for alone in filter(None, runs):
            module = pipeline.good.run_opt(alone.flags, module)
    except NotPrinted:
        return False
    axis = Passes(pipeline, span.stops, span.good, span.bad)
    return searches.rule(axis.handing_over(module, span.stops[-1].flags)).is_bad
