"""Asks for runs until every edge is found and confirmed."""

from __future__ import annotations

import time
from collections.abc import Generator, Mapping
from dataclasses import dataclass, replace
from math import ceil, log2

from harness.model.repros import Repeat
from harness.search.branches import check_break, check_fix
from harness.search.drift import sort_failures
from harness.search.ends import check_good
from harness.search.guides import Guide
from harness.search.observations import Choice, Edge, Tally
from harness.search.trail import NoAnswer, Round, Trail
from harness.search.walk import FLAKY_FOOTHOLD, Walk
from harness.system.text import count

CONFIRMATIONS = 3
SAMPLE_SECONDS = 1.5  # beyond the confirmations, a quick repro is run for this long on each side
SAMPLE_GOOD, SAMPLE_BAD = 60, 20


@dataclass(frozen=True)
class Limits:
    """A flaky search stops at this `confidence`, or after these `seconds`. `width` runs can go side by side.

    A `guide` chooses the next position in place of plain halving, unless the bug is flaky.
    """

    confidence: float = 0.99
    seconds: float = 600.0
    assume_flaky: bool = False
    width: int = 1
    guide: Guide | None = None


@dataclass(frozen=True)
class Reach:
    """One direction to search in: towards a good position that was given, or else as far as the line goes."""

    newer: bool
    good: int | None = None
    outward: bool = True


class Narrowing:
    """From the bad position `anchor`. `order` is the line, which changes only where its order is not known.

    `other_branch` are the positions that were taken out of it, since they are not part of this bug's history.
    """

    def __init__(self, trail: Trail, anchor: int, reaches: list[Reach], limits: Limits) -> None:
        self.trail, self.anchor, self.reaches, self.limits = trail, anchor, reaches, limits
        self.order = list(range(len(trail.points)))
        self.other_branch: list[int] = []
        self.unlooked = 0
        self._confirmed: set[int] = set()
        self._ordered: set[int] = set()

    @property
    def flaky(self) -> bool:
        return self.limits.assume_flaky or self.trail.flaky

    def rounds(self) -> Generator[Round, None, list[Edge]]:
        """Returns one edge for each reach."""
        deadline = None
        while True:
            for reach in self.reaches:
                if reach.good is not None:
                    check_good(self.trail, reach.good)
            if not self.trail.tally(self.anchor).bad:  # more runs can bring a figure back under its limit
                title = self.trail.points[self.anchor].title
                raise NoAnswer(f"With more runs the two sides are not clearly apart: {title} is not past the limit.")
            if self.flaky and deadline is None:
                deadline = time.monotonic() + self.limits.seconds
                goal = f"{self.limits.confidence:.0%} confidence, for at most {self.limits.seconds:g} s"
                yield Round({}, f"Allowing for a flaky failure: repeating up to {goal}.")
            looks = self._sort_failures()
            in_time = deadline is None or time.monotonic() < deadline
            if looks and in_time:
                requests = {look.index: Repeat(1, look.runs, until_failure=True) for look in looks}
                yield Round(requests, "The failures differ: looking between them for a good build")
                continue
            state = self.state()
            edges = [edge for edge, _ in state]
            choices = [(edge, choice) for edge, choice in state if choice]
            if choices and in_time:
                requests = {choice.index: Repeat(1, choice.runs, until_failure=True) for _, choice in choices}
                yield Round(requests, "\n".join(self._progress(*pair) for pair in choices))
            elif tied := self._unordered_tie(edges):
                yield from self._order_by_outcome(*tied)
            elif branch := self._check_branches(edges):
                yield branch
            elif not self.flaky and (confirmation := self._confirmation(edges)):
                yield confirmation
            else:
                return edges

    def state(self, supposed: Mapping[int, Tally] | None = None) -> list[tuple[Edge, Choice | None]]:
        """For each reach, the edge so far and what to run next, with any `supposed` results added."""
        tallies = [self.trail.tally(at) + (supposed or {}).get(at, Tally()) for at in self.order]
        state = []
        for walk in map(self._walk, self.reaches):
            edge, choice, at = walk.conclude(tallies), walk.choose(tallies), self.order
            good = None if edge.good is None else at[edge.good]
            edge = Edge(good, at[edge.bad], tuple(at[index] for index in edge.untested), edge.confidence)
            choice = choice and replace(choice, index=at[choice.index])
            if choice and self.limits.guide and not (self.flaky or supposed):
                choice = replace(choice, index=self.limits.guide(self.trail, edge))
            state.append((edge, choice))
        return state

    def ties(self, position: int) -> list[int]:
        """The positions whose order against this one is not known, itself included."""
        tie = self.trail.points[position].tie
        return [position] if tie is None else [at for at in self.order if self.trail.points[at].tie == tie]

    def between(self, one: int, other: int) -> list[int]:
        low, high = sorted(map(self.order.index, (one, other)))
        return self.order[low + 1 : high]

    def _sort_failures(self) -> list[Choice]:
        """Tells the trail which differing failures are the bug. Returns the runs that would settle the others."""
        start = self.order.index(self.anchor)
        sides = [self.order[start + 1 :] if reach.newer else self.order[:start][::-1] for reach in self.reaches]
        sortings = [sort_failures(self.trail, side, FLAKY_FOOTHOLD if self.flaky else 1) for side in sides]
        self.trail.drifted = {self.anchor}.union(*(sorting.drifted for sorting in sortings))
        self.trail.apart = set().union(*(sorting.apart for sorting in sortings))
        self.unlooked = sum(sorting.unlooked for sorting in sortings)
        return [sorting.look for sorting in sortings if sorting.look]

    def _check_branches(self, edges: list[Edge]) -> Round | None:
        given = {self.anchor, *(reach.good for reach in self.reaches if reach.good is not None)}
        for reach, edge in zip(self.reaches, edges, strict=True):
            check = check_fix if reach.newer else check_break
            found = check(self.trail, self.order, edge, given) if edge.good is not None else None
            if isinstance(found, Round):
                return found
            if dropped := sorted((found or set()).intersection(self.order) - given):
                self.other_branch += dropped
                self.order = [at for at in self.order if at not in dropped]
                return Round({}, f"Leaving out {count(len(dropped), 'build')} of another branch")
        return None

    def _walk(self, reach: Reach) -> Walk:
        last = len(self.order) - 1 if reach.newer else 0
        end = last if reach.good is None else self.order.index(reach.good)
        return Walk(self.order.index(self.anchor), end, reach.outward, self.limits.confidence if self.flaky else None)

    def _progress(self, edge: Edge, choice: Choice) -> str:
        bad = self.trail.points[edge.bad].label
        if edge.good is None:
            return f"Looking beyond {bad} for a good build"
        span = f"Between {self.trail.points[edge.good].label} and {bad}: {count(choice.suspects, 'suspect')}"
        if edge.confidence is None:
            return f"{span}, about {count(ceil(log2(max(2, choice.suspects))), 'step')} left"
        return f"{span}, {edge.confidence:.0%} sure of that pair"

    def _confirmation(self, edges: list[Edge]) -> Round | None:
        """Repeats of the positions on either side of each edge, if any is left to repeat."""
        samples = {edge.bad: SAMPLE_BAD for edge in edges if edge.good is not None}  # the slower ones first
        samples |= {edge.good: SAMPLE_GOOD for edge in edges if edge.good is not None}
        requests = {
            at: Repeat(max(1, CONFIRMATIONS - self.trail.real_runs(at)), most, SAMPLE_SECONDS)
            for at, most in samples.items()
            if at not in self._confirmed
        }
        self._confirmed |= samples.keys()
        labels = " and ".join(self.trail.points[at].label for at in requests)
        return Round(requests, f"Confirming {labels}") if requests else None

    def _unordered_tie(self, edges: list[Edge]) -> tuple[list[int], bool] | None:
        """Positions at an edge whose order is not known, and whether the good side is the newer."""
        for reach, edge in zip(self.reaches, edges, strict=True):
            for position in () if edge.good is None else (edge.good, edge.bad):
                if len(group := self.ties(position)) > 1 and position not in self._ordered:
                    return group, reach.newer
        return None

    def _order_by_outcome(self, group: list[int], good_is_newer: bool) -> Generator[Round, None, None]:
        self._ordered.update(group)
        yield Round({at: Repeat() for at in group if not self.trail.records[at]})
        start = self.order.index(group[0])
        group.sort(key=lambda at: self.trail.tally(at).bad - self.trail.tally(at).good, reverse=good_is_newer)
        self.order[start : start + len(group)] = group
