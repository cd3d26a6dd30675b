"""Makes cells: what a repro is run with on a build."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.model.builds import Build, Family, version_of
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import Choices
from harness.sources.catalog import Catalog
from harness.sources.selection import companion


class Cells:
    def __init__(self, catalog: Catalog, choices: Choices, warn: Callable[[str], None]) -> None:
        self._catalog, self._choices, self._warn = catalog, choices, warn
        self._releases: dict[tuple[str, str], list[Build]] = {}
        # As records name them: one that is given by address may hold a path, a host or a password.
        self._extras = tuple(f"{name_of(text)} @ <url>" if Requirement(text).url else text for text in choices.extras)

    def make(self, repro: Repro, python: str, family: Family, build: Build) -> Cell:
        # The build is what varies, so nothing else may ask for it. --with overrides the header.
        extras = self._choices.extras
        overridden = {name_of(extra) for extra in extras}
        everything = [*family.requires, *repro.requirements, *extras]
        asked = [text for text in (*family.requires, *repro.requirements) if name_of(text) not in overridden]
        asked += [_with_features(text, everything) for text in extras]
        moving = [name for need in repro.needs for name in family.companions.get(need, ()) if name not in overridden]
        fixed = {*family.packages, *moving}
        for text in extras:
            if name_of(text) in fixed and (Requirement(text).specifier or not Requirement(text).extras):
                self._warn(f"--with {name_of(text)} does not choose a version where {name_of(text)} is the build")
        requirements = tuple(dict.fromkeys(text for text in asked if name_of(text) not in fixed))
        requirements += tuple(_with_features(name, everything) for name in moving if _features([name], everything))
        companions = [companion(build, family, self._builds(name, family)) for name in moving]
        missing = [name for name, found in zip(moving, companions, strict=True) if not found]
        if doubt := next((doubt for name in missing if (doubt := self._catalog.problem(name, family))), None):
            build = replace(build, wheels=(), doubt=doubt)
        return Cell(
            repro=repro,
            python=python,
            build=build,
            family=family,
            budget=self._choices.budget or repro.budget,
            requirements=requirements,
            extras=self._extras,
            companions=tuple(filter(None, companions)),
            pins=tuple(pin for text in requirements if (pin := self._pin(text, family))),
            features=_features(family.packages, everything),
            lacking=() if doubt else tuple(missing),
            patterns=self._choices.patterns,
        )

    def _builds(self, package: str, family: Family) -> list[Build]:
        if (package, family.name) not in self._releases:
            self._releases[package, family.name] = self._catalog.builds(package, family)
        return self._releases[package, family.name]

    def _pin(self, text: str, family: Family) -> Build | None:
        requirement = Requirement(text)
        if not any(part.operator == "==" for part in requirement.specifier):
            return None
        releases = self._builds(canonicalize_name(requirement.name), family)
        matching = [b for b in releases if b.released and requirement.specifier.contains(version_of(b.version))]
        return matching[-1] if matching else None


def _features(packages: Collection[str], requirements: list[str]) -> tuple[str, ...]:
    """The extras of these packages that any of the requirements asks for."""
    own = (Requirement(text) for text in requirements if name_of(text) in packages)
    return tuple(sorted({extra for requirement in own for extra in requirement.extras}))


def _with_features(text: str, requirements: list[str]) -> str:
    requirement = Requirement(text)
    wanted = set(_features([name_of(text)], requirements))
    if wanted == requirement.extras:
        return text
    requirement.extras = wanted
    return str(requirement)
