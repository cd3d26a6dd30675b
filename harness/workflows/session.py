"""What the commands that measure have in common."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.model.builds import Build, Family, version_of
from harness.model.errors import BadInput, Unavailable, suggest
from harness.model.records import Record
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import Config, Locations, Options
from harness.report.terminal import Terminal
from harness.runner.measurer import Measurer
from harness.sources.catalog import Catalog
from harness.sources.locations import find_locations
from harness.sources.selection import companion
from harness.store.results import Results
from harness.store.views import cell_key
from harness.system import machine


@dataclass
class Session:
    config: Config
    options: Options
    results: Results
    terminal: Terminal
    budget: float | None = None
    extras: tuple[str, ...] = ()
    pre: bool = False
    nightly: bool = False
    only_new: bool = False
    _releases: dict[tuple[str, str], list[Build]] = field(default_factory=dict)

    @cached_property
    def locations(self) -> Locations:
        return find_locations(self.options)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.locations, machine.cache_dir(self.options.cache_dir), nightly=self.nightly)

    @cached_property
    def measurer(self) -> Measurer:
        return Measurer(self.options, self.locations, self.results.records, only_new=self.only_new)

    def history(self, name: str, origin: str) -> tuple[Family, list[Build]]:
        """The family of a package or family name, and all its builds."""
        family = self.config.family_of(name)
        builds = self.catalog.history(family)
        for warning in self.catalog.warnings:
            self.terminal.warn(warning)
        if builds:
            return family, builds
        if family.configured:
            raise BadInput(f"{origin}: found no builds of {name}. {family.note}".strip())
        names = [known for other in self.config.families.values() for known in (*other.packages, other.name)]
        raise BadInput(f"{origin}: unknown package '{name}': no index or folder has it.{suggest(name, names)}")

    def check_python(self, python: str) -> None:
        """A version that is missing makes cells unavailable, but a path that is wrong is a mistake."""
        try:
            if "/" in python:
                self.measurer.interpreters.find(python)
        except Unavailable as cause:
            raise BadInput(f"--python: {cause}.") from None

    def cell(self, repro: Repro, python: str, family: Family, build: Build) -> Cell:
        # The build is what varies, so nothing else may ask for it. --with overrides the header.
        overridden = {name_of(extra) for extra in self.extras}
        asked = [text for text in (*family.requires, *repro.requirements) if name_of(text) not in overridden]
        moving = [name for need in repro.needs for name in family.companions.get(need, ()) if name not in overridden]
        fixed = {*family.packages, *moving}
        for name in overridden & fixed:
            self.terminal.warn(f"--with {name} does not apply where {name} is the build")
        requirements = tuple(dict.fromkeys(text for text in (*asked, *self.extras) if name_of(text) not in fixed))
        companions = [companion(build, family, self._builds(name, family)) for name in moving]
        missing = [name for name, found in zip(moving, companions, strict=True) if not found]
        if doubt := next((doubt for name in missing if (doubt := self.catalog.problem(name, family))), None):
            build = Build(build.package, build.version, (), build.era, build.released, build.yanked, doubt)
        return Cell(
            repro=repro,
            python=python,
            build=build,
            family=family,
            budget=self.budget or repro.budget,
            requirements=requirements,
            extras=self._shown_extras,
            companions=tuple(filter(None, companions)),
            pins=tuple(pin for text in requirements if (pin := self._pin(text, family))),
        )

    @cached_property
    def _shown_extras(self) -> tuple[str, ...]:
        """As records name them: one that is given by address may hold a path, a host or a password."""
        return tuple(f"{name_of(text)} @ <url>" if Requirement(text).url else text for text in self.extras)

    def _builds(self, package: str, family: Family) -> list[Build]:
        if (package, family.name) not in self._releases:
            self._releases[package, family.name] = self.catalog.builds(package, family)
        return self._releases[package, family.name]

    def _pin(self, text: str, family: Family) -> Build | None:
        requirement = Requirement(text)
        if not any(part.operator == "==" for part in requirement.specifier):
            return None
        releases = self._builds(canonicalize_name(requirement.name), family)
        matching = [b for b in releases if b.released and requirement.specifier.contains(version_of(b.version))]
        return matching[-1] if matching else None

    @cached_property
    def _latest(self) -> dict[object, Record]:
        return {cell_key(record, record.python): record for record in self.results.records}

    def store(self, cell: Cell, record: Record) -> Record:
        """Writes a record, unless it is a stored one or says again why a cell cannot exist."""
        self.results.note_repro(cell.repro)
        last = self._latest.get(cell_key(record, record.python))
        same = last and (last.reason, last.code_digest) == (record.reason, record.code_digest)
        if record.cached or (record.outcome == "unavailable" and same):
            return record
        return self.results.add(record)

    def finish(self) -> None:
        disk = self.measurer.environments.disk
        disk.trim(disk.budget)
