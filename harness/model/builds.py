"""Packages, their builds, and what they are installed for."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from harness.model.workarounds import WorkaroundFlags

Order = tuple[int, Version, str, tuple[int, ...], str, str]

CONDA_FORGE = "conda-forge"
AFTER_EVERY_RELEASE = Version("999999999999")
TREE = "build tree"  # among a cell's options, which keeps trees out of the history of releases

_COUNTER = re.compile(r"(?:build|b|r|rev|post|dev|git|d|nightly|ci|local|patch|dirty)?(?P<number>\d*)")
# A commit as `git describe` writes it, which may be as short as four digits. `gcc12` is a compiler.
_DESCRIBED = re.compile(r"(?!gcc\d\d?$)g[0-9a-f]{4,40}")


def digest(*parts: object) -> str:
    """A short, stable name for JSON-like data."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


@cache
def _parse(text: str) -> Version | None:
    is_free_threaded_python = re.fullmatch(r"3[\d.]+t", text)
    try:
        return Version(text.removesuffix("t") if is_free_threaded_python else text)
    except InvalidVersion:
        return None


def is_version(text: str | None) -> bool:
    """False for a mere label, such as a folder's name."""
    return _parse(text or "0") is not None


@cache
def version_of(text: str | None) -> Version:
    """A version that sorts. A Python's `t` is passed over. A label sorts first, and equals only itself."""
    return _parse(text or "0") or Version(f"0+label{digest(text)}")


def release_of_tree(stated: str | None) -> Version:
    """A build tree that states no version is taken as the newest there is."""
    return version_of(stated) if stated and is_version(stated) else AFTER_EVERY_RELEASE


@cache
def history_order(era: int, version: str | None, released: str | None) -> Order:
    """Position in a family's history. A `+commit` part says nothing about order, so it comes last."""
    if version and not is_version(version):
        return era, Version("0"), "", natural_order(version), released or "", version
    parsed, local = version_of(version), local_part(version)
    return era, version_of(parsed.public), local.variant, local.numbers, released or "", parsed.local or ""


def natural_order(label: str) -> tuple[int, ...]:
    """Sorts as people do: `build-9` before `build-10`, and `build@1a2b` before both."""
    key: list[int] = []
    for token in re.findall(r"[0-9]+|.", label):
        if "0" <= token[0] <= "9":
            key += [ord("0"), int(token)]
        elif token == "@":
            key.append(0)
        else:
            key.append(ord(token))
    return tuple(key)


@dataclass(frozen=True)
class LocalPart:
    """What follows the `+` of a version: which `variant` it is, and its place among that variant's builds."""

    variant: str = ""
    numbers: tuple[int, ...] = ()


@cache
def local_part(version: str | None) -> LocalPart:
    """`+cu121` and `+rocm6.1` are variants, `+build.9` and `+9.g112a` are numbered, and `+g112a` is neither."""
    if not is_version(version):
        return LocalPart()
    words: list[str] = []
    numbers: list[int] = []
    parts = (version_of(version).local or "").split(".")
    for part, following in zip(filter(None, parts), [*parts[1:], ""], strict=False):
        counter = _COUNTER.fullmatch(part)
        is_distance = part.isdigit() and _DESCRIBED.fullmatch(following)  # the commits since the tag
        if _is_commit(part) and not is_distance:
            break
        # The 1 of `rocm6.1` belongs to the variant's name.
        continues_a_name = part.isdigit() and words and words[-1][-1].isdigit() and not (numbers or is_distance)
        if not counter or continues_a_name:
            words.append(part)
        elif counter["number"]:
            numbers.append(int(counter["number"]))
    return LocalPart(".".join(words), tuple(numbers))


def _is_commit(part: str) -> bool:
    """Digits alone are a commit only if there are too many for a build's number, and they are no date."""
    if part.isdigit():
        return len(part) >= 7 and not re.fullmatch(r"20\d\d[01]\d[0-3]\d(\d\d){0,3}", part)
    if re.fullmatch(r"(git|d)20\d{6}", part):
        return False
    return bool(_DESCRIBED.fullmatch(part) or re.fullmatch(r"(git|sha)?[0-9a-f]{7,40}", part))


def came_out_before(one: Build, other: Build) -> bool:
    """Whether `one` has the higher version but was out first, as it is when `other` is a backport."""
    if not (one.released and other.released and one.released[:10] < other.released[:10]):
        return False
    on_another_branch = version_of(one.version).release[:2] != version_of(other.version).release[:2]
    return on_another_branch and one.order > other.order and not (one.prerelease or other.prerelease)


@cache
def minor_of(python: str) -> str:
    """3.11 for 3.11.7, and 3.13t for the free-threaded 3.13.0t."""
    short = ".".join(python.removesuffix("t").split(".")[:2])
    return f"{short}t" if python.endswith("t") else short


def python_order(python: str) -> tuple[Version, str]:
    return version_of(python.removesuffix("t")), python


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


@dataclass(frozen=True)
class Wheel:
    """One file. `url` never holds credentials. With no hash, `stamp` tells it from one rebuilt under its name."""

    package: str
    version: str
    filename: str
    url: str
    sha256: str | None = None
    size: int | None = None
    uploaded: str | None = None
    requires_python: str | None = None
    yanked: bool = False
    stamp: str = ""


@dataclass(frozen=True)
class BuildTree:
    """One family's part of a build tree, as it was when it was read. All paths but `shown` are absolute.

    `tools` and `packages` are the folders of its programs and of its Python packages. `libraries` are the shared
    libraries that lie elsewhere in it. `stamp` changes whenever any of those files does. `pythons` are the minor
    versions that its extension modules are built for, and `stable_modules` those that use the stable ABI.
    `version` is the release that it says it is, and `outside` are the folders that its links lead to.
    """

    folder: str
    shown: str
    stamp: str
    tools: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    scripts: dict[str, str] = field(default_factory=dict)
    pythons: tuple[str, ...] = ()
    stable_modules: tuple[str, ...] = ()
    version: str | None = None
    outside: tuple[str, ...] = ()


@dataclass(frozen=True)
class Build:
    """One version of one package. `era` is the package's place among its family's names.

    `doubt` is set when a source could not be read, so that a missing wheel proves nothing. `nightly`
    builds come from a nightly page. `source` names the build source that listed it. Only the index's builds and
    those of commits have `wheels`, and only a folder has a `tree`.
    """

    package: str
    version: str
    wheels: tuple[Wheel, ...] = field(default=(), compare=False)
    era: int = field(default=0, compare=False)
    released: str | None = field(default=None, compare=False)
    yanked: bool = field(default=False, compare=False)
    doubt: str | None = field(default=None, compare=False)
    nightly: bool = field(default=False, compare=False)
    source: str = field(default="index", compare=False)
    tree: BuildTree | None = field(default=None, compare=False)

    @classmethod
    def of_python(cls, version: str) -> Build:
        return cls(PYTHON.name, version, source="python")

    @property
    def is_python(self) -> bool:
        return self.package == PYTHON.name

    @property
    def is_source_only(self) -> bool:
        """Whether it was published with no wheel at all."""
        return self.source == "index" and not self.wheels

    @property
    def is_release(self) -> bool:
        """Whether a requirement can name it. A build tree has only a label."""
        return is_version(self.version)

    @property
    def tree_name(self) -> str:
        """What a build tree is called, without its stamp. Empty for any other build."""
        return self.version.rpartition("@")[0]

    @property
    def order(self) -> Order:
        return history_order(self.era, self.version, self.released)

    @property
    def variant(self) -> str:
        return local_part(self.version).variant

    @property
    def requirement(self) -> str:
        return f"{self.package}=={self.version}"

    @property
    def prerelease(self) -> bool:
        return version_of(self.version).is_prerelease

    @property
    def title(self) -> str:
        return f"{self} (yanked)" if self.yanked else str(self)

    def __str__(self) -> str:
        return f"{self.package} {self.version}"


NO_BUILD = Build("", "")


@dataclass(frozen=True)
class Interpreter:
    """One Python. `executable` is as given and may be in a virtual environment; `base` is the real one behind it."""

    executable: str
    base: str
    version: str
    implementation: str
    abi: str
    identity: str
    prefixes: tuple[str, ...]
    user_base: str
    built_in: str = ""  # the folder that its debug information names
    conda: str = ""  # the name of its conda lock, if it is conda-forge's

    @classmethod
    def sketch(cls, version: str) -> Interpreter:
        """All that a version says about a CPython, which is enough to choose wheels."""
        return cls("", "", version, "cpython", "t" if version.endswith("t") else "", "", (), "")

    @property
    def minor(self) -> str:
        return minor_of(self.version)

    @property
    def places(self) -> dict[str, str]:
        """What records call its folders."""
        return {self.built_in: "<cpython>", **dict.fromkeys(self.prefixes, "<python>")}

    def satisfies(self, requires_python: str | None) -> bool:
        try:
            wanted = SpecifierSet(requires_python or "")
        except InvalidSpecifier:
            return True  # installers ignore a malformed range too
        return wanted.contains(version_of(self.version.removesuffix("t")).base_version)


@dataclass(frozen=True)
class Lock:
    """Everything in one environment.

    `wheels` are to be installed, the build first, and `present` are the versions of what is there without them.
    `as_of` is the date that dependencies were resolved for, and `note` says why there is none. `trees` are used where
    they lie, and `source` names the build source that opens it, if that takes more than wheels.
    """

    interpreter: Interpreter
    wheels: tuple[Wheel, ...] = ()
    as_of: str | None = None
    note: str | None = None
    present: dict[str, str] = field(default_factory=dict)
    trees: tuple[BuildTree, ...] = ()
    source: str = ""

    @property
    def versions(self) -> dict[str, str]:
        return {wheel.package: wheel.version for wheel in self.wheels} | self.present

    @property
    def identity(self) -> str:
        files = sorted((wheel.filename, wheel.sha256 or wheel.url + wheel.stamp) for wheel in self.wheels)
        return digest(files, *(tree.stamp for tree in self.trees))


@dataclass(frozen=True)
class Commit:
    """The git ref that a build was made from. One that is not `exact` is a guess, from a date."""

    ref: str
    exact: bool
