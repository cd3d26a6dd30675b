"""Builds, their files, and what they are installed for."""

from __future__ import annotations

from dataclasses import dataclass, field

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from harness.model.digests import digest
from harness.model.families import PYTHON
from harness.model.versions import Order, history_order, is_version, local_part, minor_of, version_of

TREE = "build tree"  # among a cell's options, which keeps trees out of the history of releases


def came_out_before(one: Build, other: Build) -> bool:
    """Whether `one` has the higher version but was out first, as it is when `other` is a backport."""
    if not (one.released and other.released and one.released[:10] < other.released[:10]):
        return False
    on_another_branch = version_of(one.version).release[:2] != version_of(other.version).release[:2]
    return on_another_branch and one.order > other.order and not (one.prerelease or other.prerelease)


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
