"""What a run showed, what that means, and what is stored about it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from harness.model.builds import Build, Order, history_order

Outcome = Literal["clean", "hang", "fatal", "segfault", "error", "unavailable", "inconclusive"]
Phase = Literal["body", "exit"]
FAILURES = ("hang", "fatal", "segfault", "error")
VERDICTS = ("clean", *FAILURES)
OUTCOMES = (*VERDICTS, "unavailable", "inconclusive")

Stop = Literal["deadlock", "budget", "wall", "memory", "processes"]
Progress = Literal["body", "atexit", "teardown"]


@dataclass(frozen=True)
class Evidence:
    """One run. Either it ended with `status` (negative for a signal), or the supervisor `stopped` it."""

    status: int | None = None
    stopped: Stop | None = None
    progress: Progress = "body"
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0.0
    peak_mb: int = 0
    stack: str | None = None
    stack_source: str | None = None
    provable: bool = True


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    phase: Phase | None = None
    signature: str | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """One measurement of one cell. docs/results.md describes each field."""

    repro: str
    python: str
    package: str | None
    version: str | None
    outcome: Outcome
    phase: Phase | None = None
    signature: str | None = None
    reason: str | None = None
    stack: str | None = None
    seconds: float | None = None
    cached: bool = False
    workaround: str | None = None
    extras: tuple[str, ...] = ()
    held: bool = False
    family: str | None = None
    era: int = 0
    released: str | None = None
    yanked: bool = False
    nightly: bool = False
    commit: str | None = None
    platform: str = ""
    system: str = ""
    proof: str | None = None
    exit_status: int | None = None
    stack_source: str | None = None
    stdout: str = ""
    stderr: str = ""
    last_pass: str | None = None
    ir: str | None = None
    counts: dict[str, int] = field(default_factory=dict)
    budget: float | None = None
    peak_mb: int | None = None
    installed: dict[str, str] = field(default_factory=dict)
    wheel: str | None = None
    wheel_sha256: str | None = None
    resolved_as_of: str | None = None
    lock_note: str | None = None
    measured_at: str = ""
    id: str = ""
    run: str = ""
    key: str | None = None
    repro_digest: str = ""
    code_digest: str = ""

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES

    @property
    def has_verdict(self) -> bool:
        return self.outcome in VERDICTS

    @property
    def runs(self) -> int:
        """How many runs reached a verdict."""
        return sum(count for outcome, count in self.counts.items() if outcome in VERDICTS)

    @property
    def flaky(self) -> bool:
        return sum(outcome in VERDICTS for outcome in self.counts) > 1

    @property
    def label(self) -> str:
        """`hang`, or `fatal 7/20` where runs disagreed."""
        return f"{self.outcome} {self.counts[self.outcome]}/{self.runs}" if self.flaky else self.outcome

    @property
    def symptom(self) -> str:
        return self.outcome + (" at exit" if self.phase == "exit" else "")

    @property
    def order(self) -> Order:
        return history_order(self.era, self.version, self.released)

    @property
    def build(self) -> Build:
        return Build(self.package or "", self.version or "", (), self.era, self.released, self.yanked)

    def matches(self, pattern: str) -> bool:
        texts = (self.signature, self.stderr, self.stdout, self.stack)
        return any(re.search(pattern, text, re.MULTILINE) for text in texts if text)


@dataclass(frozen=True)
class History:
    """The builds that a family was known to have, so that a report can tell which were not measured."""

    family: str
    builds: tuple[Build, ...]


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

    @property
    def details(self) -> list[str]:
        """The two builds, the link between them, and the notes."""
        sides = [("good", self.good_package, self.good, self.good_date, self.good_commit)] * bool(self.good)
        sides.append(("bad", self.bad_package, self.bad, self.bad_date, self.bad_commit))
        lines = [
            f"{side}: {package} {version}" + f", {date}" * bool(date) + f", commit {commit}" * bool(commit)
            for side, package, version, date, commit in (sides if self.direction == "broke" else sides[::-1])
        ]
        link = [f"changes ({'exact' if self.exact else 'approximate'}): {self.compare}"] * bool(self.compare)
        return [*lines, *link, *self.notes]


@dataclass(frozen=True)
class Step:
    """One line of a bisection's trail."""

    version: str
    label: str
    runs: int
    taken_as: str
    cached: bool = False
    held: bool = False
    yanked: bool = False

    def __str__(self) -> str:
        marks = {f"{self.runs} runs": self.runs > 1, "cached": self.cached, "all else equal": self.held}
        return ", ".join([self.label, *(mark for mark, on in {**marks, "yanked": self.yanked}.items() if on)])


@dataclass(frozen=True)
class Bisection:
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
