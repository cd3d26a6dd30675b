"""The values of a search that need no records: builds are positions on a line, oldest first."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from harness.judge import Meaning


@dataclass(frozen=True)
class Tally:
    """Runs of one build that showed the bug, that did not, and that gave no usable answer.

    It is `refused` if the reason for no answer is that the build does not accept the repro.
    """

    fails: int = 0
    passes: int = 0
    skips: int = 0
    refused: bool = False

    def __add__(self, other: Tally) -> Tally:
        refused = self.refused or other.refused
        return Tally(self.fails + other.fails, self.passes + other.passes, self.skips + other.skips, refused)

    @property
    def bad(self) -> bool:
        """One failure convicts, however often the build passed."""
        return self.fails > 0

    @property
    def skipped(self) -> bool:
        return not self.fails and self.skips > 0

    @property
    def good(self) -> bool:
        return self.passes > 0 and not self.fails and not self.skips

    @property
    def untried(self) -> bool:
        return not (self.fails or self.passes or self.skips)

    @property
    def meaning(self) -> Meaning:
        if self.bad:
            return "bad"
        return "good" if self.good else "skipped"


@dataclass(frozen=True)
class Choice:
    """The position to run next, up to `runs` times. `suspects` builds may still be the one."""

    index: int
    runs: int = 1
    suspects: int = 0


@dataclass(frozen=True)
class Edge:
    """A bad build, the nearest good one if there is any, and those between or beyond with no answer."""

    good: int | None
    bad: int
    untested: tuple[int, ...] = ()
    # Only the edge of a flaky bug has one.
    confidence: float | None = None
    # Whether the good side is the newer, so that this is where the bug was fixed.
    newer: bool = False


def coarse_to_fine(count: int) -> Iterator[int]:
    """Every position once: the last, the first, the middle, then the quarters, and so on."""
    if count > 0:
        yield count - 1
    if count > 1:
        yield 0
    spans = deque([(0, count - 1)])
    while spans:
        low, high = spans.popleft()
        if high - low > 1:
            middle = (low + high) // 2
            yield middle
            spans += [(middle, high), (low, middle)]
