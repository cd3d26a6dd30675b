"""Build trees: the folders that CMake builds or installs into, used where they lie.

This is their source. trees.py reads one, and tree_backend.py opens it.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from glob import glob
from pathlib import Path

from harness.builds.needs import Needs
from harness.builds.selection import is_date
from harness.builds.source import BuildSource, SourceContext
from harness.builds.tree_backend import TreeBackend, package_folders_of, tree_of, trees_of
from harness.builds.trees import holds, name_for, read_build, shared_libraries
from harness.environments.backend import InstallingBackend
from harness.model.builds import TREE, Build
from harness.model.errors import BadInput, abridge
from harness.model.families import Family
from harness.model.repros import Cell, Repro, bare_cell
from harness.model.versions import is_version, natural_order


def names_folder(text: str | None) -> bool:
    """Whether an end of a bisection may be a build tree, and is no version, date, lock file or environment."""
    if not text or is_version(text) or is_date(text):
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
        tree = tree_of(build)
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
        held = self._held(tree_of(cell.build).folder)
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
            folders = [*package_folders_of(trees_of(cell)), cell.env["PYTHONPATH"]]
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
            families = [family for family in self.context.families.values() if holds(folder, family)]
            # A family that does not describe its trees is only guessed at, in the usual places.
            families = [family for family in families if family.tree] or families
            libraries = shared_libraries(folder) if families else ()
            name = name_for(folder, {build.tree_name for held in self._read.values() for _, build in held})
            self._read[folder] = [
                (replace(family, source="folder"), read_build(folder, name, family, libraries)) for family in families
            ]
        return self._read[folder]


def _absolute(text: str) -> str:
    return os.path.abspath(os.path.expanduser(text))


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
