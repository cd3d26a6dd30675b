"""matrix.yaml. docs/configuration.md describes every key."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from importlib.util import cache_from_source
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from harness.config.fields import Many, Package, Pattern, Python, RequirementText, Section, Specifier, Url, validate
from harness.config.kinds import SUFFIXES
from harness.config.yaml_tree import YamlTree, read_yaml
from harness.model.errors import BadInput, suggest
from harness.model.families import Family, PythonApi, RefRule, Toolchain, TreeLayout, UpstreamPin
from harness.model.repros import name_of
from harness.model.settings import Config, Profile
from harness.model.workarounds import ListedFlags, WorkaroundFlags

FORMAT = 1
EmptyIsNone = BeforeValidator(lambda value: {} if value == [] else value)


def _check_spellings(row: list[str]) -> list[str]:
    if len(set(row)) < 2 or not all(re.fullmatch(r"--?\w[\w-]*", flag) for flag in row):
        raise BadInput("a row is two or more spellings of one flag, such as [--new-name, --old-name].")
    return row


Spellings = Annotated[list[str], AfterValidator(_check_spellings)]


class Ref(Section):
    """A rule that leads from a version to a git ref."""

    pattern: Pattern = Field(".*", description="Matched against the whole version.")
    ref: str = Field(description="A git ref. {version}, {date} and {1}, {2}, ... are filled in.")
    exact: bool = True

    @model_validator(mode="after")
    def _fields_exist(self) -> Self:
        known = ["version", "date", *map(str, range(1, re.compile(self.pattern).groups + 1))]
        for name in re.findall(r"\{(\w+)\}", self.ref):
            if name not in known:
                raise BadInput(f"{{{name}}} cannot be filled in." + suggest(name, known))
        return self


class PinSection(Section):
    """Where a build names its commit of another repository."""

    repository: Url
    submodule: str | None = Field(None, description="The path of the submodule that pins it.")
    file: Many[str] = Field([], description="Files of the source that may name its commit. The first that does counts.")
    installed: str | None = Field(None, description="An installed file that names its commit. * is a wildcard.")
    pattern: Pattern | None = Field(None, description="Finds the commit in a file: its first group, or all of it.")
    via: Url | None = Field(None, description="The earlier upstream whose source holds the pin, if not the family's.")
    fork: Url | None = Field(None, description="Where the commit is, if the family carries patches.")
    branch: str = Field("main", description="The upstream branch that the fork follows.")

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if not (self.submodule or self.file or self.installed):
            raise BadInput("say where the pin is, with submodule, file or installed.")
        return self


class TreeSection(Section):
    """Where a family's build trees keep things."""

    tools: Many[str] = Field(list(TreeLayout.tools), description="Folders that may hold its tools. * is a wildcard.")
    python: Many[str] = Field(list(TreeLayout.python), description="Folders that may hold its Python packages.")
    requires: Many[RequirementText] = Field([], description="What its Python packages import.")
    scripts: dict[str, str] = Field({}, description="For a tool that only a wheel has, the module that it runs.")
    version_file: str | None = Field(None, description="A file among its Python packages that may set VERSION.")

    @field_validator("tools", "python")
    @classmethod
    def _inside(cls, places: list[str]) -> list[str]:
        for place in places:
            if place.startswith("/") or ".." in place.split("/"):
                raise BadInput(f"'{place}' is not inside the tree.")
        return places

    @field_validator("scripts")
    @classmethod
    def _named(cls, scripts: dict[str, str]) -> dict[str, str]:
        for name, module in scripts.items():
            if not (re.fullmatch(r"\w[\w.+-]*", name) and re.fullmatch(r"\w+(\.\w+)*", module)):
                raise BadInput(f"'{name}: {module}' is not a tool's name and a module.")
        return scripts


class ToolchainSection(Section):
    """How a family's IR is compiled and run."""

    compiler: str = Field(description="The tool that compiles IR.")
    runner: str = Field(description="The tool that runs what was compiled.")
    module: str = Field(description="The runner's flag for the compiled file.")
    function: str = Field(description="Its flag for the function to call.")
    input: str = Field(description="Its flag for one argument.")
    expected: str = Field(description="Its flag for what one result should be.")
    output: str = Field(description="Its flag for where one result is written.")
    tolerance: str = Field(description="Its flag for how far a result may be off. {type} is filled in, as with f32.")
    device: str = Field("", description="Its flag for the device to run on.")
    phases: Many[str] = Field([], description="The compiler's phases, in order.")
    stop_after: str = Field("", description="The compiler's flag to print the module after a phase, and stop.")
    start_after: str = Field("", description="Its flag to go on from the module that a phase left.")

    @model_validator(mode="after")
    def _phases_have_flags(self) -> Self:
        if self.phases and not (self.stop_after and self.start_after):
            raise BadInput("phases need the two flags, stop-after and start-after.")
        return self


class PythonApiSection(Section):
    """Where a script's calls of a family's compiler can be watched."""

    ir: str = Field("", description="The module of MLIR's bindings that has Operation.")
    passes: str = Field("", description="The one that has PassManager.")
    importer: str = Field("", description="The module of torch-mlir's FX importer.")
    session: str = Field("", description="The module that defines a Session and an Invocation like IREE's.")
    runtime: str = Field("", description="The module that has a VmContext like IREE's.")
    implied_flags: Many[Pattern] = Field([], description="Flags that the API adds, and the tool does without.")


class SwitchSection(Section):
    """Flags of the compiler that may avoid a bug."""

    flags: Many[str] = Field(min_length=1, description="They replace the user's own of the same names.")
    when: Pattern = Field("", description="It is tried only if one of the user's flags starts so.")


class FamilySection(Section):
    """One history of builds."""

    packages: Many[Package] = Field(min_length=1, description="Package names, oldest first.")
    versions: Specifier = Field("", description="Builds outside this range are ignored.")
    index: bool = Field(True, description="False if the index's package of this name is not the real one.")
    conda: bool = Field(False, description="True if its packages are conda-forge's, and not wheels.")
    nightly: Many[Url] = Field([], description="Flat pages of wheels, read only on request.")
    offers: Many[str] = Field([], description="What repros may name in `needs`.")
    companions: dict[str, Many[Package]] = Field({}, description="For a need, packages that move with the build.")
    stand_ins: dict[str, str] = Field({}, description="For another family's tool, its own that can replace it.")
    renamed: list[Spellings] = Field([], description="For each renamed flag, its spellings.")
    toolchain: ToolchainSection | None = Field(None, description="How its IR is compiled and run.")
    python_api: PythonApiSection | None = Field(None, description="Where a script's calls can be watched.")
    switches: list[SwitchSection] = Field([], description="Flags of its compiler to try as workarounds.")
    keep_flags: Many[Pattern] = Field([], description="How the flags start that no workaround leaves out.")
    modules: Many[str] = Field([], description="The imports that its builds provide.")
    in_step: Many[Package] = Field([], description="Families installed at the same version if a repro uses them.")
    triggers: dict[str, str] = Field({}, description="For an import, the need that it implies.")
    requires: Many[RequirementText] = Field([], description="Installed with every build.")
    overrides: Many[RequirementText] = Field([], description="Replace a build's requirements that cannot be met.")
    env: dict[str, str] = Field({}, description="Environment variables for every repro.")
    repository: Url | None = None
    commit_file: str | None = Field(None, description="An installed file that holds the build's commit.")
    commit_pattern: Pattern | None = Field(None, description="Finds the commit there: its first group, or all of it.")
    upstream: Many[PinSection] = Field([], description="The repositories that a build pins, and where.")
    refs: Many[Ref] = Field([], description="How a version maps to a git ref. The first match counts.")
    tree: TreeSection | None = Field(None, description="Where its build trees keep things.")
    note: str = Field("", description="Added to errors about this family's versions.")

    @field_validator("env")
    @classmethod
    def _usable(cls, env: dict[str, str]) -> dict[str, str]:
        for name, value in env.items():
            if not name.isidentifier() or "\0" in value:
                raise BadInput(f"'{name}' cannot be set as an environment variable.")
        return env

    @field_validator("upstream")
    @classmethod
    def _chained(cls, pins: list[PinSection]) -> list[PinSection]:
        earlier: list[str] = []
        for pin in pins:
            if pin.via and pin.via.rstrip("/") not in earlier:
                raise BadInput(f"via: {pin.via} is not an earlier upstream." + suggest(pin.via, earlier))
            if pin.repository.rstrip("/") in earlier:
                raise BadInput(f"{pin.repository} is pinned twice.")
            earlier.append(pin.repository.rstrip("/"))
        return pins


class ProfileSection(Section):
    """A named choice of builds, repros and Pythons."""

    builds: Many[str] = Field(min_length=1, description="Requirements, families, NAME@latest[:N], or build trees.")
    repros: Many[str] = Field([], description="Names or files. By default, the whole corpus.")
    pythons: Many[Python] = []
    workarounds: bool = Field(False, description="Also measure workarounds where a repro fails.")
    nightly: bool = Field(False, description="Read the families' nightly pages.")
    edges: bool = Field(False, description="Run each repro at the edges that its header names, not on every build.")
    in_full: Many[str] = Field([], description="Repros that run on every listed build and Python, in spite of `edges`.")


class BisectSection(Section):
    """What bisect uses unless told otherwise."""

    repro: str | None = None
    package: Package | None = None
    python: Python | None = None


class MatrixFile(Section):
    """Pythons, build families and profiles for repro-matrix."""

    format: int = FORMAT
    extends: Literal["bundled"] | None = Field(None, description="Adds the bundled file's families and imports.")
    corpus: str = Field("repros", description="The folder of repros, relative to this file.")
    exclude: Many[str] = Field([], description="Files and folders in the corpus that are no repros. * is a wildcard.")
    pythons: Many[Python] = Field(["3.9", "3.10", "3.11", "3.12", "3.13"], min_length=1)
    families: Annotated[dict[Package, FamilySection], EmptyIsNone] = {}
    imports: Annotated[dict[str, RequirementText], EmptyIsNone] = Field(
        {}, description="For an import or a tool, what to install. No other import is ever installed."
    )
    supporting: Many[Package] = Field(
        [],
        description="Packages that are suspected last, since repros use them for their data. Default: all of imports.",
    )
    profiles: Annotated[dict[str, ProfileSection], EmptyIsNone] = {}
    bisect: Annotated[BisectSection, EmptyIsNone] = BisectSection()


def bundled(name: str) -> Path:
    """A file that ships with the harness: inside an installed wheel, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    return (package / "bundled" if (package / "bundled").is_dir() else package.parent) / name


def _read(path: Path) -> YamlTree:
    """Nearly every command reads the bundled file, which is long. So its reading is kept beside the bytecode."""
    if os.path.realpath(path) != os.path.realpath(bundled("matrix.yaml")):
        return read_yaml(path)
    return read_yaml(path, Path(cache_from_source(__file__)).with_name("bundled-matrix.json"))


def load_config(chosen: Path | None = None) -> Config:
    """The chosen file, or else ./matrix.yaml, or else the bundled one."""
    path = chosen or (Path("matrix.yaml") if Path("matrix.yaml").exists() else bundled("matrix.yaml"))
    tree = _read(path)
    if isinstance(tree.data, dict) and tree.data.get("format", str(FORMAT)) != str(FORMAT):
        raise BadInput(f"{tree.where(('format',))}: this release reads format {FORMAT}. Upgrade repro-matrix.")
    file = validate(MatrixFile, tree.data, tree.where)
    if file.extends:
        file = _with_bundled(file)
    corpus = path.parent / file.corpus
    if not corpus.is_dir():
        if "corpus" in file.model_fields_set:
            raise BadInput(f"{tree.where(('corpus',))}: there is no folder {corpus}.")
        corpus = bundled("repros")
    owners: dict[str, str] = {}
    for name, section in file.families.items():
        for package in section.packages:
            if owners.setdefault(package, name) != name:
                where = tree.where(("families", name, "packages"))
                raise BadInput(f"{where}: {package} is already in the family {owners[package]}.")
    return Config(
        corpus=corpus,
        exclude=tuple(file.exclude),
        pythons=tuple(file.pythons),
        families=_families(file, tree),
        profiles={name: _profile(name, section, tree, path.parent) for name, section in file.profiles.items()},
        bisect_repro=file.bisect.repro and _beside(path.parent, file.bisect.repro),
        bisect_package=file.bisect.package,
        bisect_python=file.bisect.python,
        bisect_origin=tree.where(("bisect",)),
        imports=file.imports,
        supporting=tuple(file.supporting or map(name_of, file.imports.values())),
    )


def _with_bundled(file: MatrixFile) -> MatrixFile:
    """A family of the project's own replaces the bundled one that has its name, or any of its packages."""
    tree = _read(bundled("matrix.yaml"))
    base = validate(MatrixFile, tree.data, tree.where)
    own = {package for section in file.families.values() for package in section.packages}
    kept = {name: section for name, section in base.families.items() if own.isdisjoint(section.packages)}
    known = kept.keys() | file.families.keys()
    families = dict(file.families)
    for name, section in kept.items():
        in_step = [other for other in section.in_step if other in known]
        families.setdefault(name, section.model_copy(update={"in_step": in_step}))
    # Its own imports are supporting by default, as in any file. Of the bundled ones, only some are.
    supporting = file.supporting or [*base.supporting, *map(name_of, file.imports.values())]
    return file.model_copy(
        update={"families": families, "imports": base.imports | file.imports, "supporting": supporting}
    )


def _beside(folder: Path, repro: str) -> str:
    return str(folder / repro) if repro.partition("::")[0].endswith((*SUFFIXES, "/")) else repro


def _tree_beside(folder: Path, build: str) -> str:
    return os.path.join(folder, build) if build.startswith(".") else build


def _profile(name: str, section: ProfileSection, tree: YamlTree, folder: Path) -> Profile:
    def placed(key: str, values: list[str]) -> dict[str, str]:
        return {value: tree.where(("profiles", name, key, index)) for index, value in enumerate(values)}

    return Profile(
        builds=placed("builds", [_tree_beside(folder, build) for build in section.builds]),
        repros=placed("repros", [_beside(folder, repro) for repro in section.repros]),
        pythons=tuple(section.pythons),
        workarounds=section.workarounds,
        nightly=section.nightly,
        edges=section.edges,
        in_full=tuple(section.in_full),
    )


def _families(file: MatrixFile, tree: YamlTree) -> dict[str, Family]:
    alone = {name: _family(name, section) for name, section in file.families.items()}
    families = {}
    for name, section in file.families.items():
        for other in section.in_step:
            if other not in alone:
                where = tree.where(("families", name, "in-step"))
                raise BadInput(f"{where}: there is no family '{other}'." + suggest(other, alone))
        families[name] = replace(alone[name], partners=tuple(alone[other] for other in section.in_step))
    return families


def _family(name: str, section: FamilySection) -> Family:
    return Family(
        name=name,
        packages=tuple(dict.fromkeys(section.packages)),
        configured=True,
        versions=section.versions,
        index=section.index,
        nightly=tuple(section.nightly),
        offers=(*section.offers, *section.companions),
        companions={need: tuple(packages) for need, packages in section.companions.items()},
        requires=tuple(section.requires),
        overrides=tuple(section.overrides),
        env=section.env,
        repository=section.repository and section.repository.rstrip("/"),
        commit_file=section.commit_file,
        refs=tuple(RefRule(ref.pattern, ref.ref, ref.exact) for ref in section.refs),
        note=section.note,
        modules=tuple(section.modules),
        triggers=section.triggers,
        source="conda" if section.conda else "index",
        stand_ins=section.stand_ins,
        renamed=tuple(map(tuple, section.renamed)),
        toolchain=_toolchain(section.toolchain) if section.toolchain else None,
        python_api=_python_api(section.python_api) if section.python_api else PythonApi(),
        workaround_flags=WorkaroundFlags(
            tuple(ListedFlags(tuple(each.flags), each.when) for each in section.switches), tuple(section.keep_flags)
        ),
        commit_pattern=section.commit_pattern,
        upstream=tuple(map(_pin, section.upstream)),
        tree=_layout(section.tree) if section.tree else None,
    )


def _toolchain(section: ToolchainSection) -> Toolchain:
    return replace(Toolchain(**dict(section)), phases=tuple(section.phases))


def _python_api(section: PythonApiSection) -> PythonApi:
    modules = {role: module for role, module in section if module and role != "implied_flags"}
    return PythonApi(modules, tuple(section.implied_flags))


def _layout(section: TreeSection) -> TreeLayout:
    return TreeLayout(
        tools=tuple(section.tools),
        python=tuple(section.python),
        requires=tuple(section.requires),
        scripts=section.scripts,
        version_file=section.version_file,
    )


def _pin(section: PinSection) -> UpstreamPin:
    return UpstreamPin(
        repository=section.repository.rstrip("/"),
        via=section.via and section.via.rstrip("/"),
        submodule=section.submodule,
        files=tuple(section.file),
        installed=section.installed,
        pattern=section.pattern,
        fork=section.fork,
        branch=section.branch,
    )


def json_schema() -> dict[str, Any]:
    """The schema in matrix.schema.json, as lenient as the reader: one value for a list, a number for text."""

    def lenient(part: Any) -> Any:
        if not isinstance(part, dict):
            return part
        part = {key: lenient(value) for key, value in part.items()}
        if part.get("type") == "string":
            part["type"] = ["string", "number"]
        elif part.get("type") == "array":
            notes = {key: part.pop(key) for key in ("title", "description", "default") if key in part}
            return {**notes, "anyOf": [part, part["items"]]}
        elif "anyOf" in part:
            part["anyOf"] = list(map(lenient, part["anyOf"]))
        return part

    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **lenient(MatrixFile.model_json_schema())}
