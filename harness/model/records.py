"""What a run showed, what that means, and what is stored about it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from packaging.version import Version

from harness.model.builds import PYTHON, TREE, Build, Order, history_order, is_version, version_of
from harness.model.confinement import Footprint
from harness.model.errors import Obstacle

Outcome = Literal["clean", "hang", "fatal", "segfault", "error", "unavailable", "inconclusive"]
Phase = Literal["body", "exit"]
FAILURES = ("hang", "fatal", "segfault", "error")
VERDICTS = ("clean", *FAILURES)
OUTCOMES = (*VERDICTS, "unavailable", "inconclusive")
AFTER_EVERY_RELEASE = Version("999999999999")

Stop = Literal["deadlock", "budget", "wall", "memory", "processes", "slow"]
Progress = Literal["body", "atexit", "teardown"]


@dataclass(frozen=True)
class Stack:
    """The native stacks of a run.

    `source` says where the frames came from, or why there are none. `missing_tool` would have given them.
    """

    frames: str | None
    source: str
    missing_tool: str | None = None


@dataclass(frozen=True)
class Evidence:
    """One run. Either it ended with `status` (negative for a signal), or the supervisor `stopped` it.

    `steps` are the statuses, from 126 up, of a shell's commands. `quiet_seconds` is the time that it would have taken
    on an idle machine. Only a confined run has a `footprint`.
    """

    status: int | None = None
    stopped: Stop | None = None
    progress: Progress = "body"
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0.0
    peak_mb: int = 0
    stack: Stack | None = None
    provable: bool = True
    matched: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    steps: tuple[int, ...] = ()
    cpu_seconds: float | None = None
    quiet_seconds: float = 0.0
    stdout_digest: str = ""
    python_stack: str | None = None
    libraries: tuple[str, ...] = ()
    footprint: Footprint | None = None


@dataclass(frozen=True)
class Verdict:
    """How a run ended. docs/results.md describes each field, as a record's."""

    outcome: Outcome
    phase: Phase | None = None
    signature: str | None = None
    reason: str | None = None
    signal: str | None = None
    detail: str | None = None
    exception: str | None = None
    refusal: bool = False
    diagnostic: bool = False
    obstacle: Obstacle | None = None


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
    obstacle: Obstacle | None = None
    signal: str | None = None
    missing_tool: str | None = None
    detail: str | None = None
    exception: str | None = None
    refusal: bool = False
    diagnostic: bool = False
    matched: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    clipped: bool = False
    examined: bool = False
    revision: int = 1
    setup: str = ""
    env: tuple[str, ...] = ()
    cpu_seconds: float | None = None
    timings: tuple[float, ...] = ()
    peaks_mb: tuple[int, ...] = ()
    outputs: tuple[str, ...] = ()
    cut_short: str | None = None
    options: tuple[str, ...] = ()
    channel: str | None = None
    python_from: str | None = None
    python_stack: str | None = None
    libraries: tuple[str, ...] = ()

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
    def description(self) -> str:
        detail = self.signature or self.reason
        return f"{self.symptom} ({detail})" if detail else self.symptom

    @property
    def name(self) -> str:
        """The repro's name, with the workaround if one ran."""
        return f"{self.repro} ({self.workaround})" if self.workaround else self.repro

    @property
    def order(self) -> Order:
        return history_order(self.era, self.version, self.released)

    @property
    def build(self) -> Build:
        return Build(self.package or "", self.version or "", (), self.era, self.released, self.yanked)

    @property
    def gist(self) -> str:
        """The failure's whole message, less the numbers that may differ from run to run."""
        return without_numbers(self.detail or self.signature or "")

    @property
    def asked(self) -> tuple[str, ...]:
        """All that the user added to the cell."""
        return (*self.extras, *self.env, *self.options)

    @property
    def on_python(self) -> str:
        """The Python that it is compared on. Where Python is itself the build, that is any."""
        return "" if self.is_python else self.python

    @property
    def is_python(self) -> bool:
        """Whether its build is the interpreter itself."""
        return self.family == PYTHON.name

    @property
    def is_tree(self) -> bool:
        return TREE in self.options

    @property
    def tree_name(self) -> str:
        """The name of a build tree's folder."""
        return (self.version or "").rpartition("@")[0]

    @property
    def release(self) -> Version:
        """The version that expectations are read for. A tree that states none is taken as the newest there is."""
        if not self.is_tree:
            return version_of(self.version)
        stated = self.installed.get(self.package or "")
        return version_of(stated) if stated and is_version(stated) else AFTER_EVERY_RELEASE

    def is_version(self, version: str) -> bool:
        return version_of(self.version) == version_of(version)

    def matches(self, pattern: str) -> bool:
        """In all the output if the pattern was known to the run, and in what is kept of it."""
        if pattern in self.matched:
            return True
        texts = (self.signature, self.stderr, self.stdout, self.stack)
        return any(re.search(pattern, text, re.MULTILINE) for text in texts if text)


def without_numbers(text: str) -> str:
    return re.sub(r"\b[0-9a-f]{8,}\b|[-+]?\d+(\.\d*)?(e[-+]?\d+)?", "N", text)


def pool(records: Sequence[Record]) -> Record:
    """Several measurements of one cell as one: all their counts, and the commonest failure's evidence."""
    if len(records) == 1:
        return records[0]
    counts: Counter[str] = Counter()
    for record in records:
        counts.update(record.counts)
    telling = max(records, key=lambda r: (r.failed, r.has_verdict, counts[r.outcome], bool(r.stack or r.ir)))
    like = [record for record in records if record.outcome == telling.outcome]
    return replace(
        telling,
        counts=dict(counts),
        measured_at=records[-1].measured_at,
        matched=tuple(dict.fromkeys(pattern for record in like for pattern in record.matched)),
        missed=tuple(dict.fromkeys(pattern for record in like for pattern in record.missed)),
        outputs=tuple(dict.fromkeys(output for record in like for output in record.outputs)),
        timings=tuple(seconds for record in records for seconds in record.timings),
        peaks_mb=tuple(peak for record in records for peak in record.peaks_mb),
    )


@dataclass(frozen=True)
class History:
    """The builds that a family was known to have, so that a report can tell which were not measured."""

    family: str
    builds: tuple[Build, ...]
