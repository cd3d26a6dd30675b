"""What a search is given, what it asks for, and how it gives up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.model.repros import Repeat


@dataclass(frozen=True)
class Point:
    """One position of a line, as messages name it: in short, and in full."""

    label: str
    title: str
    # Points with the same tie are in no known order.
    tie: object = None
    # The later positions that came out before this one, as they do before a backport.
    preceded_by: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Line:
    """The points to search, oldest first, and the positions of the ends that the user gave."""

    points: Sequence[Point]
    good: int | None = None
    bad: int | None = None
    # For a line whose positions are dear and often give no answer: those to try first, which may be none.
    # They count only between two given ends.
    suspects: Sequence[int] | None = None

    @property
    def span(self) -> range:
        """The positions that the ends leave to be searched."""
        if self.good is not None and self.bad is not None:
            return range(min(self.good, self.bad), max(self.good, self.bad) + 1)
        return range(self.good or 0, len(self.points))


@dataclass(frozen=True)
class Limits:
    """How hard to search. A flaky search stops at this `confidence`, or after these `seconds`."""

    confidence: float = 0.99
    seconds: float = 600.0
    assume_flaky: bool = False
    # How many runs can go side by side.
    width: int = 1
    # Whether a bad end that passes is run again, in case the bug is flaky.
    retry_bad_end: bool = True
    # Whether the two sides of an edge are run again. A search that only says where to search next does without.
    confirm: bool = True
    # Whether stored runs count in full. If not, each cell's count as one, and an edge is confirmed anew.
    counts_stored: bool = False
    # Whether positions within a stretch of refusals go unrun, as refusals.py explains.
    spares_refusals: bool = False
    # Whether a spare core runs the position that would come next if the search for a good one must go on.
    looks_ahead: bool = False
    # The seconds that a run may take. Given that, runs of a hang that spins are cut short, as spins.py explains.
    budget: float | None = None


@dataclass(frozen=True)
class Round:
    """Runs that can go side by side, by position, and what to tell the user about them."""

    requests: dict[int, Repeat]
    remark: str = ""
    # The seconds after which a run need not go on.
    stop_after: float | None = None
    # The same for single positions, whose runs are probably never going to end.
    short_budgets: dict[int, float] = field(default_factory=dict)


class NoAnswer(Exception):
    """The search stops with no culprit. The message explains why."""


class BadEndPasses(NoAnswer):
    """The bug does not show at the bad end, or anywhere if none was given."""


class GoodEndFails(NoAnswer):
    """The good end shows the very bug."""
