"""What a run showed, what that means, and what is stored about it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from packaging.version import Version

from harness.model.builds import TREE, Build
from harness.model.confinement import Accesses
from harness.model.errors import Obstacle
from harness.model.families import PYTHON
from harness.model.versions import Order, history_order, release_of_tree, version_of

Outcome = Literal["clean", "hang", "fatal", "segfault", "error", "unavailable", "inconclusive"]
Phase = Literal["body", "exit"]
FAILURES = ("hang", "fatal", "segfault", "error")
VERDICTS = ("clean", *FAILURES)
OUTCOMES = (*VERDICTS, "unavailable", "inconclusive")

HAND_OVER = "hand-over"  # how the option starts that a cell has if its build finishes what another one began
OTHER_FLAGS = "other flags"  # and the one that it has if the harness changed its compiler's flags
EARLY = "early"  # how a run was cut short if it was only taken for a hang

Stop = Literal["deadlock", "budget", "wall", "memory", "processes", "slow"]
Agreement = Literal["same", "different", "unknown"]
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
    """What one run did, not yet judged.

    Either it ended with `status` (negative for a signal), or the supervisor `stopped` it.
    `steps` are the statuses, from 126 up, of a shell's commands. `quiet_seconds` is the time that it would have taken
    on an idle machine. Only a confined run has `accesses`. `tests` say what became of pytest's, if it started.
    A run of a suite also has the `journal` of its tests.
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
    tests: tuple[str, ...] = ()
    budget: float = 0.0
    cpu_seconds: float | None = None
    quiet_seconds: float = 0.0
    stdout_digest: str = ""
    python_stack: str | None = None
    libraries: tuple[str, ...] = ()
    accesses: Accesses | None = None
    journal: str = ""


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


_build = cache(Build)  # thousands of records have a few builds, and every view asks for them
UNMEASURED = Verdict("inconclusive")


@dataclass(frozen=True, slots=True)
class Variant:
    """What sets a cell apart from the others of the same repro, Python and build. Variants are never compared.

    `extras` are the requirements that the user added, `env` their variables as they may be shown, and `options` all
    else. `test` is the id of one test of a `suite`. A new way to vary a cell is a field here, with a default, which
    records then store.
    """

    workaround: str | None = None
    extras: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    suite: str | None = None
    test: str | None = None

    @property
    def asked(self) -> tuple[str, ...]:
        """All that the user added to the cell."""
        return (*self.extras, *self.env, *self.options)


@dataclass(frozen=True, slots=True)
class Publication:
    """Where a record's build stands in its family's history, and where it came from."""

    era: int = 0
    released: str | None = None
    yanked: bool = False
    nightly: bool = False
    channel: str | None = None
    commit: str | None = None


@dataclass(frozen=True, slots=True)
class Installation:
    """The machine and the packages that a record was measured with."""

    platform: str = ""
    system: str = ""
    python_from: str | None = None
    installed: dict[str, str] = field(default_factory=dict)
    wheel: str | None = None
    wheel_sha256: str | None = None
    resolved_as_of: str | None = None
    lock_note: str | None = None
    held: bool = False
    setup: str = ""


@dataclass(frozen=True, slots=True)
class KeptEvidence:
    """As much of one run's evidence as a record keeps, with what further runs added to it."""

    exit_status: int | None = None
    proof: str | None = None
    stdout: str = ""
    stderr: str = ""
    clipped: bool = False
    matched: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    stack: str | None = None
    stack_source: str | None = None
    missing_tool: str | None = None
    python_stack: str | None = None
    libraries: tuple[str, ...] = ()
    last_pass: str | None = None
    ir: str | None = None
    examined: bool = False
    agreement: Agreement | None = None
    not_compared: str | None = None
    control_output: str | None = None
    respelled: tuple[tuple[str, str], ...] = ()
    after: tuple[str, ...] = ()
    xfail: bool = False
    unopened: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Measures:
    """How many of a record's runs ended in each way, and the time and memory that they took."""

    counts: dict[str, int] = field(default_factory=dict)
    budget: float | None = None
    seconds: float | None = None
    cpu_seconds: float | None = None
    peak_mb: int | None = None
    timings: tuple[float, ...] = ()
    peaks_mb: tuple[int, ...] = ()
    outputs: tuple[str, ...] = ()
    cut_short: str | None = None
    sorted_outputs: tuple[str, ...] = ()
    suite_size: int | None = None
    repeated_for: float | None = None


@dataclass(frozen=True, slots=True)
class Filing:
    """What identifies a record among the results, and says whether it may be reused."""

    id: str = ""
    run: str = ""
    measured_at: str = ""
    cached: bool = False
    key: str | None = None
    revision: int = 1
    repro_digest: str = ""
    code_digest: str = ""


@dataclass(frozen=True, slots=True)
class Record:
    """One measurement of one cell.

    It is stored and shown flat, with the fields of all its parts side by side, so no two of those may share a name.
    docs/results.md describes each.
    """

    repro: str
    python: str
    package: str | None
    version: str | None
    verdict: Verdict
    family: str | None = None
    variant: Variant = Variant()
    publication: Publication = Publication()
    environment: Installation = field(default_factory=Installation)
    evidence: KeptEvidence = KeptEvidence()
    measures: Measures = field(default_factory=Measures)
    filing: Filing = Filing()

    @property
    def outcome(self) -> Outcome:
        return self.verdict.outcome

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES

    @property
    def has_verdict(self) -> bool:
        return self.outcome in VERDICTS

    @property
    def runs(self) -> int:
        """How many runs reached a verdict."""
        return sum(count for outcome, count in self.measures.counts.items() if outcome in VERDICTS)

    @property
    def flaky(self) -> bool:
        return sum(outcome in VERDICTS for outcome in self.measures.counts) > 1

    @property
    def label(self) -> str:
        """`hang`, or `fatal 7/20` where runs disagreed."""
        return f"{self.outcome} {self.measures.counts[self.outcome]}/{self.runs}" if self.flaky else self.outcome

    @property
    def ending(self) -> str:
        """Such as `hang at exit`. What it means for a bug is its symptom, which takes a judge."""
        return self.outcome + (" at exit" if self.verdict.phase == "exit" else "")

    @property
    def description(self) -> str:
        detail = self.verdict.signature or self.verdict.reason
        return f"{self.ending} ({detail})" if detail else self.ending

    @property
    def name(self) -> str:
        """The repro's name, with the workaround if one ran."""
        return f"{self.repro} ({self.variant.workaround})" if self.variant.workaround else self.repro

    @property
    def order(self) -> Order:
        return history_order(self.publication.era, self.version, self.publication.released)

    @property
    def build(self) -> Build:
        where = self.publication
        return _build(self.package or "", self.version or "", (), where.era, where.released, where.yanked)

    @property
    def gist(self) -> str:
        """The failure's whole message, less the numbers that may differ from run to run."""
        return without_numbers(self.verdict.detail or self.verdict.signature or "")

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
        return TREE in self.variant.options

    @property
    def is_hand_over(self) -> bool:
        """Whether its build only finished compiling what another had begun. It then says nothing about that build."""
        return any(option.startswith(HAND_OVER) for option in self.variant.options)

    @property
    def is_edited(self) -> bool:
        """Whether the harness changed how the repro is compiled, or did not wait for it. No table shows it."""
        is_changed = any(option.startswith((HAND_OVER, OTHER_FLAGS)) for option in self.variant.options)
        return is_changed or self.was_stopped_early

    @property
    def was_stopped_early(self) -> bool:
        """Whether a search took it for a hang before its budget was used up."""
        return self.measures.cut_short == EARLY

    @property
    def tree_name(self) -> str:
        """The name of a build tree's folder."""
        return self.build.tree_name

    @property
    def release(self) -> Version:
        """The version that expectations are read for."""
        if not self.is_tree:
            return version_of(self.version)
        return release_of_tree(self.environment.installed.get(self.package or ""))

    def as_cached(self, cached: bool = True) -> Record:
        """A cached record is an earlier one that stands for a new run."""
        return replace(self, filing=replace(self.filing, cached=cached))

    def with_counts(self, counts: dict[str, int]) -> Record:
        return replace(self, measures=replace(self.measures, counts=counts))

    def is_version(self, version: str) -> bool:
        return version_of(self.version) == version_of(version)

    def matches(self, pattern: str) -> bool:
        """In all the output if the pattern was known to the run, and in what is kept of it."""
        if pattern in self.evidence.matched:
            return True
        texts = (self.verdict.signature, self.evidence.stderr, self.evidence.stdout, self.evidence.stack)
        return any(re.search(pattern, text, re.MULTILINE) for text in texts if text)


def without_numbers(text: str) -> str:
    return re.sub(r"\b[0-9a-f]{8,}\b|[-+]?\d+(\.\d*)?(e[-+]?\d+)?", "N", text)


def pool(records: Sequence[Record]) -> Record:
    """Several measurements of one cell as one: all their counts, and the commonest failure's evidence."""
    if len(records) == 1:
        return records[0]
    counts: Counter[str] = Counter()
    for record in records:
        counts.update(record.measures.counts)

    def weight(record: Record) -> tuple[int, ...]:
        kept = record.evidence
        is_wrong, has_more = kept.agreement == "different", bool(kept.stack or kept.ir)
        return record.failed, record.has_verdict, counts[record.outcome], is_wrong, has_more, kept.examined

    telling = max(records, key=weight)
    like = [record for record in records if record.outcome == telling.outcome]
    evidence = replace(
        telling.evidence,
        after=max((record.evidence.after for record in like), key=len),
        unopened=max((record.evidence.unopened for record in like), key=len),
        matched=tuple(dict.fromkeys(pattern for record in like for pattern in record.evidence.matched)),
        missed=tuple(dict.fromkeys(pattern for record in like for pattern in record.evidence.missed)),
    )
    measures = replace(
        telling.measures,
        counts=dict(counts),
        outputs=tuple(dict.fromkeys(output for record in like for output in record.measures.outputs)),
        suite_size=max(filter(None, (record.measures.suite_size for record in records)), default=None),
        repeated_for=max(filter(None, (record.measures.repeated_for for record in records)), default=None),
        sorted_outputs=tuple(dict.fromkeys(output for record in like for output in record.measures.sorted_outputs)),
        timings=tuple(seconds for record in records for seconds in record.measures.timings),
        peaks_mb=tuple(peak for record in records for peak in record.measures.peaks_mb),
    )
    filing = replace(telling.filing, measured_at=records[-1].filing.measured_at)
    return replace(telling, evidence=evidence, measures=measures, filing=filing)


@dataclass(frozen=True)
class History:
    """The builds that a family was known to have, so that a report can tell which were not measured."""

    family: str
    builds: tuple[Build, ...]
