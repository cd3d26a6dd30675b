"""Opens a build tree, which is never installed and never written to.

Its tools go on PATH and its Python packages on PYTHONPATH, in an ordinary environment of wheels that holds whatever
else the repro needs.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from harness.builds.source import SourceContext
from harness.builds.trees import has_changed, is_program, layout_of
from harness.environments.backend import Environment, InstallingBackend
from harness.environments.shelves import Shelf
from harness.model.builds import NO_BUILD, Build, BuildTree, Interpreter, Lock
from harness.model.errors import Inconclusive, Unavailable
from harness.model.repros import Cell, name_of
from harness.system.child import run, scratch_folder

_LOAD_MODULES = """
import ctypes, os, sys
for path in sys.argv[1:]:
    try:
        ctypes.CDLL(path, os.RTLD_NOW)
    except OSError as error:
        print(error, flush=True)
os._exit(0)
"""


def tree_of(build: Build) -> BuildTree:
    assert build.tree
    return build.tree


def trees_of(cell: Cell) -> tuple[BuildTree, ...]:
    return tuple(map(tree_of, cell.builds))


def package_folders_of(trees: Iterable[BuildTree]) -> list[str]:
    return list(dict.fromkeys(folder for tree in trees for folder in tree.packages))


def tool_folders_of(trees: Iterable[BuildTree]) -> list[str]:
    return list(dict.fromkeys(folder for tree in trees for folder in tree.tools))


class TreeBackend(InstallingBackend):
    """The backend for build trees: an environment of wheels, with the tree laid over it."""

    def __init__(self, context: SourceContext) -> None:
        self._wheels, self._disk = context.backends, context.cache.disk
        self._offline = context.cache.locations.offline

    def interpreter(self, cell: Cell) -> Interpreter:
        return self._wheels.interpreter(_wheels_of(cell))

    def fits(self, cell: Cell) -> bool:
        return _objection(tree_of(cell.build), self.interpreter(cell)) is None

    def check(self, cell: Cell) -> None:
        name = tree_of(cell.build).shown
        if cell.lacking:
            raise Unavailable(f"no companion: {name} holds no {cell.lacking[0]}", "no companion")
        super().check(cell)
        for tree in trees_of(cell):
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
            if packages := package_folders_of(trees):
                env["PYTHONPATH"] = os.pathsep.join(packages)
            places = {folder: "<source>" for tree in trees for folder in tree.outside}
            yield _TreeEnvironment(
                python=base.python,
                places={**places, **base.places, own.folder: "<tree>", str(scripts): "<scripts>"},
                site_packages=Path(own.packages[0]) if own.packages else None,
                env=env,
                tool_folders=(*tool_folders_of(trees), str(scripts), *base.tool_folders),
                base=base,
                trees=trees,
            )
            bytecode.recount()

    def launcher(self, cell: Cell, links: Sequence[str]) -> str:
        def from_here(folders: list[str]) -> str:
            return os.pathsep.join(f'"$PWD"/{shlex.quote(os.path.relpath(folder))}' for folder in folders)

        trees = trees_of(cell)
        pins = tuple(f"{wheel.package}=={wheel.version}" for wheel in self.resolve(cell).wheels)
        start = self._wheels.launcher(replace(_wheels_of(cell), requirements=pins, exact=True), links)
        variables = []
        if tools := tool_folders_of(trees):
            variables.append(f'PATH={from_here(tools)}:"$PATH"')
        if packages := package_folders_of(trees):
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
            if has_changed(tree):
                raise Inconclusive(f"{tree.shown} changed while it was measured. Run again once its build has ended")
        return self.base.still_intact()


def _bindings_require(cell: Cell) -> list[str]:
    """What wheels of the trees' Python packages would have brought along, where the repro does not ask for it."""
    with_bindings = {build.package for build in cell.builds if tree_of(build).packages}
    families = [family for family in (cell.family, *cell.family.partners) if family.packages[-1] in with_bindings]
    required = dict.fromkeys(text for family in families for text in layout_of(family).requires)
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
    present = {build.package: tree_of(build).version or build.version for build in cell.builds}
    replaced = {*present, *cell.family.packages}
    wheels = tuple(wheel for wheel in lock.wheels if wheel.package not in replaced)
    return replace(lock, wheels=wheels, present=present, trees=trees_of(cell), source="folder")


def _missing(cell: Cell) -> list[str]:
    """What the repro needs of this family and the tree lacks. A tool of that name on the machine must not stand in."""
    repro, family, trees = cell.repro, cell.family, trees_of(cell)

    def has_tool(name: str) -> bool:
        is_script = any(name in tree.scripts for tree in trees)
        return is_script or any(is_program(folder, name) for folder in tool_folders_of(trees))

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
