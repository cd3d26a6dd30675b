"""For a criterion that needs several runs, or a good build to compare with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.model.repros import Repeat
from harness.search.observations import coarse_to_fine
from harness.search.trail import NoAnswer, Round, Trail


class Weighing:
    """`baseline` is the position that the others are compared with, once there is one."""

    def __init__(self, trail: Trail, baseline: int | None) -> None:
        self._trail, self.baseline = trail, baseline if trail.criterion.relative else None

    def settle(self, current: Round) -> Iterator[Round]:
        """A round, and then more until each position is clearly on one side or cannot be told.

        They go one run at a time, each beside a run of the baseline, so that a busy spell slows both.
        """
        trail = self._trail
        while True:
            yield replace(current, stop_after=trail.criterion.stop_after)
            self.compare()
            unsure = [at for at in trail.records if any(trail.criterion.judge(r).wants_more for r in trail.results(at))]
            unsure = [at for at in unsure if trail.can_answer(at)]
            if not unsure:
                return
            beside = [self.baseline] if self.baseline is not None and trail.criterion.unit else []
            current = Round(dict.fromkeys([*beside, *unsure], Repeat()))

    def compare(self) -> None:
        if self.baseline is not None and self._trail.records[self.baseline]:
            self._trail.criterion = self._trail.criterion.with_baseline(self._trail.summary(self.baseline))

    def start(self, span: Sequence[int], bad: int | None, width: int) -> Iterator[Round]:
        """Runs the baseline first, so that a slow run can be stopped early. If none was given, looks for one."""
        trail = self._trail
        if not trail.criterion.relative:
            return
        if self.baseline is None:
            yield from self._find(span, bad, width)
        assert self.baseline is not None
        yield Round({self.baseline: Repeat()})
        self.compare()

    def _find(self, span: Sequence[int], bad: int | None, width: int) -> Iterator[Round]:
        """The position with the smallest figure so far, as soon as the bad end, or any other, is past it."""
        trail, criterion = self._trail, self._trail.criterion
        if not criterion.unit:
            raise NoAnswer("Nothing says which output is the right one. Give a build that has it with --good.")
        order = [span[index] for index in coarse_to_fine(len(span))]
        waiting = [at for at in dict.fromkeys([bad, *order]) if at is not None and not trail.records[at]]
        while True:
            figures = {
                at: figure for at in span if trail.records[at] and (figure := criterion.figure(trail.summary(at)))
            }
            clean = [at for at in figures if trail.summary(at).outcome == "clean"]
            if clean:
                lowest = min(clean, key=figures.__getitem__)
                limit = criterion.with_baseline(trail.summary(lowest)).limit or 0
                if any(figure > limit for at, figure in figures.items() if bad in (None, at)):
                    self.baseline = lowest
                    return
            if not waiting:
                which = "any other" if bad is None else trail.points[bad].title
                raise NoAnswer(f"No build takes so much less than {which}: {len(figures)} of {len(span)} could run.")
            yield Round(dict.fromkeys(waiting[:width], Repeat()), "Looking for a build to compare with")
            del waiting[:width]
