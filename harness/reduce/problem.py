"""Decides which candidates are run, and keeps the smallest that holds.

A candidate holds if it shows the bug on the bad build and passes on the good one. Most that do the first also do the
second, and the good build's runs are the long ones, since they go to the end. So the good build is at first asked only
after a few steps, a few runs, or a step that halves the size. Once it has objected, the reduction goes back to the last
step that it accepts, and from then on it is asked about each. Only a candidate that both have judged is the best.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Protocol

from harness.reduce.candidate import Candidate
from harness.system.threads import in_parallel

UNCHECKED_STEPS, UNCHECKED_RUNS = 4, 10


class Oracle(Protocol):
    """Runs a candidate on the builds."""

    def shows_bug(self, candidate: Candidate) -> bool: ...

    def passes(self, candidate: Candidate) -> bool:
        """On the good build. True if there is none."""


@dataclass(frozen=True)
class Taken:
    """Which of the offered candidates held. `beyond` tells, of later ones that ran beside it, which show the bug."""

    position: int
    beyond: dict[int, bool] = field(default_factory=dict)


class OutOfTime(Exception):
    """The deadline has passed."""


class _Strayed(Exception):
    """The good build objected to steps already taken, so the pass that took them must start again."""


class Problem:
    """The state of one reduction: where it stands, and what the builds have said of each candidate.

    `history` is each candidate that was the best in its turn, from the original on. `on_best` hears of each.
    """

    def __init__(
        self,
        original: Candidate,
        oracle: Oracle,
        *,
        jobs: int = 1,
        deadline: float = inf,
        on_best: Callable[[Candidate], None] = lambda _: None,
    ) -> None:
        self.history = [original]
        self._oracle, self._jobs, self._deadline, self._on_best = oracle, jobs, deadline, on_best
        self._checked = original
        self._unchecked: list[Candidate] = []
        self._runs_unchecked = 0
        self._checks_each_step = False  # until the good build has objected once
        self._shows = {original.key: True}
        self._passes = {original.key: True}
        self._visited = {original.key}

    @property
    def current(self) -> Candidate:
        """What the passes work on. It may be larger than the best, as after a call is inlined."""
        return self._unchecked[-1] if self._unchecked else self._checked

    @property
    def best(self) -> Candidate:
        return self.history[-1]

    def attempt(self, reduction: Callable[[], object]) -> None:
        """Runs passes, and leaves no step unchecked. Raises OutOfTime."""
        while True:
            try:
                reduction()
            except _Strayed:
                continue
            except OutOfTime:
                self._settle()
                raise
            if self._settle():
                return

    def first(self, candidates: Iterable[Candidate | None]) -> Taken | None:
        """Moves to the first candidate that holds. None is one that cannot work."""
        for wave in self._waves(candidates):
            unknown = {candidate.key: candidate for _, candidate in wave if candidate.key not in self._shows}
            for candidate, shows in in_parallel(self._oracle.shows_bug, unknown.values(), self._jobs):
                self._shows[candidate.key] = shows
            if self._unchecked:
                self._runs_unchecked += len(unknown)
            for position, candidate in wave:
                if self._holds(candidate):
                    self._move_to(candidate)
                    beyond = {later: self._shows[other.key] for later, other in wave if later > position}
                    return Taken(position, beyond)
            if self._runs_unchecked >= UNCHECKED_RUNS and not self._settle():
                raise _Strayed
        return None

    def _waves(self, candidates: Iterable[Candidate | None]) -> Iterator[list[tuple[int, Candidate]]]:
        """Runs after a success in its wave tell less, so waves widen to all the cores only while none comes."""
        wave: list[tuple[int, Candidate]] = []
        width = min(self._jobs, 2)
        for position, candidate in enumerate(candidates):
            if time.monotonic() > self._deadline:
                raise OutOfTime
            if candidate is None or candidate.key in self._visited:
                continue
            if self._shows.get(candidate.key) is False or self._passes.get(candidate.key) is False:
                continue
            wave.append((position, candidate))
            if len(wave) == width or candidate.key in self._shows:
                yield wave
                wave, width = [], min(self._jobs, 2 * width)
        yield wave

    def _holds(self, candidate: Candidate) -> bool:
        if not self._shows[candidate.key]:
            return False
        return self._is_good(candidate) if self._checks_each_step else True

    def _move_to(self, candidate: Candidate) -> None:
        self._visited.add(candidate.key)
        self._unchecked.append(candidate)
        is_halved = 2 * candidate.lines <= self.best.lines
        is_due = self._checks_each_step or is_halved or len(self._unchecked) >= UNCHECKED_STEPS
        if is_due and not self._settle():
            raise _Strayed

    def _is_good(self, candidate: Candidate) -> bool:
        if candidate.key not in self._passes:
            self._passes[candidate.key] = self._oracle.passes(candidate)
        return self._passes[candidate.key]

    def _settle(self) -> bool:
        """Asks the good build about the latest step. False if that had to be taken back."""
        steps = self._unchecked
        self._unchecked = []
        self._runs_unchecked = 0
        all_stand = True
        while steps and not self._is_good(steps[-1]):
            self._visited.discard(steps.pop().key)
            self._checks_each_step = True
            all_stand = False
        if steps:
            self._checked = steps[-1]
            if self._checked.size < self.best.size:
                self.history.append(self._checked)
                self._on_best(self._checked)
        return all_stand
