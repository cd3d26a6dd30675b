"""What lies between two builds, down to the commit. docs/commits.md describes each field."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from harness.model.errors import abridge

SHORT = 12
SYMBOLS_IN_A_LINE = 12


def short(commit: str) -> str:
    return commit[:SHORT]


def name_of_repository(repository: str) -> str:
    """`llvm-project`, for its address or its folder."""
    return repository.rstrip("/").removesuffix(".git").rstrip("/").rpartition("/")[2].rpartition(":")[2]


@dataclass(frozen=True)
class Symbols:
    """What `libraries` began or ceased to import in the newer build, the most telling first. The rest are counted."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    more_added: int = 0
    more_removed: int = 0
    libraries: tuple[str, ...] = ()

    @property
    def lines(self) -> list[str]:
        lines = []
        for words, names, more in (
            ("newly imported", self.added, self.more_added),
            ("no longer imported", self.removed, self.more_removed),
        ):
            # C++ names are long and say little, so they are spelt out only where there are no others.
            shown = [name for name in names if not name.startswith("_Z")][:SYMBOLS_IN_A_LINE] or names[:2]
            rest = more + len(names) - len(shown)
            if names:
                lines.append(f"{words}: {', '.join(shown)}" + (f" and {rest} more" if rest else ""))
        return lines


@dataclass(frozen=True)
class Range:
    """Two commits of a repository that the builds pin. `commits` lie between them, where that was counted."""

    repository: str
    good: str
    bad: str
    exact: bool
    commits: int | None = None
    compare: str | None = None
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        size = ""
        if self.commits is not None:
            size = ", 1 commit" if self.commits == 1 else f", {self.commits:,} commits"
        ends = f"good {short(self.good)}, bad {short(self.bad)}"
        if self.good == self.bad:
            ends = f"both builds have {short(self.good)}"
        return f"{name_of_repository(self.repository)} ({'exact' if self.exact else 'approximate'}): {ends}{size}"


@dataclass(frozen=True)
class Suspect:
    """A commit that was not run, and the reasons to read it first."""

    repository: str
    commit: str
    subject: str
    evidence: tuple[str, ...]

    def __str__(self) -> str:
        return f"{name_of_repository(self.repository)} {short(self.commit)} {self.subject} ({'; '.join(self.evidence)})"


@dataclass(frozen=True)
class Culprit:
    """The first commit that was shown to behave as the newer build does. Any of the `untested` may be the one."""

    commit: str
    subject: str
    untested: tuple[str, ...] = ()
    repository: str = ""

    def __str__(self) -> str:
        if not self.untested:
            return f"{self.commit} {self.subject}"
        others = abridge([short(commit) for commit in self.untested])
        return f"{self.commit} {self.subject}, or one of these, which gave no answer: {others}"


@dataclass(frozen=True)
class Vendor:
    """One family's edge of a window, as versions and as upstream commits."""

    family: str
    good: str
    bad: str
    range: Range

    def __str__(self) -> str:
        return f"{self.family} (good {self.good}, bad {self.bad}) pins {self.range}"


@dataclass(frozen=True)
class Crossing:
    """What all `vendors` together say of one edge. There is no `range` if they disagree or no history could be read.

    Without a history, the `bounds` are two pins that hold the change, though others may lie closer to it.
    `next_build` is the requirement that would narrow the range most if it were measured.
    """

    direction: Literal["broke", "fixed"]
    repository: str
    sentence: str
    range: Range | None = None
    vendors: tuple[Vendor, ...] = ()
    contradiction: bool = False
    next_build: str | None = None
    suspects: tuple[Suspect, ...] = ()
    notes: tuple[str, ...] = ()
    bounds: Range | None = None

    @property
    def details(self) -> list[str]:
        """Plain text, a line each."""
        found = self.range or self.bounds
        lines = [f"changes: {found.compare}"] if found and found.compare else []
        for vendor in self.vendors:
            lines += [str(vendor), *vendor.range.notes]
        return [*lines, *suspect_lines(self.suspects), *self.notes]


@dataclass(frozen=True)
class Upstream:
    """One answer of the `upstream` command."""

    repro: str
    crossings: tuple[Crossing, ...] = ()
    notes: tuple[str, ...] = ()
    measured_at: str = ""


def suspect_lines(suspects: tuple[Suspect, ...]) -> list[str]:
    return [f"suspect {number}, not tested: {suspect}" for number, suspect in enumerate(suspects, 1)]
