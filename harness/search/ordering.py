"""The order of a line, where the versions alone do not give it.

Some builds are tied: nothing published says which came first. And a backport has a lower version than releases that
came out before it, so beside one there can be an edge that is none. Both matter only at an edge, and are put right
when the search arrives there.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence, Set

from harness.model.repros import Repeat
from harness.search.line import NoAnswer, Round
from harness.search.positions import Edge
from harness.search.trail import Trail
from harness.system.text import count


class Ordering:
    """The positions of a line in the order that is searched. Those on an `other_branch` have been taken out."""

    def __init__(self, trail: Trail, anchor: int, given: Set[int]) -> None:
        """`anchor` is the bad end. It and the other ends that were `given` are never taken out."""
        self.positions = list(range(len(trail.points)))
        self.other_branch: list[int] = []
        self._trail, self._anchor, self._given = trail, anchor, {anchor, *given}
        self._untied: set[int] = set()

    def ties(self, position: int) -> list[int]:
        """The positions whose order against this one is not known, itself included."""
        points = self._trail.points
        if points[position].tie is None:
            return [position]
        return [at for at in self.positions if points[at].tie == points[position].tie]

    def stretch(self, one: int, other: int) -> list[int]:
        """The two positions and all between them, oldest first."""
        low, high = sorted([self.positions.index(one), self.positions.index(other)])
        return self.positions[low : high + 1]

    def correct(self, edges: Sequence[Edge]) -> Generator[Round, None, bool]:
        """Takes one step towards the true order at these edges. Returns whether they must be sought again."""
        for edge in edges:
            for position in () if edge.good is None else (edge.good, edge.bad):
                if position not in self._untied and len(self.ties(position)) > 1:
                    yield from self._untie(self.ties(position), good_is_newer=edge.newer)
                    return True
        for edge in edges:
            if edge.good is None:
                continue
            current = self._check_fix(edge) if edge.newer else self._check_break(edge)
            if current:
                yield current
                return True
        return False

    def _untie(self, group: list[int], *, good_is_newer: bool) -> Iterator[Round]:
        """Tied positions are all run, and ordered by outcome."""
        self._untied.update(group)
        yield Round({at: Repeat() for at in group if not self._trail.has_run(at)})
        start = self.positions.index(group[0])
        self.positions[start : start + len(group)] = sorted(group, key=self._badness, reverse=good_is_newer)

    def _badness(self, position: int) -> int:
        tally = self._trail.tally(position)
        if tally.bad:
            return 1
        return -1 if tally.good else 0

    def _check_fix(self, edge: Edge) -> Round | None:
        """A release cannot be the fix of a bug that came only after it, with a backport."""
        points = self._trail.points
        earlier = points[edge.bad].preceded_by
        if edge.good not in earlier:
            return None
        backports = self._released_after(edge.good)
        if self._anchor not in backports:
            return None  # the bug is older than both, so the main line got the fix, and the branch did not
        if earlier & self._given:
            good, backport = points[min(earlier & self._given)].title, points[edge.bad].label
            raise NoAnswer(f"{good} came out before {backport}, which fails, so it is not the fix.")
        return self._leave_out(earlier)

    def _check_break(self, edge: Edge) -> Round | None:
        """A backport may be good only because it has the fix. The last release before the branch shows whether."""
        assert edge.good is not None
        backports = self._released_after(edge.bad)
        trunk = [at for at in self.positions[: self.positions.index(edge.good)] if at not in backports]
        if edge.good not in backports or backports & self._given or not trunk:
            return None
        if not self._trail.has_run(trunk[-1]):
            label = self._trail.points[edge.good].label
            return Round({trunk[-1]: Repeat()}, f"{label} is a backport: trying before its branch")
        return self._leave_out(backports) if self._trail.tally(trunk[-1]).bad else None

    def _released_after(self, position: int) -> set[int]:
        """Those with a lower version that came out later."""
        return {at for at in self.positions if position in self._trail.points[at].preceded_by}

    def _leave_out(self, branch: Set[int]) -> Round | None:
        """A build that was seen to be bad stays, whichever branch it is on."""
        others = (at for at in self.positions if at in branch and at not in self._given)
        dropped = sorted(at for at in others if not self._trail.tally(at).bad)
        if not dropped:
            return None
        self.other_branch += dropped
        self.positions = [at for at in self.positions if at not in dropped]
        return Round({}, f"Leaving out {count(len(dropped), 'build')} of another branch")
