"""Environments part of the way from a good one to a bad one."""

from __future__ import annotations

from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass, replace

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from harness.environments.backend import Backend
from harness.environments.inventory import requirements_in
from harness.model.builds import NO_BUILD, Build
from harness.model.repros import Cell, name_of
from harness.model.versions import minor_of, version_of

ABSENT = "absent"


@dataclass(frozen=True)
class Resolved:
    """One of the two environments. `pins` ask for exactly what it holds, and `requires` is what each of those needs."""

    cell: Cell
    versions: dict[str, str]
    pins: dict[str, str]
    requires: dict[str, list[Requirement]]

    @classmethod
    def of(cls, cell: Cell, backend: Backend) -> Resolved:
        lock = backend.resolve(cell)
        with backend.open(lock) as environment:
            declared = requirements_in(environment.site_packages) if environment.site_packages else {}
        python = lock.interpreter.version.removesuffix("t")
        requires = {package: _in_force(texts, python) for package, texts in declared.items()}
        versions = {wheel.package: wheel.version for wheel in lock.wheels}
        pins = {name: f"{name}=={version}" for name, version in versions.items()}
        pins |= {name_of(text): text for text in cell.requirements if Requirement(text).url}
        return cls(cell, versions, pins, requires)

    def satisfies(self, wanted: Requirement) -> bool:
        version = self.versions.get(canonicalize_name(wanted.name))
        return version is not None and wanted.specifier.contains(version_of(version), prereleases=True)


def _in_force(texts: Iterable[str], python: str) -> list[Requirement]:
    """The requirements that apply on this Python, with no extra asked for."""
    where = {"python_version": minor_of(python), "python_full_version": python, "extra": ""}
    found = []
    for text in texts:
        with suppress(InvalidRequirement):
            wanted = Requirement(text)
            if wanted.marker is None or wanted.marker.evaluate(where):
                found.append(wanted)
    return found


class Mixer:
    """The maker of cells that have some packages as in the good environment, and the others as in the bad.

    `names` are the packages that differ. `needs` says which other differences each cannot be installed without.
    """

    def __init__(self, good: Resolved, bad: Resolved) -> None:
        self.good, self.bad = good, bad
        self.names = sorted(name for name in {*good.pins, *bad.pins} if good.pins.get(name) != bad.pins.get(name))
        self.needs: dict[str, set[str]] = {name: set() for name in self.names}
        for name in self.names:
            for wanted in bad.requires.get(name, ()):
                if bad.satisfies(wanted) and not good.satisfies(wanted):
                    self.needs[name].add(canonicalize_name(wanted.name))
            for wanted in good.requires.get(name, ()):
                if good.satisfies(wanted) and not bad.satisfies(wanted):
                    self.needs[canonicalize_name(wanted.name)].add(name)

    def versions(self, name: str) -> tuple[str, str]:
        return self.good.versions.get(name, ABSENT), self.bad.versions.get(name, ABSENT)

    def _pins(self, changed: Set[str]) -> dict[str, str]:
        kept = {name: pin for name, pin in self.good.pins.items() if name not in changed}
        taken = {name: pin for name, pin in self.bad.pins.items() if name in changed}
        return dict(sorted((kept | taken).items()))

    def cell(self, changed: Set[str]) -> Cell:
        """The good environment with these differences."""
        cell = self.bad.cell
        if not cell.family.channel:  # a build that is a wheel is one of the pins
            cell = replace(cell, build=NO_BUILD, companions=())
        pins = tuple(self._pins(changed).values())
        return replace(cell, requirements=pins, pins=(), held=(), exact=True, dated=True)

    def cell_with(self, changed: Set[str], build: Build, free: Set[str]) -> Cell:
        """With another release of one package. It may bring what it needs, and move the `free` packages."""
        old, new = self.versions(build.package)
        if free <= {build.package} and build.version in (old, new):  # then it is a mix that may have run already
            return self.cell(changed if build.version == new else changed - {build.package})
        pins = [pin for name, pin in self._pins(changed).items() if name not in free]
        return replace(self.cell(changed), requirements=(*pins, build.requirement), exact=False)
