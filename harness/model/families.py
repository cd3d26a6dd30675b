"""A family: one history of builds, with all that matrix.yaml says of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from harness.model.workarounds import WorkaroundFlags

CONDA_FORGE = "conda-forge"


@dataclass(frozen=True)
class RefRule:
    """A rule that leads from a version to a git ref.

    Versions that match `pattern` were built from `ref`, a template over the groups, `version` and `date`.
    """

    pattern: str
    ref: str
    exact: bool = True


@dataclass(frozen=True)
class UpstreamPin:
    """Where a build names its commit of another `repository`. docs/commits.md describes each field."""

    repository: str
    via: str | None = None
    submodule: str | None = None
    files: tuple[str, ...] = ()
    installed: str | None = None
    pattern: str | None = None
    fork: str | None = None
    branch: str = "main"


@dataclass(frozen=True)
class TreeLayout:
    """Where a family's build trees keep things. docs/configuration.md describes each field."""

    tools: tuple[str, ...] = ("bin", "tools")
    python: tuple[str, ...] = ("python", "python_packages/*")
    requires: tuple[str, ...] = ()
    scripts: dict[str, str] = field(default_factory=dict)
    version_file: str | None = None


@dataclass(frozen=True)
class Toolchain:
    """The tool that compiles a family's IR, the one that runs the result, and the runner's flags.

    In `tolerance`, {type} stands for a type of element such as f32. The compiler goes through its `phases` in order.
    With the flag `stop_after` it prints the module that one leaves, and with `start_after` it goes on from there.
    """

    compiler: str
    runner: str
    module: str
    function: str
    input: str
    expected: str
    output: str
    tolerance: str
    phases: tuple[str, ...] = ()
    stop_after: str = ""
    start_after: str = ""
    device: str = ""


@dataclass(frozen=True)
class PythonApi:
    """Where a script's calls of a family's compiler can be watched: the `modules`, by what each one is.

    `implied_flags` are patterns for those that the API adds to every call, and that the tool does without.
    """

    modules: dict[str, str] = field(default_factory=dict)
    implied_flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Family:
    """One history of builds. A package that matrix.yaml does not name is a family of its own.

    `modules` are the imports that it provides. A repro that uses one of its `partners` gets that at the same version.
    `triggers` are the imports that imply a need. `stand_ins` are its own tools, by the names of others that
    they can replace. `source` names the build source that lists and opens its builds. Each of `renamed` lists the
    spellings of one flag.
    """

    name: str
    packages: tuple[str, ...]
    configured: bool = False
    versions: str = ""
    index: bool = True
    nightly: tuple[str, ...] = ()
    offers: tuple[str, ...] = ()
    companions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    requires: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    repository: str | None = None
    commit_file: str | None = None
    refs: tuple[RefRule, ...] = ()
    note: str = ""
    modules: tuple[str, ...] = ()
    partners: tuple[Family, ...] = ()
    triggers: dict[str, str] = field(default_factory=dict)
    source: str = "index"
    stand_ins: dict[str, str] = field(default_factory=dict)
    commit_pattern: str | None = None
    upstream: tuple[UpstreamPin, ...] = ()
    tree: TreeLayout | None = None
    overrides: tuple[str, ...] = ()
    renamed: tuple[tuple[str, ...], ...] = ()
    toolchain: Toolchain | None = None
    python_api: PythonApi = field(default_factory=PythonApi)
    workaround_flags: WorkaroundFlags = field(default_factory=WorkaroundFlags)

    @property
    def is_python(self) -> bool:
        """Whether its builds are the interpreters themselves."""
        return self.source == "python"

    @property
    def has_wheels(self) -> bool:
        """Whether its builds are wheels, which can be looked into, held in place, and built from a commit."""
        return self.source == "index"

    @property
    def channel(self) -> str | None:
        """The conda channel that its builds come from, if any."""
        return CONDA_FORGE if self.source == "conda" else None

    def on_index(self) -> Family:
        """The same packages, as the index has them."""
        return replace(self, source="index")

    def is_used_by(self, imports: Iterable[str], tools: Iterable[str]) -> bool:
        is_imported = any(within(name, module) for name in imports for module in self.modules)
        return is_imported or any(tool in self.offers for tool in tools)


def within(name: str, module: str) -> bool:
    """Whether an import is of this module or of something inside it."""
    return name == module or name.startswith(f"{module}.")


NO_FAMILY = Family("", ())
PYTHON = Family(
    "python",
    ("python",),
    source="python",
    repository="https://github.com/python/cpython",
    refs=(RefRule("(.*?)t?", "v{1}"),),
)
