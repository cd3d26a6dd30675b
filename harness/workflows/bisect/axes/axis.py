"""What every axis provides: ordered points, each of which gives a cell and describes itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from harness.model.builds import Commit
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.search.trail import Point
from harness.workflows.bisect.question import Question
from harness.workflows.session import Session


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
    """

    name: str
    python: str
    scope: str
    points: Sequence[Point]
    good: int | None
    bad: int | None

    @classmethod
    @abstractmethod
    def answers(cls, question: Question) -> bool:
        """Whether the question is about this axis."""

    @classmethod
    @abstractmethod
    def ask(cls, session: Session, question: Question, repro: Repro) -> Self:
        """Raises BadInput for bounds that are not on it."""

    @abstractmethod
    def cell(self, position: int) -> Cell: ...

    @abstractmethod
    def side(self, position: int, record: Record) -> Side:
        """`record` was measured there."""

    def link(self, older: Side, newer: Side) -> str | None:
        """A page of what changed between the two."""
        return None

    def remarks(self, older: int, newer: int) -> list[str]:
        """What else the user should know about an edge between these two."""
        return []
