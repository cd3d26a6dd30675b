"""What a bisection found, as it is stored and shown."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from harness.model.commits import Culprit, Range, Suspect, Symbols, suspect_lines
from harness.model.locations import Location


@dataclass(frozen=True)
class Change:
    """One edge of a bug's window. docs/bisect.md describes each field."""

    good: str | None
    bad: str
    untested: tuple[str, ...] = ()
    confidence: float | None = None
    direction: Literal["broke", "fixed"] = "broke"
    reason: str | None = None
    sentence: str = ""
    good_package: str | None = None
    bad_package: str | None = None
    good_date: str | None = None
    bad_date: str | None = None
    good_commit: str | None = None
    bad_commit: str | None = None
    compare: str | None = None
    exact: bool | None = None
    notes: tuple[str, ...] = ()
    difference: str | None = None
    symbols: Symbols | None = None
    upstream: tuple[Range, ...] = ()
    suspects: tuple[Suspect, ...] = ()
    culprit: Culprit | None = None
    location: Location | None = None
    tests: tuple[str, ...] = ()
    triage: str | None = None

    @property
    def details(self) -> list[str]:
        """The two builds, what is known to lie between them, and the notes."""
        lines = [_side("bad", self.bad_package, self.bad, self.bad_date, self.bad_commit)]
        if self.good:
            lines.insert(0, _side("good", self.good_package, self.good, self.good_date, self.good_commit))
        if self.direction == "fixed":
            lines.reverse()
        if self.compare:
            lines.append(f"changes ({'exact' if self.exact else 'approximate'}): {self.compare}")
        if self.symbols:
            lines += self.symbols.lines
        for pinned in self.upstream:
            lines += [f"upstream {pinned}", *pinned.notes]
        if self.culprit:
            lines.append(f"{'fixed' if self.direction == 'fixed' else 'broken'} by commit {self.culprit}")
        if not self.culprit or self.culprit.untested:
            lines += suspect_lines(self.suspects)
        return [*lines, *self.notes]


@dataclass(frozen=True)
class Step:
    """One line of a bisection's trail. If it was `held`, all else was installed as for the build beside it."""

    version: str
    label: str
    runs: int
    taken_as: str
    cached: bool = False
    held: bool = False
    yanked: bool = False
    figure: float | None = None
    position: int = 0

    def __str__(self) -> str:
        words = [self.label]
        if self.runs > 1:
            words.append(f"{self.runs} runs")
        if self.cached:
            words.append("cached")
        if self.held:
            words.append("all else equal")
        if self.yanked:
            words.append("yanked")
        return ", ".join(words)


@dataclass(frozen=True)
class Bisection:
    """The answer to one question, with the trail of builds that bears it out.

    Where the bug is a figure, each step has its own, in `unit`, and those over `limit` are bad.
    """

    repro: str
    family: str
    python: str
    answer: str
    answered: bool
    changes: tuple[Change, ...] = ()
    trail: tuple[Step, ...] = ()
    notes: tuple[str, ...] = ()
    bounds: str = ""
    measured_at: str = ""
    unit: str = ""
    limit: float | None = None


def locations_in(changes: Iterable[Change]) -> list[tuple[str, Location]]:
    """Each distinct one, after the name of its bad build."""
    found = ((f"{change.bad_package} {change.bad}", change.location) for change in changes if change.location)
    return list(dict.fromkeys(found))


def _side(name: str, package: str | None, version: str, date: str | None, commit: str | None) -> str:
    parts = [f"{name}: {package} {version}", date, f"commit {commit}" if commit else None]
    return ", ".join(filter(None, parts))
