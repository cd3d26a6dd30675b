"""What every axis provides: ordered points, each of which gives a cell and describes itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from harness.model.builds import Build, Commit, Family
from harness.model.errors import Unavailable
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.search.guides import Guide
from harness.search.trail import Point
from harness.workflows.bisect.question import Question
from harness.workflows.session import Session

if TYPE_CHECKING:
    from harness.workflows.bisect.inquiry import Inquiry, Result


@dataclass(frozen=True)
class Side:
    """One position, as an answer names it."""

    package: str
    version: str
    date: str | None = None
    commit: Commit | None = None
    yanked: bool = False

    @property
    def title(self) -> str:
        return f"{self.package} {self.version} (yanked)" if self.yanked else f"{self.package} {self.version}"


class Axis(ABC):
    """`points` are oldest first. `good` and `bad` are the positions of the ends that the user gave.

    `name` is what varies, `python` what it runs on, and `scope` says both for the first line of output.

    It `isolates` if a final pair is to be run again with all else equal, and `looks_ahead` if resolving a cell that
    may not be needed costs little. If making a cell `is_cheap`, earlier records are sought for every position first.
    It `has_header` if its positions are builds that a corpus can expect something of. A `guide` chooses the next
    position in place of plain halving.
    """

    isolates = has_header = False
    looks_ahead = is_cheap = True
    guide: Guide | None = None

    name: str
    python: str
    scope: str
    points: Sequence[Point]
    good: int | None
    bad: int | None

    @abstractmethod
    def cell(self, position: int) -> Cell: ...

    @abstractmethod
    def side(self, position: int, record: Record) -> Side:
        """`record` was measured there."""

    def is_at_hand(self, position: int) -> bool:
        return self.is_cheap

    def obstacle(self, position: int) -> Unavailable | None:
        """Why its cell cannot be run, where the axis knows that and the backend does not."""
        return None

    def release(self, position: int) -> tuple[Family, Build] | None:
        """The build there, if it is one that has commits behind it."""
        return None

    @property
    def bounds(self) -> str:
        ends = (("good", self.good), ("bad", self.bad))
        return " ".join(f"--{name} {self.points[end].label}" for name, end in ends if end is not None)

    def pursue(self, inquiry: Inquiry) -> Result:
        """The whole answer, which may take more searches than this axis's own."""
        return inquiry.search(self)

    def objection(self, good: int, bad: int) -> str | None:
        """Why a good and a bad position side by side still prove nothing, if they do not."""
        return None

    def link(self, older: Side, newer: Side) -> str | None:
        """A page of what changed between the two."""
        return None

    def remarks(self, older: int, newer: int) -> list[str]:
        """What else the user should know about an edge between these two."""
        return []


class AskedAxis(Axis):
    """One that a command line can ask for. Any other is made by an axis that goes on with it."""

    @classmethod
    @abstractmethod
    def answers(cls, question: Question) -> bool:
        """Whether the question is about this axis."""

    @classmethod
    @abstractmethod
    def ask(cls, session: Session, question: Question, repro: Repro) -> Self:
        """Raises BadInput for bounds that are not on it."""
