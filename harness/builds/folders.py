"""Build trees: the folders that CMake builds or installs into, used where they lie.

A tree is never installed and never written to. Its tools go on PATH and its Python packages on PYTHONPATH, in an
ordinary environment of wheels that holds whatever else the repro needs.
"""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from glob import glob
from pathlib import Path

from harness.builds.needs import Needs
from harness.builds.source import BuildSource, SourceContext
from harness.environments.backend import Environment, InstallingBackend
from harness.environments.inventory import installed_in
from harness.environments.shelves import Shelf
from harness.model.builds import (
    NO_BUILD,
    TREE,
    Build,
    BuildTree,
    Family,
    Interpreter,
    Lock,
    TreeLayout,
    digest,
    is_version,
    natural_order,
    python_order,
    version_of,
)
from harness.model.errors import BadInput, Inconclusive, Unavailable, abridge
from harness.model.repros import Cell, Repro, bare_cell, name_of
from harness.system.child import run, scratch_folder

# What a tree's programs may load or read as they run, beside its tools, its packages and its shared libraries.
SUPPORT_FOLDERS = ("lib", "lib64", "libexec", "share")
_SHARED_LIBRARY = re.compile(r"\.so(\.\d[\w.]*)?$")
_EXTENSION_MODULE = re.compile(r"(?P<module>.*)\.(?:abi3|cpython-3(?P<minor>\d+t?)[^./]*)\.so")
_LOAD_MODULES = """
import ctypes, os, sys
for path in sys.argv[1:]:
    try:
        ctypes.CDLL(path, os.RTLD_NOW)
    except OSError as error:
        print(error, flush=True)
os._exit(0)
"""


def names_folder(text: str | None) -> bool:
    """Whether an end of a bisection may be a build tree, and is no version, date, lock file or environment."""
    if not text or is_version(text) or re.fullmatch(r"\d{4}-\d\d?-\d\d?", text):
        return False
    folder = Path(os.path.expanduser(text))
    is_environment = any(os.path.exists(folder / name) for name in ("pyvenv.cfg", "conda-meta"))
    return os.path.isdir(folder) and not is_environment


@dataclass(frozen=True)
class TreeHistory:
    """The trees that a bisection searches, oldest first, and the ends that the user gave."""

    family: Family
    builds: list[Build]
    good: Build | None
    bad: Build | None


class FolderSource(BuildSource):
    """The source of builds that are folders. Each is read once, so that it is one build for a whole command."""

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self._backend = TreeBackend(context)
        self._read: dict[str, list[tuple[Family, Build]]] = {}

    def backend(self) -> InstallingBackend:
        return self._backend

    def builds(self, package: str, family: Family) -> list[Build]:
        """Those in the folders that have been named or searched, in the natural order of their names."""
        builds = [build for held in self._read.values() for _, build in held if build.package == package]
        return sorted(builds, key=lambda build: build.order)

    def named(self, text: str, origin: str) -> list[tuple[Family, Build]]:
        is_path = text.startswith((".", "~")) or "/" in text
        if os.path.isdir(os.path.expanduser(text)):
            if is_path:
                return self._held_or_refused(text, origin)
            # A checkout is often named after its package, and the bare name still means the package.
            names = {name for family in self.context.families.values() for name in (family.name, *family.packages)}
            return [] if text in (*names, "python") else self._held(text)
        if is_path and "@" not in text and ".whl" not in text:
            raise BadInput(f"{origin}: '{text}' does not select builds, and there is no such folder.")
        return []

    def between(self, repro: Repro, good: str | None, bad: str | None, package: str | None = None) -> TreeHistory:
        """The history of two trees is the folders beside them. Two that lie apart have only each other."""
        ends = {option: text for option, text in (("--good", good), ("--bad", bad)) if text}
        held = [self._held_or_refused(text, option) for option, text in ends.items()]
        shared = [family for family, _ in held[0] if any(family.name == other.name for other, _ in held[-1])]
        family = _family_for(repro, shared, package)

        folders = [_absolute(text) for text in ends.values()]
        if len(folders) == 2 and os.path.samefile(*folders):
            raise BadInput("--good and --bad are the same folder.")
        parents = {os.path.dirname(folder) for folder in folders}
        if len(parents) == 1:
            folders = _with_neighbours(folders, parents.pop())
        found = {folder: build for folder in folders for own, build in self._held(folder) if own.name == family.name}
        good_build = found[_absolute(good)] if good else None
        bad_build = found[_absolute(bad)] if bad else None
        return TreeHistory(family, list(found.values()), good_build, bad_build)

    def pythons(self, build: Build, usual: Sequence[str]) -> list[str]:
        """Those that its modules are built for. Where any will do, one that is at hand saves a download."""
        tree = _tree_of(build)
        if tree.pythons:
            return list(tree.pythons)
        interpreters = self.context.cache.interpreters
        own = f"{sys.version_info.major}.{sys.version_info.minor}"
        at_hand = [python for python in usual if interpreters.installed(python)] or [own]
        fitting = [python for python in at_hand if self._backend.fits(replace(bare_cell(python), build=build))]
        if tree.packages:
            return fitting or list(usual)
        return at_hand[-1:]

    def with_companions(self, cell: Cell, needs: Needs) -> Cell:
        """What goes in step with a tree comes from the same tree. Any other companion is the index's newest."""
        held = self._held(_tree_of(cell.build).folder)
        in_tree = {package: build for family, build in held for package in family.packages}
        in_step = [partner.packages[-1] for partner in needs.partners]
        own_parts = {package for partner in cell.family.partners for package in partner.packages}
        # conda-forge's companions are parts of one release, which a tree holds as a whole.
        is_whole = bool(self.context.families[cell.family.name].channel)

        companions, lacking, requirements = [], [], list(cell.requirements)
        for package in (*needs.companions, *in_step):
            if package in in_tree:
                companions.append(in_tree[package])
            elif package in own_parts:
                lacking.append(package)
            elif not is_whole:
                requirements.append(package)
        cell = replace(
            cell,
            companions=tuple(companions),
            lacking=tuple(lacking),
            requirements=tuple(dict.fromkeys(requirements)),
            in_step=tuple(build.package for build in companions),
        ).with_option(TREE)
        if "PYTHONPATH" in cell.env:  # the user's replaces the environment's, and would hide the tree
            folders = [*_packages(_trees_of(cell)), cell.env["PYTHONPATH"]]
            cell = replace(cell, env={**cell.env, "PYTHONPATH": os.pathsep.join(folders)})
        return cell

    def _held_or_refused(self, text: str, origin: str) -> list[tuple[Family, Build]]:
        folder = _absolute(text)
        if not os.path.isdir(folder):
            raise BadInput(f"{origin}: there is no folder {text}.")
        if os.pathsep in folder:
            raise BadInput(f"{origin}: {text} cannot go on PATH, because its path has a '{os.pathsep}'.")
        if held := self._held(text):
            return held
        if glob("*.whl", root_dir=folder):
            raise BadInput(f"{origin}: {text} is no build tree. For a folder of wheels, use --find-links.")
        known = [family.name for family in self.context.families.values() if family.tree]
        raise BadInput(
            f"{origin}: {text} holds no tool and no Python package of any family that is known "
            f"({abridge(known or list(self.context.families)) or 'none'}). Give the top of a build or an install, "
            "or say where its files are under `tree` in matrix.yaml."
        )

    def _held(self, text: str) -> list[tuple[Family, Build]]:
        """A build of each family that the folder holds."""
        folder = _absolute(text)
        if folder not in self._read:
            families = [family for family in self.context.families.values() if _holds(folder, family)]
            # A family that does not describe its trees is only guessed at, in the usual places.
            families = [family for family in families if family.tree] or families
            libraries = _shared_libraries(folder) if families else ()
            self._read[folder] = [
                (replace(family, source="folder"), _read_build(folder, family, libraries)) for family in families
            ]
        return self._read[folder]


def _family_for(repro: Repro, families: list[Family], package: str | None) -> Family:
    """The one that the repro is about: one that it uses before one that only has a stand-in for its tool."""
    held = abridge([family.name for family in families])
    if not families:
        raise BadInput("--good and --bad hold builds of different families.")
    if package:
        families = [family for family in families if package in (family.name, *family.packages)]
        if not families:
            raise BadInput(f"--package: these folders hold no {package}, but {held}.")
    applying = [family for family in families if repro.applies_to(family, stand_ins=True)]
    if not applying:
        raise BadInput(f"{repro.name} needs {', '.join(repro.needs)}, which these builds of {held} lack.")
    return max(applying, key=lambda family: (repro.applies_to(family), family.is_used_by(repro.imports, repro.tools)))


def _with_neighbours(ends: list[str], parent: str) -> list[str]:
    """A link such as `latest` is not a build of its own, so each folder is listed once, under its real name."""
    beside = [os.path.join(parent, name) for name in glob("*", root_dir=parent)]
    by_target: dict[str, str] = {}
    for folder in (*ends, *sorted(beside, key=os.path.islink)):
        if os.path.isdir(folder) and os.pathsep not in folder:
            by_target.setdefault(os.path.realpath(folder), folder)

    def place(folder: str) -> tuple[int, ...]:
        target = os.path.realpath(folder)
        leads_beside = os.path.dirname(target) == os.path.realpath(parent)
        return natural_order(os.path.basename(target if leads_beside else folder))

    return sorted(by_target.values(), key=place)


# Reading a tree


def _absolute(text: str) -> str:
    return os.path.abspath(os.path.expanduser(text))


def _layout(family: Family) -> TreeLayout:
    return family.tree or TreeLayout()


def _find(folder: str, patterns: Iterable[str]) -> list[str]:
    names = [name for pattern in patterns for name in sorted(glob(pattern, root_dir=folder))]
    return [path for name in names if os.path.isdir(path := os.path.normpath(os.path.join(folder, name)))]


def _is_program(folder: str, name: str) -> bool:
    path = os.path.join(folder, name)
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _has_module(folder: str, module: str) -> bool:
    path = os.path.join(folder, *module.split("."))
    return os.path.isdir(path) or os.path.isfile(f"{path}.py")


def _tool_folders(folder: str, family: Family) -> list[str]:
    places = _find(folder, _layout(family).tools)
    return [place for place in places if any(_is_program(place, tool) for tool in family.offers)]


def _package_folders(folder: str, family: Family) -> list[str]:
    places = _find(folder, _layout(family).python)
    return [place for place in places if any(_has_module(place, module) for module in family.modules)]


def _holds(folder: str, family: Family) -> bool:
    return bool(_tool_folders(folder, family) or _package_folders(folder, family))


def _read_build(folder: str, family: Family, libraries: tuple[str, ...]) -> Build:
    layout, packages = _layout(family), _package_folders(folder, family)
    scripts = {name: module for name, module in layout.scripts.items() if any(_has_module(p, module) for p in packages)}
    tree = BuildTree(
        folder=folder,
        shown=_shown(folder),
        stamp="",
        tools=tuple(_tool_folders(folder, family)),
        packages=tuple(packages),
        libraries=libraries,
        scripts=scripts,
        version=_stated_version(packages, family),
    )
    files = _files(tree)
    modules = [path for path in files if path.startswith(tuple(packages))]
    tree = replace(
        tree,
        stamp=_stamp(files),
        pythons=_built_for(modules),
        stable_modules=tuple(path for path in modules if path.endswith(".abi3.so")),
        outside=_outside(folder, files),
    )
    # The stamp is part of the name, so that the records of a tree that has since been rebuilt are another build's.
    version = f"{os.path.basename(folder)}@{tree.stamp[:8]}"
    return Build(family.packages[-1], version, era=len(family.packages) - 1, source="folder", tree=tree)


def _shown(folder: str) -> str:
    """As answers name it. They are stored and shared, so it says nothing of the folders above the current one."""
    path = Path(folder)
    return str(path.relative_to(Path.cwd())) if Path.cwd() in path.parents else path.name


def _walk(top: str, *, follow_links: bool) -> Iterator[str]:
    """Every file but those that only the build system or Python's compiler reads and writes."""
    seen = set()
    for folder, folders, files in os.walk(top, followlinks=follow_links):
        if follow_links:
            if (real := os.path.realpath(folder)) in seen:  # a link may lead back up
                folders.clear()
                continue
            seen.add(real)
        folders[:] = sorted(name for name in folders if name not in ("CMakeFiles", "__pycache__", ".git"))
        yield from (os.path.join(folder, name) for name in files)


def _shared_libraries(folder: str) -> tuple[str, ...]:
    """A tool may load one from anywhere in its tree, and be rebuilt without changing itself."""
    return tuple(path for path in _walk(folder, follow_links=False) if _SHARED_LIBRARY.search(path))


def _files(tree: BuildTree) -> list[str]:
    """All that a run may depend on. Logs and test results are left out, so running a tree's tests is no rebuild."""
    files = set(tree.libraries)
    for folder in tree.tools:
        names = glob("*", root_dir=folder)
        files.update(path for name in names if os.path.isfile(path := os.path.join(folder, name)))
    for folder in (*tree.packages, *_find(tree.folder, SUPPORT_FOLDERS)):
        files.update(_walk(folder, follow_links=True))
    return sorted(files)


def _stamp(files: list[str]) -> str:
    """From the files' metadata, since a tree holds gigabytes. Links are followed: CMake links to Python sources.

    The time of the last status change moves even when a file is replaced by one of the same size and date.
    """
    facts = []
    for path in files:
        with suppress(OSError):
            stat = os.stat(path)
            facts.append((path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return digest(facts)


def _built_for(files: list[str]) -> tuple[str, ...]:
    """The Pythons that have every extension module. Empty if no module is tied to one."""
    by_module: dict[str, set[str]] = {}
    stable = set()
    for found in filter(None, map(_EXTENSION_MODULE.fullmatch, files)):
        if found["minor"]:
            by_module.setdefault(found["module"], set()).add(f"3.{found['minor']}")
        else:
            stable.add(found["module"])
    tied = [pythons for module, pythons in by_module.items() if module not in stable]
    if not tied:
        return ()
    # A tree that was configured again for another Python may keep modules that only the former one had.
    return tuple(sorted(set.intersection(*tied) or set.union(*tied), key=python_order))


def _stated_version(packages: list[str], family: Family) -> str | None:
    installed = installed_in(packages)
    for package in family.packages:
        if package in installed:
            return installed[package]
    name = _layout(family).version_file
    for folder in packages if name else ():
        with suppress(OSError):
            text = Path(folder, name or "").read_text(errors="replace")
            found = re.search(r"""^(?:VERSION|__version__) *= *["']([^"']+)""", text, re.MULTILINE)
            if found and is_version(found[1]):
                return version_of(found[1]).base_version  # a release is made from its last candidate, unchanged
    return None


def _outside(folder: str, files: list[str]) -> tuple[str, ...]:
    """The folders beyond the tree that its messages may name: its sources, and wherever its links lead."""
    found = {os.path.dirname(os.path.realpath(path)) for path in files if os.path.islink(path)}
    found |= {os.path.realpath(parent) for parent in set(map(os.path.dirname, files))}
    with suppress(OSError):
        settings = Path(folder, "CMakeCache.txt").read_text(errors="replace")
        found.update(re.findall(r"^(?:CMAKE_HOME_DIRECTORY:INTERNAL|\w+_SOURCE_DIR:STATIC)=(/.+)$", settings, re.M))
    tops = [os.path.realpath(folder), "/usr/lib", "/usr/bin", "/lib", "/bin"]
    known = len(tops)
    for path in sorted(found):
        if not any(Path(path).is_relative_to(top) for top in tops):
            tops.append(path)
    return tuple(tops[known:])


# Opening a tree


def _tree_of(build: Build) -> BuildTree:
    assert build.tree
    return build.tree


def _trees_of(cell: Cell) -> tuple[BuildTree, ...]:
    return tuple(map(_tree_of, cell.builds))


def _packages(trees: Iterable[BuildTree]) -> list[str]:
    return list(dict.fromkeys(folder for tree in trees for folder in tree.packages))


def _tools(trees: Iterable[BuildTree]) -> list[str]:
    return list(dict.fromkeys(folder for tree in trees for folder in tree.tools))


class TreeBackend(InstallingBackend):
    """The backend for build trees: an environment of wheels, with the tree laid over it."""

    def __init__(self, context: SourceContext) -> None:
        self._wheels, self._disk = context.backends, context.cache.disk
        self._offline = context.cache.locations.offline

    def interpreter(self, cell: Cell) -> Interpreter:
        return self._wheels.interpreter(_wheels_of(cell))

    def fits(self, cell: Cell) -> bool:
        return _objection(_tree_of(cell.build), self.interpreter(cell)) is None

    def check(self, cell: Cell) -> None:
        name = _tree_of(cell.build).shown
        if cell.lacking:
            raise Unavailable(f"no companion: {name} holds no {cell.lacking[0]}", "no companion")
        super().check(cell)
        for tree in _trees_of(cell):
            if objection := _objection(tree, self.interpreter(cell)):
                raise Unavailable(f"the modules in {name} {objection}", "wrong Python")
        if missing := _missing(cell):
            raise Unavailable(f"{name} has no {missing[0]}", "no tool")

    def resolve(self, cell: Cell) -> Lock:
        self.check(cell)
        wanted = _bindings_require(cell)
        if wanted and (lock := self._if_available(_wheels_of(cell, wanted))):
            return _with_trees(cell, lock)
        # Many repros do without what the bindings may import, and one that does not gives no verdict.
        lock = self._wheels.resolve(_wheels_of(cell))
        had: list[str] = []
        for requirement in wanted:
            if with_it := self._if_available(_wheels_of(cell, [*had, requirement])):
                lock = with_it
                had.append(requirement)
        if left_out := [requirement for requirement in wanted if requirement not in had]:
            lock = replace(lock, note=f"{', '.join(left_out)} could not be had for the bindings")
        return _with_trees(cell, lock)

    def _if_available(self, wheels: Cell) -> Lock | None:
        try:
            return self._wheels.resolve(wheels)
        except Unavailable:
            return None
        except Inconclusive:
            if self._offline:
                return None
            raise

    def stored(self, cell: Cell) -> Lock | None:
        lock = self._wheels.stored(_wheels_of(cell, _bindings_require(cell)))
        return _with_trees(cell, lock) if lock else None

    def doubt(self, cell: Cell) -> None:
        self._wheels.doubt(_wheels_of(cell, _bindings_require(cell)))

    def downloads(self, cells: Sequence[Cell]) -> list[int | None]:
        return self._wheels.downloads([_wheels_of(cell, _bindings_require(cell)) for cell in cells])

    @contextmanager
    def open(self, lock: Lock, *, private: bool = False) -> Iterator[Environment]:
        trees, own = lock.trees, lock.trees[0]
        # Python would write bytecode beside the tree's sources. Forbidding it would slow every import down.
        # The usual name for the folder tells a confined run's guard that these are no files of the user's.
        bytecode = Shelf(self._disk, f"bytecode-{own.stamp}", f"bytecode of {own.shown}")
        wheels = replace(lock, trees=(), source="", present={})
        with self._wheels.open(wheels, private=private) as base, bytecode.in_use(), scratch_folder() as scripts:
            _write_scripts(trees, base.python, scripts)
            env = {**base.env, "PYTHONPYCACHEPREFIX": str(bytecode.folder / "__pycache__")}
            if packages := _packages(trees):
                env["PYTHONPATH"] = os.pathsep.join(packages)
            places = {folder: "<source>" for tree in trees for folder in tree.outside}
            yield _TreeEnvironment(
                python=base.python,
                places={**places, **base.places, own.folder: "<tree>", str(scripts): "<scripts>"},
                site_packages=Path(own.packages[0]) if own.packages else None,
                env=env,
                tool_folders=(*_tools(trees), str(scripts), *base.tool_folders),
                base=base,
                trees=trees,
            )
            bytecode.recount()

    def launcher(self, cell: Cell, links: Sequence[str]) -> str:
        def from_here(folders: list[str]) -> str:
            return os.pathsep.join(f'"$PWD"/{shlex.quote(os.path.relpath(folder))}' for folder in folders)

        trees = _trees_of(cell)
        pins = tuple(f"{wheel.package}=={wheel.version}" for wheel in self.resolve(cell).wheels)
        start = self._wheels.launcher(replace(_wheels_of(cell), requirements=pins, exact=True), links)
        variables = []
        if tools := _tools(trees):
            variables.append(f'PATH={from_here(tools)}:"$PATH"')
        if packages := _packages(trees):
            variables += [f"PYTHONPATH={from_here(packages)}", "PYTHONDONTWRITEBYTECODE=1"]
        return f"export {' '.join(variables)} && {start}"


@dataclass(kw_only=True)
class _TreeEnvironment(Environment):
    """An environment of wheels, its `base`, with trees laid over it."""

    base: Environment
    trees: tuple[BuildTree, ...]

    def still_intact(self) -> bool:
        """A changed tree cannot be put back as an environment can, so there is no verdict to be had."""
        for tree in self.trees:
            if _stamp(_files(tree)) != tree.stamp:
                raise Inconclusive(f"{tree.shown} changed while it was measured. Run again once its build has ended")
        return self.base.still_intact()


def _bindings_require(cell: Cell) -> list[str]:
    """What wheels of the trees' Python packages would have brought along, where the repro does not ask for it."""
    with_bindings = {build.package for build in cell.builds if _tree_of(build).packages}
    families = [family for family in (cell.family, *cell.family.partners) if family.packages[-1] in with_bindings]
    required = dict.fromkeys(text for family in families for text in _layout(family).requires)
    asked = set(map(name_of, cell.requirements))
    return [text for text in required if name_of(text) not in asked]


def _wheels_of(cell: Cell, more: Sequence[str] = ()) -> Cell:
    """The part of a cell that is wheels, with `more` requirements."""
    return replace(
        cell,
        family=cell.family.on_index(),
        build=NO_BUILD,
        companions=(),
        requirements=(*cell.requirements, *more),
        features=(),
    )


def _with_trees(cell: Cell, lock: Lock) -> Lock:
    """A requirement may bring a wheel of the very package that the tree holds, whose tools would hide the tree's."""
    present = {build.package: _tree_of(build).version or build.version for build in cell.builds}
    replaced = {*present, *cell.family.packages}
    wheels = tuple(wheel for wheel in lock.wheels if wheel.package not in replaced)
    return replace(lock, wheels=wheels, present=present, trees=_trees_of(cell), source="folder")


def _missing(cell: Cell) -> list[str]:
    """What the repro needs of this family and the tree lacks. A tool of that name on the machine must not stand in."""
    repro, family, trees = cell.repro, cell.family, _trees_of(cell)

    def has_tool(name: str) -> bool:
        is_script = any(name in tree.scripts for tree in trees)
        return is_script or any(_is_program(folder, name) for folder in _tools(trees))

    known = {*family.offers, *family.stand_ins, *(offer for partner in family.partners for offer in partner.offers)}
    wanted = [tool for tool in repro.tools if tool in known]
    if not trees[0].packages:
        if family.is_used_by(repro.imports, ()):
            return ["Python packages"]
        wanted += [need for need in repro.needs if need in known]  # all needs but tools are met by its packages
    return [name for name in wanted if not (has_tool(name) or has_tool(family.stand_ins.get(name, name)))]


def _objection(tree: BuildTree, python: Interpreter) -> str | None:
    """Why this Python cannot load the tree's extension modules, if it cannot."""
    if tree.pythons and python.minor not in tree.pythons:
        return f"are built for Python {' and '.join(tree.pythons)}, not {python.minor}"
    if tree.stable_modules and not tree.pythons:
        if python.minor.endswith("t"):
            return "use the stable ABI, which a free-threaded Python lacks"
        if os.path.exists(python.base) and (symbol := _lacking_symbol(python.base, tree.stable_modules, tree.stamp)):
            return f"need a newer Python than {python.minor}, which has no {symbol}"
    return None


@cache
def _lacking_symbol(python: str, modules: tuple[str, ...], stamp: str) -> str | None:
    """An abi3 module's name does not say which Python it needs at least, but the loader finds out."""
    done = run([python, "-I", "-B", "-c", _LOAD_MODULES, *modules], {}, 60)
    found = re.search(r"undefined symbol: (_?Py\w+)", done.stdout)
    return found[1] if found else None


def _write_scripts(trees: Iterable[BuildTree], python: str, folder: Path) -> None:
    """The commands that a wheel's installer would have made from modules."""
    for tree in trees:
        for name, module in tree.scripts.items():
            (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join([python, "-m", module])} "$@"\n')
            (folder / name).chmod(0o755)
