"""Where failures differ, look between them.

A failure unlike the bad end's may be another bug, or the same one in other words. If a good position lies between
the two, it is another. If every position between them shows the bug, the symptom drifted. If some give no answer,
neither is known, and the failure does not count.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.search.observations import Choice
from harness.search.trail import Trail

MOST_LOOKS = 16  # differing positions, after which a message is taken to vary by itself


@dataclass
class Sorting:
    """`look` is the run that would tell more. `unlooked` positions were passed over, to stay within MOST_LOOKS."""

    drifted: set[int] = field(default_factory=set)
    apart: set[int] = field(default_factory=set)
    look: Choice | None = None
    unlooked: int = 0


def sort_failures(trail: Trail, outward: Sequence[int], passes_needed: int) -> Sorting:
    """`outward` are the positions from beside the anchor to one end. A good one must have passed this often."""
    criterion, sorting = trail.criterion, Sorting()
    differing = {at for at in outward if any(map(criterion.differs, trail.results(at)))}
    thorough = len(differing) <= MOST_LOOKS
    gap: list[int] = []  # since the last position known to show the bug
    cut_off = False
    for position in outward if differing else ():
        records = trail.results(position)
        if position not in differing:
            tally = trail.tally(position)
            cut_off |= tally.good and tally.passes >= passes_needed
            gap = [] if tally.bad else [*gap, position]
        elif any(criterion.shows_bug(record) and not criterion.differs(record) for record in records):
            sorting.drifted.add(position)  # one build showed both
            gap = []
        elif cut_off or sorting.look:
            sorting.apart.add(position)
        elif (unsure := [at for at in gap if not trail.tally(at).skipped]) and thorough:
            sorting.apart.add(position)
            middle = unsure[len(unsure) // 2]
            sorting.look = Choice(middle, passes_needed - trail.tally(middle).passes, len(unsure))
        elif len(unsure) == len(gap) or any(map(criterion.shows_bug, records)):
            sorting.drifted.add(position)
            sorting.unlooked += len(unsure)
            gap = []
        else:
            sorting.apart.add(position)
    return sorting
