"""One edge of a window: a bounded search laid over a history, in either direction, with or without a good end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.search import bounded
from harness.search.observations import Choice, Edge, Tally, coarse_to_fine

FLAKY_FOOTHOLD = 30  # passes before a flaky search stops looking further out
BEYOND_SKIPS = 8  # builds to try past the point where answers stop, before an edge is called open


@dataclass(frozen=True)
class Walk:
    """From the bad build `anchor` towards `end`, which is known to be good unless the walk is `outward`.

    `confidence` is None when the bug is taken to be deterministic.
    """

    anchor: int
    end: int
    outward: bool = False
    confidence: float | None = None

    def choose(self, tallies: Sequence[Tally]) -> Choice | None:
        line = self._line(tallies)
        if self.outward and self._foothold(line) is None:
            choice = self._look_further(line)
        elif self.confidence is None:
            choice = bounded.choose(line)
        else:
            choice = bounded.choose_flaky(line, self.confidence)
        return replace(choice, index=self._positions[choice.index]) if choice else None

    def conclude(self, tallies: Sequence[Tally]) -> Edge:
        found = bounded.edge(self._line(tallies), flaky=self.confidence is not None)
        at = self._positions
        untested = tuple(sorted(at[index] for index in found.untested))
        return Edge(None if found.good is None else at[found.good], at[found.bad], untested, found.confidence)

    @property
    def _positions(self) -> range:
        step = 1 if self.end <= self.anchor else -1
        return range(self.end, self.anchor + step, step)

    @property
    def _passes_needed(self) -> int:
        return 1 if self.confidence is None else FLAKY_FOOTHOLD

    def _line(self, tallies: Sequence[Tally]) -> list[Tally]:
        line = [tallies[index] for index in self._positions]
        beyond = (self._foothold(line) or 0) if self.outward else 0
        # A failure past a good build belongs to another window.
        return [Tally(skips=1) if tally.bad else tally for tally in line[:beyond]] + line[beyond:]

    def _foothold(self, line: Sequence[Tally]) -> int | None:
        """The good build nearest to the anchor."""
        sure = (i for i in reversed(range(len(line))) if line[i].good and line[i].passes >= self._passes_needed)
        return next(sure, None)

    def _look_further(self, line: Sequence[Tally]) -> Choice | None:
        """Steps of doubling length to the end of the history, then into what the steps passed over."""
        last = len(line) - 1
        strides = [max(0, last - 2**power) for power in range(last.bit_length() + 1)]
        outermost = next(index for index, tally in enumerate(line) if tally.bad)
        next_skip = max((index for index in range(outermost) if line[index].skipped), default=-1)
        gap = [(next_skip + outermost) // 2] if outermost - next_skip > 1 else []
        beyond = list(coarse_to_fine(next_skip + 1))[:BEYOND_SKIPS]
        for index in [*strides, *gap, *beyond]:
            if not line[index].bad and not line[index].skipped:
                return Choice(index, self._passes_needed - line[index].passes, outermost)
        return None
