"""What every axis provides: ordered points, each of which gives a cell and describes itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar

from harness.model.builds import Build, Commit
from harness.model.errors import Unavailable
from harness.model.families import Family
from harness.model.records import Record
from harness.model.repros import Cell
from harness.search.line import Line


@dataclass(frozen=True)
class Heading:
    """How the output names a bisection: what varies, and the Python that it runs on."""

    name: str
    python: str
    # For the first line of output: "on Python 3.11.7, in 9 builds of iree", and "--good 3.2.0 --bad 3.6.0".
    scope: str = ""
    bounds: str = ""


@dataclass(frozen=True)
class Side:
    """One position, as an answer names it. It has a `family` and a `build` if commits may lie behind it."""

    package: str
    version: str
    date: str | None = None
    commit: Commit | None = None
    yanked: bool = False
    family: Family | None = None
    build: Build | None = None

    @property
    def title(self) -> str:
        return f"{self.package} {self.version} (yanked)" if self.yanked else f"{self.package} {self.version}"


class Cost(Enum):
    """What it takes to get a position ready, which decides how much is done before the search asks for it."""

    # It is resolved on a guess that it will be needed.
    LOW = auto()
    # Only its earlier records are looked up.
    HIGH = auto()
    # Even its cell takes a build to make, so it is left alone.
    BUILD = auto()


class NoCell(Exception):
    """A position that cannot be run, where the axis knows that and the backend does not. `cell` is what it would be."""

    def __init__(self, cell: Cell, cause: Unavailable) -> None:
        super().__init__(str(cause))
        self.cell, self.cause = cell, cause


class Axis(ABC):
    """One thing that a bisection varies. A new one needs a `heading`, a `line`, `cell` and `side`."""

    # Whether each position is a published release, with the dependencies of its own day. Those may then be the cause,
    # so an answer is checked with all else equal. And a corpus can expect something of such builds.
    is_published: ClassVar[bool] = False

    def __init__(self, heading: Heading, line: Line) -> None:
        self.heading, self.line = heading, line

    @abstractmethod
    def cell(self, position: int) -> Cell:
        """May raise NoCell."""

    @abstractmethod
    def side(self, position: int, record: Record) -> Side:
        """`record` was measured there."""

    def cost(self, position: int) -> Cost:
        return Cost.LOW

    def objection(self, good: int, bad: int) -> str | None:
        """Why a good and a bad position side by side still prove nothing, if they do not."""
        return None

    def remarks(self, older: int, newer: int) -> list[str]:
        """What else the user should know about an edge between these two."""
        return []


def bounds_of(line: Line) -> str:
    """The ends of a line, as options."""
    ends = {"--good": line.good, "--bad": line.bad}
    return " ".join(f"{option} {line.points[end].label}" for option, end in ends.items() if end is not None)
