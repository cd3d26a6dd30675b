"""Another way to choose the next position, for a line whose positions are dear and often give no answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby

from harness.search.observations import Edge
from harness.search.trail import Trail

Guide = Callable[[Trail, Edge], int]


def favouring(suspects: Sequence[int]) -> Guide:
    """Each suspect and then the position before it, which convicts it in two runs. After those, halving.

    Positions with no answer come in stretches, so it halves the longest stretch that is untried, and does not creep
    along from one that was skipped.
    """

    def choose(trail: Trail, edge: Edge) -> int:
        untried = {position for position in edge.untested if trail.tally(position).untried}
        for position in (at for suspect in suspects for at in (suspect, suspect - 1)):
            if position in untried:
                return position
        stretches = [list(run) for is_open, run in groupby(edge.untested, untried.__contains__) if is_open]
        longest = max(stretches, key=len)
        return longest[(len(longest) - 1) // 2]

    return choose
