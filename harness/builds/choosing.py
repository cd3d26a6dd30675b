"""From what --build or a profile says to the builds that each repro runs on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from harness.builds.edges import edge_builds, telling_pythons
from harness.builds.registry import Sources
from harness.builds.selection import Selector, locate, select
from harness.model.builds import Build
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.families import Family
from harness.model.repros import Cell, Repro
from harness.model.settings import Config
from harness.model.versions import is_version, version_of


@dataclass(frozen=True)
class Chosen:
    """A build that a selector matched, and the extras that it named."""

    build: Build
    family: Family
    features: tuple[str, ...] = ()
    is_latest: bool = False


Pairing = tuple[Repro, Chosen]


def pair(repros: Sequence[Repro], builds: Sequence[Chosen], applies: Callable[[Repro, Family], bool]) -> list[Pairing]:
    """Each build with each repro that applies to it."""
    return [
        (repro, choice)
        for choice in builds
        for repro in repros
        if applies(repro, choice.family) and _speaks_for_its_tree(repro, choice, builds, applies)
    ]


def _speaks_for_its_tree(
    repro: Repro, choice: Chosen, builds: Sequence[Chosen], applies: Callable[[Repro, Family], bool]
) -> bool:
    """One tree may hold several families, such as a compiler and its runtime. A repro is not run again for each."""
    if not (tree := choice.build.tree):
        return True
    held = [other for other in builds if other.build.tree and other.build.tree.folder == tree.folder]
    applying = [other for other in held if applies(repro, other.family)]
    used = [other for other in applying if other.family.is_used_by(repro.imports, repro.tools)]
    if repro.needs and not used and any(repro.applies_to(other.family) for other in applying):
        return repro.applies_to(choice.family)  # it needs bindings, say, and each family has its own
    return choice is (used or applying)[0]


@dataclass(frozen=True)
class BuildChooser:
    """The choice of builds for a matrix. `note_history` is told of each history that is read."""

    sources: Sources
    config: Config
    pre: bool
    note_history: Callable[[str, list[Build]], None]
    warn: Callable[[str], None]

    def choose(self, wanted: dict[str, str], is_needed: Callable[[Family], bool]) -> list[Chosen]:
        """`wanted` maps each selector to where it was given. A family that no repro needs is not even listed."""
        # All are read before any is looked up, so that a typing error costs no request.
        named = {text: self.sources.named(text, origin) for text, origin in wanted.items()}
        selectors = {text: Selector.parse(text, origin) for text, origin in wanted.items() if not named[text]}
        chosen: dict[object, Chosen] = {}
        for text, origin in wanted.items():
            if named[text]:
                found = [Chosen(build, family) for family, build in named[text]]
            else:
                found = self._selected(selectors[text], origin, is_needed)
            chosen |= {(choice.build, choice.features): choice for choice in found}
        return list(chosen.values())

    def _selected(self, selector: Selector, origin: str, is_needed: Callable[[Family], bool]) -> list[Chosen]:
        family = self.config.family_of(selector.name)
        if family.is_python:
            if selector.specifier or selector.latest:
                raise BadInput(f"{origin}: `python` stands for no build at all. Give its versions with --python.")
            return [Chosen(Build.of_python(""), family)]
        if family.configured and not is_needed(family):
            return []
        try:
            history = self.sources.history(family, selector.name, origin)
            builds = select(selector, family, history, pre=self.pre, origin=origin)
            self.note_history(family.name, [build for build in history if not build.prerelease or build in builds])
        except (BadInput, Inconclusive):
            if not (doubt := self.sources.doubt(family)):
                raise
            if not selector.pin:
                raise Inconclusive(doubt) from None
            # The build may well exist. Its cells are inconclusive, and the others still run.
            package = selector.name if selector.name in family.packages else family.packages[-1]
            builds = [Build(package, str(version_of(selector.pin)), era=family.packages.index(package), doubt=doubt)]
        return [Chosen(build, family, selector.extras, bool(selector.latest)) for build in builds]

    def with_baselines(self, pairings: list[Pairing]) -> list[Pairing]:
        """Adds the build that a repro compares the others with, where it is not among them."""
        compared = {}
        for repro, choice in pairings:
            if repro.judging.good and not choice.family.is_python:
                compared[repro.name, choice.family.name] = repro, choice
        pairings = list(pairings)
        for repro, choice in compared.values():
            if not is_version(repro.judging.good) and (trees := self.sources.named(repro.judging.good or "", "--good")):
                pairings = _compared_with_tree(pairings, repro, choice.family, trees)
                continue
            try:
                good = self._baseline(repro, choice)
            except (BadInput, Inconclusive) as cause:
                if choice.build.is_release:
                    raise
                # A tree needs no index, so the lack of one release must not stop the other repros.
                self.warn(f"{repro.name} has no build to compare with: {cause}")
                continue
            if not any(other is repro and each.build == good.build for other, each in pairings):
                pairings.append((repro, good))
        return pairings

    def _baseline(self, repro: Repro, choice: Chosen) -> Chosen:
        family = self.config.family_of(choice.family.name)
        history = self.sources.history(family, family.name, "--good")
        good = locate(repro.judging.good or "", family, history, history, f"the good build of {repro.name}")
        return replace(choice, build=good, family=family)

    def at_edges(self, pairings: list[Pairing], pythons: Sequence[str]) -> list[Pairing]:
        """In each family, a repro's own edges replace the profile's pins. One that expects nothing has no edges."""
        groups: dict[object, list[Pairing]] = defaultdict(list)
        for repro, choice in pairings:
            groups[repro.name, choice.family.name, choice.family.source].append((repro, choice))
        found = []
        for group in groups.values():
            repro, choice = group[0]
            family = choice.family
            has_releases = choice.build.is_release and not family.is_python
            if not (repro.expectations and has_releases) or self.sources.doubt(family):
                found += group
                continue
            history = self.sources.history(family, family.name, "the profile")
            releases = [build for build in history if not (build.prerelease or build.yanked)]
            releases = [build for build in releases if self._has_a_python(repro, family, build, pythons)]
            builds = {*edge_builds(repro, releases, pythons), *(each.build for _, each in group if each.is_latest)}
            found += [(repro, replace(choice, build=build)) for build in sorted(builds, key=lambda build: build.order)]
        return found

    def _has_a_python(self, repro: Repro, family: Family, build: Build, pythons: Sequence[str]) -> bool:
        backends = self.sources.backends
        for python in pythons:
            with suppress(Unavailable):
                cell = Cell(repro, python, build, family, 0)
                if backends.fits(cell) and backends.interpreter(cell).satisfies(repro.requires_python):
                    return True
        return False

    def on_telling_pythons(self, cells: list[Cell], pythons: Sequence[str], listed: set[Build]) -> list[Cell]:
        """Only the cells whose Pythons a repro's header tells apart. `listed` are the profile's own builds."""
        tables: dict[object, dict[Build, dict[str, Cell]]] = defaultdict(lambda: defaultdict(dict))
        for cell in cells:
            tables[cell.repro.name, cell.family.name, cell.family.source][cell.build][cell.python] = cell
        kept: list[Cell] = []
        for table in tables.values():
            for build, row in table.items():
                repro = next(iter(row.values())).repro
                if repro.expectations and build.is_release:
                    can_run = partial(self._can_run, row)
                    telling = telling_pythons(repro, pythons, list(table), can_run, wide=build in listed)
                    kept += [cell for cell in row.values() if cell.python in telling]
                else:
                    kept += row.values()
        return kept

    def _can_run(self, row: dict[str, Cell], python: str) -> bool:
        try:
            self.sources.backends.check(row[python])
        except (Unavailable, Inconclusive):
            return False
        return True


def _compared_with_tree(
    pairings: list[Pairing], repro: Repro, family: Family, trees: list[tuple[Family, Build]]
) -> list[Pairing]:
    """The repro then names its good build as records do, and not by its path."""
    good = next((Chosen(build, own) for own, build in trees if own.name == family.name), None)
    if good is None:
        raise BadInput(f"--good: {repro.judging.good} holds no build of {family.name}.")
    renamed = replace(repro, judging=replace(repro.judging, good=good.build.version))
    pairings = [
        (renamed if other is repro and choice.family.name == family.name else other, choice)
        for other, choice in pairings
    ]
    if not any(other is renamed and choice.build == good.build for other, choice in pairings):
        pairings.append((renamed, good))
    return pairings
