"""Decides which candidates are run, and keeps the smallest that holds.

A candidate holds if it shows the bug on the bad build and passes on the good one. Most that do the first also do the
second, and the good build's runs are the long ones, since they go to the end. So the good build is at first asked only
after a few steps, a few runs, or a step that halves the size. Once it has objected, the reduction goes back to the last
step that it accepts, and from then on it is asked about each. Only a draft that both have judged is called the best.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Protocol

from harness.reduce.draft import Draft
from harness.system.threads import in_parallel

UNCHECKED_STEPS, UNCHECKED_RUNS = 4, 10


class Oracle(Protocol):
    def shows_bug(self, draft: Draft) -> bool: ...

    def passes(self, draft: Draft) -> bool:
        """On the good build. True if there is none."""


@dataclass(frozen=True)
class Taken:
    """The position of the candidate that held. `beyond` tells, of later ones that ran beside it, which show the bug."""

    position: int
    beyond: dict[int, bool] = field(default_factory=dict)


class OutOfTime(Exception):
    """The deadline has passed."""


class _Strayed(Exception):
    """The good build objected to steps already taken, so the pass that took them must start again."""


class Problem:
    """`history` is each draft that was the best in its turn, from the original on. `on_best` hears of each."""

    def __init__(
        self,
        original: Draft,
        oracle: Oracle,
        *,
        jobs: int = 1,
        deadline: float = inf,
        on_best: Callable[[Draft], None] = lambda _: None,
    ) -> None:
        self.history = [original]
        self._oracle, self._jobs, self._deadline, self._on_best = oracle, jobs, deadline, on_best
        self._checked = original
        self._unchecked: list[Draft] = []
        self._most_unchecked, self._runs_unchecked = UNCHECKED_STEPS, 0
        self._shows = {original.key: True}
        self._passes = {original.key: True}
        self._visited = {original.key}

    @property
    def current(self) -> Draft:
        """What the passes work on. It may be larger than the best, as after a call is inlined."""
        return self._unchecked[-1] if self._unchecked else self._checked

    @property
    def best(self) -> Draft:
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

    def first(self, candidates: Iterable[Draft | None]) -> Taken | None:
        """Moves to the first candidate that holds. None is one that cannot work."""
        for wave in self._waves(candidates):
            unknown = {draft.key: draft for _, draft in wave if draft.key not in self._shows}
            for draft, shows in in_parallel(self._oracle.shows_bug, unknown.values(), self._jobs):
                self._shows[draft.key] = shows
            self._runs_unchecked += len(unknown) if self._unchecked else 0
            for position, draft in wave:
                if self._shows[draft.key] and (self._most_unchecked > 1 or self._is_good(draft)):
                    self._move_to(draft)
                    return Taken(position, {at: self._shows[other.key] for at, other in wave if at > position})
            if self._runs_unchecked >= UNCHECKED_RUNS and not self._settle():
                raise _Strayed
        return None

    def _waves(self, candidates: Iterable[Draft | None]) -> Iterator[list[tuple[int, Draft]]]:
        """Runs after a success in its wave tell less, so waves widen to all the cores only while none comes."""
        wave: list[tuple[int, Draft]] = []
        width = min(self._jobs, 2)
        for position, draft in enumerate(candidates):
            if time.monotonic() > self._deadline:
                raise OutOfTime
            if draft is None or draft.key in self._visited:
                continue
            if self._shows.get(draft.key) is False or self._passes.get(draft.key) is False:
                continue
            wave.append((position, draft))
            if len(wave) == width or draft.key in self._shows:
                yield wave
                wave, width = [], min(self._jobs, 2 * width)
        yield wave

    def _move_to(self, draft: Draft) -> None:
        self._visited.add(draft.key)
        self._unchecked.append(draft)
        is_due = len(self._unchecked) >= self._most_unchecked or 2 * draft.lines <= self.best.lines
        if is_due and not self._settle():
            raise _Strayed

    def _is_good(self, draft: Draft) -> bool:
        if draft.key not in self._passes:
            self._passes[draft.key] = self._oracle.passes(draft)
        return self._passes[draft.key]

    def _settle(self) -> bool:
        """Asks the good build about the latest step. False if that had to be taken back."""
        steps, self._unchecked, self._runs_unchecked = self._unchecked, [], 0
        all_stand = True
        while steps and not self._is_good(steps[-1]):
            self._visited.discard(steps.pop().key)
            self._most_unchecked, all_stand = 1, False
        if steps:
            self._checked = steps[-1]
            if self._checked.size < self.best.size:
                self.history.append(self._checked)
                self._on_best(self._checked)
        return all_stand
