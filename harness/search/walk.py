"""One edge of a window: halving laid over a history, in either direction, with or without a good end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.search import halving
from harness.search.positions import Choice, Edge, Tally, coarse_to_fine

FLAKY_FOOTHOLD = 30  # passes before a flaky search stops looking further out
BEYOND_SKIPS = 8  # builds to try past the point where answers stop, before an edge is called open


@dataclass(frozen=True)
class Walk:
    """The way from the bad build `anchor` to `end`, which is known to be good unless the walk is `outward`.

    An outward walk first looks for a good build, its foothold, and then halves like any other.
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
            choice = halving.choose(line)
        else:
            choice = halving.choose_flaky(line, self.confidence)
        return replace(choice, index=self._positions[choice.index]) if choice else None

    def conclude(self, tallies: Sequence[Tally]) -> Edge:
        found = halving.edge(self._line(tallies), flaky=self.confidence is not None)
        positions = self._positions
        good = None if found.good is None else positions[found.good]
        untested = tuple(sorted(positions[index] for index in found.untested))
        return Edge(good, positions[found.bad], untested, found.confidence)

    @property
    def _positions(self) -> range:
        """From the end to the anchor, since halving wants the bad build last."""
        step = 1 if self.end <= self.anchor else -1
        return range(self.end, self.anchor + step, step)

    @property
    def _passes_needed(self) -> int:
        return 1 if self.confidence is None else FLAKY_FOOTHOLD

    def _line(self, tallies: Sequence[Tally]) -> list[Tally]:
        line = [tallies[index] for index in self._positions]
        if self.outward:
            for index in range(self._foothold(line) or 0):
                if line[index].bad:  # a failure past a good build belongs to another window
                    line[index] = Tally(skips=1)
        return line

    def _foothold(self, line: Sequence[Tally]) -> int | None:
        """The good build nearest to the anchor."""
        for index in reversed(range(len(line))):
            if line[index].good and line[index].passes >= self._passes_needed:
                return index
        return None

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
