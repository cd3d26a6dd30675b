"""From a bad position, asks for runs until every edge is found and confirmed."""

from __future__ import annotations

import time
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, log2

from harness.judge.hangs import spins
from harness.model.repros import Repeat
from harness.search.ends import check_good
from harness.search.halving import choose_by_suspects
from harness.search.line import Limits, Line, NoAnswer, Round
from harness.search.ordering import Ordering
from harness.search.positions import Choice, Edge, Tally
from harness.search.spins import guesses, wait_for
from harness.search.trail import Trail
from harness.search.walk import FLAKY_FOOTHOLD, Walk
from harness.system.text import count

CONFIRMATIONS = 3
SAMPLE_SECONDS = 1.5  # beyond the confirmations, a quick repro is run for this long on each side
SAMPLE_GOOD, SAMPLE_BAD = 60, 20
MOST_WITHOUT_A_GOOD_ONE = 40  # positions that are run before the search gives up


@dataclass(frozen=True)
class Frontier:
    """How the search stands in one direction: the edge so far, and what to run next if that is not yet the answer."""

    edge: Edge
    choice: Choice | None


class Narrowing:
    """The search outward from the bad position `anchor`: towards the good end if both were given, else both ways."""

    def __init__(self, trail: Trail, line: Line, anchor: int, limits: Limits) -> None:
        self.anchor = anchor
        self.ordering = Ordering(trail, anchor, set() if line.good is None else {line.good})
        self.unlooked = 0
        self.gave_up = False
        self._trail, self._line, self._limits = trail, line, limits
        self._has_both_ends = line.good is not None and line.bad is not None
        self._confirmed: set[int] = set()

    @property
    def flaky(self) -> bool:
        return self._limits.assume_flaky or self._trail.flaky

    def rounds(self) -> Generator[Round, None, list[Edge]]:
        """Any run may overturn what was believed, so each turn of the loop starts again from the tallies."""
        deadline = None
        while True:
            self._check_ends()
            if self.flaky and deadline is None:
                deadline = time.monotonic() + self._limits.seconds
                goal = f"{self._limits.confidence:.0%} confidence, for at most {self._limits.seconds:g} s"
                yield Round({}, f"Allowing for a flaky failure: repeating up to {goal}.")
            in_time = deadline is None or time.monotonic() < deadline

            self._trail.settle_refusals()
            looks = self._settle_drift()
            if self._is_hopeless(looks):
                self.gave_up = True
                return [each.edge for each in self._frontiers_with({})]
            if looks and in_time:
                yield _round_of(looks, "The failures differ: looking between them for a good build")
                continue

            frontiers = self.frontiers()
            choices = [each.choice for each in frontiers if each.choice]
            if choices and in_time:
                remarks = [self._describe(each.edge, each.choice) for each in frontiers if each.choice]
                choices += self._further_out(frontiers, choices)
                steps = [] if self._is_last_step(frontiers) else [choice.index for choice in choices]
                yield self._cut_short(_round_of(choices, "\n".join(remarks)), steps)
                continue

            edges = [each.edge for each in frontiers]
            if guessed := [edge.bad for edge in edges if not self._trail.has_run(edge.bad)]:
                yield Round(dict.fromkeys(guessed, Repeat()), f"Giving {self._labels(guessed)} the whole budget")
                continue
            was_reordered = yield from self.ordering.correct(edges)
            if was_reordered:
                continue
            confirmation = self._confirmation(edges)
            if confirmation is None:
                return edges
            yield confirmation

    def frontiers(self, supposed: Mapping[int, Tally] | None = None) -> list[Frontier]:
        """For each direction, with any `supposed` results added."""
        return self._frontiers_with({**guesses(self._trail, self._wait), **(supposed or {})})

    def _frontiers_with(self, supposed: Mapping[int, Tally]) -> list[Frontier]:
        positions, flaky = self.ordering.positions, self.flaky
        tallies = [self._trail.tally(at) + supposed.get(at, Tally()) for at in positions]
        found = []
        for newer in self._directions():
            # A walk counts along the tallies, whose order may no longer be the line's.
            walk = self._walk(newer=newer, flaky=flaky)
            edge, choice = _on_line(walk.conclude(tallies), positions, newer=newer), walk.choose(tallies)
            if choice:
                position = positions[choice.index]
                if self._line.suspects is not None and self._has_both_ends and not (flaky or supposed):
                    untried = {at for at in edge.untested if self._trail.tally(at).untried}
                    position = choose_by_suspects(edge, untried, self._line.suspects)
                choice = replace(choice, index=position)
            found.append(Frontier(edge, choice))
        return found

    def _further_out(self, frontiers: Sequence[Frontier], choices: Sequence[Choice]) -> list[Choice]:
        """For a spare core: the next step away from the bad end, should the one that is now taken be bad too."""
        if not self._limits.looks_ahead or self.flaky or len(choices) >= self._limits.width:
            return []
        outward = {each.choice.index: Tally(fails=1) for each in frontiers if each.choice and each.edge.good is None}
        further = [each.choice for each in self.frontiers(outward) if each.choice] if outward else []
        return [choice for choice in further if choice not in choices]

    @property
    def _wait(self) -> float | None:
        """A flaky search counts every failure, so it takes no guess for one."""
        wait = wait_for(self._trail, self.anchor, self._limits.budget)
        return None if wait is None or self.flaky else wait

    def _is_last_step(self, frontiers: Sequence[Frontier]) -> bool:
        """Whether one position is left in all. If that is bad it is the edge, and needs the whole budget anyway."""
        left = sum(len(each.edge.untested) for each in frontiers if each.choice)
        return left == 1 and all(each.choice or self._trail.has_run(each.edge.bad) for each in frontiers)

    def _cut_short(self, current: Round, positions: Sequence[int]) -> Round:
        wait = self._wait
        return replace(current, short_budgets=dict.fromkeys(positions, wait)) if wait else current

    def _directions(self) -> list[bool]:
        """For each, whether it goes towards newer positions."""
        good = self._line.good
        if good is not None and self._has_both_ends:
            return [good > self.anchor]
        return [False, True]

    def _walk(self, *, newer: bool, flaky: bool) -> Walk:
        positions, good = self.ordering.positions, self._line.good
        if good is not None and newer == (good > self.anchor):
            end = positions.index(good)
        else:
            end = len(positions) - 1 if newer else 0
        confidence = self._limits.confidence if flaky else None
        return Walk(positions.index(self.anchor), end, not self._has_both_ends, confidence)

    def _check_ends(self) -> None:
        if self._line.good is not None:
            check_good(self._trail, self._line.good)
        if not self._trail.tally(self.anchor).bad:  # more runs can bring a figure back under its limit
            title = self._trail.points[self.anchor].title
            raise NoAnswer(f"With more runs the two sides are not clearly apart: {title} is not past the limit.")

    def _is_hopeless(self, looks: Sequence[Choice]) -> bool:
        """Whether it would go on, though so many positions have run and none is good."""
        trail = self._trail
        ran = [at for at in self.ordering.positions if trail.has_run(at) and trail.summary(at).has_verdict]
        if len(ran) < MOST_WITHOUT_A_GOOD_ONE or self._has_both_ends or any(trail.tally(at).good for at in ran):
            return False
        return bool(looks) or any(each.choice for each in self.frontiers())

    def _settle_drift(self) -> list[Choice]:
        """Returns the runs that would tell whether the failures that differ are the bug."""
        positions = self.ordering.positions
        start = positions.index(self.anchor)
        sides = [positions[start + 1 :] if newer else positions[:start][::-1] for newer in self._directions()]
        drifts = self._trail.settle_drift(sides, FLAKY_FOOTHOLD if self.flaky else 1)
        self.unlooked = sum(drift.unlooked for drift in drifts)
        return [drift.look for drift in drifts if drift.look]

    def _confirmation(self, edges: list[Edge]) -> Round | None:
        """Repeats on either side of each edge, to catch a bug that only seems steady. A flaky search has made them."""
        if self.flaky or not self._limits.confirm:
            return None
        samples = {edge.bad: SAMPLE_BAD for edge in edges if edge.good is not None}  # the slower ones first
        samples |= {edge.good: SAMPLE_GOOD for edge in edges if edge.good is not None}
        requests = {}
        for position, most in samples.items():
            if not self._is_confirmed(position, Repeat(CONFIRMATIONS, most, SAMPLE_SECONDS)):
                least = max(1, CONFIRMATIONS - self._trail.real_runs(position))
                requests[position] = Repeat(least, most, SAMPLE_SECONDS)
        if not requests:
            return None
        self._confirmed.update(requests)
        current = Round(requests, f"Confirming {self._labels(list(requests))}")
        return self._cut_short(current, [position for position in requests if self._trail.tally(position).bad])

    def _is_confirmed(self, position: int, repeat: Repeat) -> bool:
        if position in self._confirmed or self._trail.has_had(position, repeat):
            return True
        return self._is_steady_and_dear(position)

    def _is_steady_and_dear(self, position: int) -> bool:
        """A hang that spins costs its whole budget each time, so the runs of all bad builds count as its own."""
        trail = self._trail
        failure = trail.failure(position)
        if not failure or not spins(failure) or trail.judge.criterion.pools:
            return False
        tallies = [*map(trail.tally, self.ordering.positions), *guesses(trail, self._wait).values()]
        return sum(tally.fails for tally in tallies) >= CONFIRMATIONS

    def _labels(self, positions: Sequence[int]) -> str:
        return " and ".join(self._trail.points[position].label for position in positions)

    def _describe(self, edge: Edge, choice: Choice) -> str:
        bad = self._trail.points[edge.bad].label
        if edge.good is None:
            return f"Looking beyond {bad} for a good build"
        span = f"Between {self._trail.points[edge.good].label} and {bad}: {count(choice.suspects, 'suspect')}"
        if edge.confidence is None:
            steps = ceil(log2(max(2, choice.suspects)))
            return f"{span}, about {count(steps, 'step')} left"
        return f"{span}, {edge.confidence:.0%} sure of that pair"


def _round_of(choices: Sequence[Choice], remark: str) -> Round:
    return Round({choice.index: Repeat(1, choice.runs, until_failure=True) for choice in choices}, remark)


def _on_line(edge: Edge, positions: Sequence[int], *, newer: bool) -> Edge:
    good = None if edge.good is None else positions[edge.good]
    return Edge(good, positions[edge.bad], tuple(positions[index] for index in edge.untested), edge.confidence, newer)
