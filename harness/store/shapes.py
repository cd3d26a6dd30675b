"""The lines of a results file, as they are stored. docs/results.md describes the format.

These are the promise to users, so they change only by gaining a field with a default. The model is free to change:
`load` and `of` translate. Unknown fields are passed over, so that an earlier release can read a later one's lines.
"""

from __future__ import annotations

import re
from abc import abstractmethod
from typing import Annotated, Any, Literal, Self

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from pydantic import AfterValidator, BaseModel, ConfigDict, NonNegativeInt, model_validator

from harness.model.bisections import Bisection, Change, Step
from harness.model.builds import Build
from harness.model.commits import Crossing, Culprit, Range, Suspect, Symbols, Upstream, Vendor
from harness.model.errors import Obstacle
from harness.model.judging import Judging, Threshold
from harness.model.records import History, Outcome, Phase, Record
from harness.model.repros import DEFAULT_BUDGET, Expectation, Repro, Rules

# The first release stored only the reason's text.
_OBSTACLES: dict[str, Obstacle] = {
    "no wheel": "no wheel",
    "no interpreter": "no interpreter",
    "dependencies cannot be resolved": "unresolvable",
}


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(error) from None
    return text


def _requirement(text: str) -> str:
    Requirement(text)
    return text


def _specifier(text: str) -> str:
    SpecifierSet(text)
    return text


Pattern = Annotated[str, AfterValidator(_pattern)]


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True, defer_build=True)

    @classmethod
    def of(cls, value: object) -> Self:
        return cls.model_validate(value)

    @abstractmethod
    def load(self) -> Any: ...

    def loaded(self) -> dict[str, Any]:
        """Its fields, with the shapes among them loaded."""
        return {name: _load(value) for name, value in vars(self).items()}


def _load(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_load, value))
    return value.load() if isinstance(value, Shape) else value


class RecordShape(Shape):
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
    counts: dict[Outcome, NonNegativeInt] = {}
    budget: float | None = None
    peak_mb: int | None = None
    installed: dict[str, str] = {}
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

    @model_validator(mode="after")
    def _counts_hold_the_outcome(self) -> Self:
        if self.counts and not self.counts.get(self.outcome):
            raise ValueError("counts lack the outcome")
        return self

    def load(self) -> Record:
        fields = dict(vars(self))
        if self.outcome == "unavailable" and "obstacle" not in self.model_fields_set:
            fields["obstacle"] = _OBSTACLES.get((self.reason or "").partition(":")[0])
        return Record(**fields)


class ExpectationShape(Shape):
    builds: tuple[Annotated[str, AfterValidator(_requirement)], ...]
    outcomes: tuple[str, ...]
    python: Annotated[str, AfterValidator(_specifier)] = ""
    phase: str | None = None
    match: Pattern | None = None
    flaky: bool = False
    unrelated: bool = False
    free_threaded: bool = False

    def load(self) -> Expectation:
        return Expectation(**vars(self))


class RulesShape(Shape):
    shell: bool = False
    any_crash: bool = False
    idle_statuses: tuple[int, ...] = ()
    idle_pattern: str | None = None
    reports_on_stdout: bool = False
    packages: tuple[str, ...] = ()

    def load(self) -> Rules:
        return Rules(**vars(self))


class ThresholdShape(Shape):
    value: float
    relative: bool

    def load(self) -> Threshold:
        return Threshold(**vars(self))


class JudgingShape(Shape):
    fail_on: Pattern | None = None
    good_if: Pattern | None = None
    same_output: bool = False
    slower_than: ThresholdShape | None = None
    larger_than: ThresholdShape | None = None
    good: str | None = None

    def load(self) -> Judging:
        return Judging(**self.loaded())


class ReproShape(Shape):
    name: str
    filename: str
    source: str
    code_digest: str
    digest: str = ""
    summary: str = ""
    bug: str = ""
    note: str = ""
    links: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    requires_python: str = ""
    budget: float = DEFAULT_BUDGET
    memory_mb: int = 0
    command: tuple[str, ...] = ()
    workarounds: dict[str, str] = {}
    expectations: tuple[ExpectationShape, ...] = ()
    notices: tuple[str, ...] = ()
    form: str = "script"
    language: str = "python"
    comment: str = "#"
    noted_at: str = ""
    files: dict[str, str] = {}
    arguments: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    rules: RulesShape | None = None
    judging: JudgingShape | None = None

    def load(self) -> Repro:
        fields = {name: value for name, value in self.loaded().items() if value is not None}
        if self.command and "form" not in self.model_fields_set:  # in the first release only these had a command
            fields |= {"form": "lit", "language": "mlir", "comment": "//"}
        return Repro(**fields)


class BuildShape(Shape):
    package: str
    version: str
    era: int = 0
    released: str | None = None
    yanked: bool = False

    def load(self) -> Build:
        return Build(**vars(self))


class HistoryShape(Shape):
    family: str
    builds: tuple[BuildShape, ...]

    def load(self) -> History:
        return History(**self.loaded())


class SymbolsShape(Shape):
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    more_added: int = 0
    more_removed: int = 0
    libraries: tuple[str, ...] = ()

    def load(self) -> Symbols:
        return Symbols(**vars(self))


class RangeShape(Shape):
    repository: str
    good: str
    bad: str
    exact: bool
    commits: int | None = None
    compare: str | None = None
    notes: tuple[str, ...] = ()

    def load(self) -> Range:
        return Range(**vars(self))


class SuspectShape(Shape):
    repository: str
    commit: str
    subject: str
    evidence: tuple[str, ...]

    def load(self) -> Suspect:
        return Suspect(**vars(self))


class CulpritShape(Shape):
    commit: str
    subject: str
    untested: tuple[str, ...] = ()
    repository: str = ""

    def load(self) -> Culprit:
        return Culprit(**vars(self))


class ChangeShape(Shape):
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
    symbols: SymbolsShape | None = None
    upstream: tuple[RangeShape, ...] = ()
    suspects: tuple[SuspectShape, ...] = ()
    culprit: CulpritShape | None = None

    def load(self) -> Change:
        return Change(**self.loaded())


class StepShape(Shape):
    version: str
    label: str
    runs: int
    taken_as: str
    cached: bool = False
    held: bool = False
    yanked: bool = False
    figure: float | None = None
    position: int = 0

    def load(self) -> Step:
        return Step(**vars(self))


class BisectionShape(Shape):
    repro: str
    family: str
    python: str
    answer: str
    answered: bool
    changes: tuple[ChangeShape, ...] = ()
    trail: tuple[StepShape, ...] = ()
    notes: tuple[str, ...] = ()
    bounds: str = ""
    measured_at: str = ""
    unit: str = ""
    limit: float | None = None

    def load(self) -> Bisection:
        return Bisection(**self.loaded())


class VendorShape(Shape):
    family: str
    good: str
    bad: str
    range: RangeShape

    def load(self) -> Vendor:
        return Vendor(**self.loaded())


class CrossingShape(Shape):
    direction: Literal["broke", "fixed"]
    repository: str
    sentence: str
    range: RangeShape | None = None
    vendors: tuple[VendorShape, ...] = ()
    contradiction: bool = False
    next_build: str | None = None
    suspects: tuple[SuspectShape, ...] = ()
    notes: tuple[str, ...] = ()

    def load(self) -> Crossing:
        return Crossing(**self.loaded())


class UpstreamShape(Shape):
    repro: str
    crossings: tuple[CrossingShape, ...] = ()
    notes: tuple[str, ...] = ()
    measured_at: str = ""

    def load(self) -> Upstream:
        return Upstream(**self.loaded())
