"""Reproducers, what is known about them, and the cells they run in."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import PurePath

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.model.builds import NO_BUILD, Build, Wheel
from harness.model.claims import Claim
from harness.model.confinement import Confinement
from harness.model.families import NO_FAMILY, Family
from harness.model.judging import Judging
from harness.model.records import FAILURES, Record, Variant
from harness.model.versions import minor_of, release_of_tree, version_of

DEFAULT_BUDGET = 30.0


def name_of(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


@dataclass(frozen=True)
class Expectation:
    """A known failure. One that is `unrelated` happens, but is not the bug that the repro is about."""

    builds: tuple[str, ...]
    outcomes: tuple[str, ...]
    python: str = ""
    phase: str | None = None
    match: str | None = None
    flaky: bool = False
    unrelated: bool = False
    free_threaded: bool = False

    def covers(self, record: Record) -> bool:
        return self._covers(record.package, record.release, record.python)

    def covers_build(self, build: Build, python: str) -> bool:
        """The same question, before the build has been run."""
        release = release_of_tree(build.tree.version) if build.tree else version_of(build.version)
        return self._covers(build.package, release, python)

    def _covers(self, package: str | None, release: Version, python: str) -> bool:
        return self._covers_python(python) and any(
            canonicalize_name(wanted.name) == package and wanted.specifier.contains(release, prereleases=True)
            for wanted in map(Requirement, self.builds)
        )

    def _covers_python(self, python: str) -> bool:
        """A bound with no patch level is about the whole minor version, so that <=3.11 holds 3.11.7."""
        full, minor = (version_of(text.removesuffix("t")).base_version for text in (python, minor_of(python)))
        if self.free_threaded and not python.endswith("t"):
            return False
        return all(part.contains(full if part.version.count(".") > 1 else minor) for part in SpecifierSet(self.python))

    def __str__(self) -> str:
        phase = f" in phase {self.phase}" if self.phase else ""
        match = f" matching '{self.match}'" if self.match else ""
        return " or ".join(self.outcomes).replace("clean", "a bad run that exits 0") + phase + match


@dataclass(frozen=True)
class Rules:
    """How a kind of repro's runs are read.

    The command is bash if `shell`. With `any_crash`, a crash in any step fails the run, whatever its exit status. An
    exit with one of `idle_statuses`, or with 0 after printing `idle_pattern`, means that no test ran. Tracebacks go
    to stdout if `reports_on_stdout`. `packages` are installed to run it.
    """

    shell: bool = False
    any_crash: bool = False
    idle_statuses: tuple[int, ...] = ()
    idle_pattern: str | None = None
    reports_on_stdout: bool = False
    packages: tuple[str, ...] = ()


@dataclass(frozen=True)
class Repro:
    """A file, and the steps that run it. The reader of its kind, which `form` names, fills these in.

    `source` is the file's bytes as UTF-8 with surrogate escapes. `command` is a tool and its arguments, or empty
    for `python FILE`. `language` names its syntax in Markdown, and `comment` starts a line of its header.
    `files` are its others, by path, with those of its workarounds.
    `imports` and `tools` are what they name, and the repro does not bring itself.
    `link_roles` says which of its `links` is the bug's report, its cause or its fix.
    `digest` covers every byte, and `code_digest` leaves out what only describes the repro.
    `issue` is the address or the file name of the issue that it came from. It is then a stranger's code.
    """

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
    workarounds: dict[str, str] = field(default_factory=dict)
    expectations: tuple[Expectation, ...] = ()
    notices: tuple[str, ...] = ()
    form: str = "script"
    language: str = "python"
    comment: str = "#"
    noted_at: str = ""
    files: dict[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    rules: Rules = Rules()
    judging: Judging = Judging()
    link_roles: dict[str, str] = field(default_factory=dict)
    claim: Claim = Claim()
    issue: str = ""

    @property
    def title(self) -> str:
        """Of the bug that it shows."""
        return self.bug or self.name

    @property
    def content(self) -> bytes:
        return self.source.encode(errors="surrogateescape")

    @property
    def patterns(self) -> tuple[str, ...]:
        """All output is searched for these."""
        own = (self.judging.fail_on, self.judging.good_if, self.rules.idle_pattern)
        return tuple(dict.fromkeys(filter(None, [*own, *(each.match for each in self.expectations)])))

    @property
    def compilers(self) -> tuple[str, ...]:
        """The tools that can say which pass they were in."""
        if not self.rules.shell:
            return tuple(tool for tool in self.command[:1] if tool != "python")
        return tuple(tool for tool in self.tools if tool.endswith(("-opt", "-compile")))

    @property
    def contents(self) -> dict[str, bytes]:
        """Every file, by its path in the folder that the repro runs in."""
        return {name: text.encode(errors="surrogateescape") for name, text in self.texts.items()}

    @property
    def texts(self) -> dict[str, str]:
        return {self.filename: self.source, **self.files}

    def workaround_file(self, workaround: str) -> str:
        """What a workaround's own file is called, if it has one."""
        path = PurePath(self.filename)
        return f"{path.stem}.{workaround}{path.suffix}"

    def as_run(self, workaround: str | None = None) -> Repro:
        """The bug alone, or one workaround: its own file, which may import the script, or else an argument."""
        variants = set(map(self.workaround_file, self.workarounds))
        files = {name: text for name, text in self.files.items() if name not in variants}
        alone = replace(self, files=files, workarounds={})
        if workaround is None:
            return alone
        own = self.workaround_file(workaround)
        if own not in self.files:
            return replace(alone, arguments=(*self.arguments, workaround))
        return replace(alone, filename=own, source=self.files[own], files={self.filename: self.source, **files})

    def applies_to(self, family: Family, *, stand_ins: bool = False) -> bool:
        """A stand-in for its tool will do if the user asked for this repro, or it expects something of the family."""
        own = {*family.offers, *family.packages, family.name}
        if stand_ins or any(name_of(text) in family.packages for each in self.expectations for text in each.builds):
            own |= family.stand_ins.keys()
        lent = {offer for partner in family.partners for offer in partner.offers}
        return set(self.needs[:1]) <= own and set(self.needs) <= own | lent

    def words(self, workaround: str | None = None) -> list[str]:
        """The command that runs the file in its own folder, with the program as a bare name."""
        if workaround and not self.command:
            return self.as_run(workaround).words()
        filename = f"./{self.filename}" if self.filename.startswith("-") else self.filename
        if not self.command:
            return ["python", filename, *self.arguments]
        values = {"%s": filename, "%t": "output.tmp", "%%": "%"}
        return [*(re.sub("%[st%]", lambda found: values[found[0]], word) for word in self.command), *self.arguments]


@dataclass(frozen=True)
class Cell:
    """A repro, a Python (a version or a path), a build and a variant.

    `pins` are the releases that the requirements pin, known here for their dates. `held` is set when
    every other package is to be exactly as in another environment. `features` are the build's own extras, and
    `lacking` are companions that have no release for it. All output is searched for each of `patterns`.
    `env` are the user's variables, with their real values. The companions `in_step` count as part of the
    build. A run is stopped, as slow, once it has taken `stop_after` seconds.

    Dependencies resolve as of the build's date if `dated`, and are not looked for at all if the requirements are
    `exact`. The Python must come from its `maker`, if one is named. It is `absent` if that maker lacks it.

    A cell whose repro the harness has edited must have a `confinement`. Every run of it is then confined.

    Its record says which of the packages `listened_to` were never opened. A compiler that fails is run again
    to see in which pass, if it `seeks_pass_of` that outcome.
    """

    repro: Repro
    python: str
    build: Build
    family: Family
    budget: float
    requirements: tuple[str, ...] = ()
    companions: tuple[Build, ...] = ()
    pins: tuple[Build, ...] = ()
    variant: Variant = Variant()
    held: tuple[Wheel, ...] | None = None
    features: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    in_step: tuple[str, ...] = ()
    stop_after: float | None = None
    dated: bool = True
    exact: bool = False
    maker: str = ""
    absent: bool = False
    confinement: Confinement | None = None
    listened_to: tuple[str, ...] = ()
    seeks_pass_of: tuple[str, ...] = FAILURES

    @property
    def builds(self) -> tuple[Build, ...]:
        """The build and its companions, less an interpreter or a missing build, which are not installed."""
        return tuple(build for build in (self.build, *self.companions) if build.package and not build.is_python)

    def with_workaround(self, name: str) -> Cell:
        return replace(self, variant=replace(self.variant, workaround=name))

    def with_option(self, option: str) -> Cell:
        return replace(self, variant=replace(self.variant, options=(*self.variant.options, option)))

    @property
    def environment(self) -> tuple[str, ...]:
        """Equal for cells that share an environment."""
        others = [*sorted(self.requirements), *map(str, self.companions), *self.features]
        return " ".join([*others, *self.variant.options]), self.build.package, self.build.version, self.python


def bare_cell(python: str) -> Cell:
    """A cell of a Python alone, to ask a backend about."""
    return Cell(Repro("", "", "", ""), python, NO_BUILD, NO_FAMILY, 0)


@dataclass(frozen=True)
class Repeat:
    """How often to run a cell: `least` times, then on up to `most` while `seconds` last, or `until_failure`."""

    least: int = 1
    most: int = 1
    seconds: float = inf
    until_failure: bool = False

    def remaining(self, done: int, failed: bool, elapsed: float) -> int:
        if failed and self.until_failure:
            return 0
        wanted = max(self.least, self.most) if elapsed < self.seconds else self.least
        return max(0, wanted - done)

    def is_met_by(self, record: Record) -> bool:
        """Whether the runs behind a record are all that this would make."""
        return not self.remaining(record.runs, record.failed, record.measures.repeated_for or 0)
