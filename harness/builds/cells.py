"""Makes cells: what a repro is run with on a build."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.builds.index import IndexSource
from harness.builds.needs import Needs, needs_of
from harness.builds.registry import Sources
from harness.model.builds import Build
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.families import Family
from harness.model.records import Variant
from harness.model.repros import Cell, Repro, bare_cell, name_of
from harness.model.settings import Choices
from harness.model.snapshots import Pin
from harness.model.versions import minor_of, version_of
from harness.system.text import without_userinfo

TODAY = "--deps=today"


class Cells:
    """The maker of cells, which adds all that the user chose for every one. `imports` is matrix.yaml's map."""

    def __init__(
        self, sources: Sources, choices: Choices, imports: Mapping[str, str], warn: Callable[[str], None]
    ) -> None:
        self._sources = sources
        self._backend = sources.backends
        self._choices = choices
        self._imports = imports
        self._warn = warn
        self._needs: dict[object, Needs] = {}
        self._shown = tuple(map(_shown, choices.extras))
        self._options: tuple[str, ...] = ()
        if choices.like:
            self._options += (f"--like={choices.like.name}",)
        if not choices.dated:
            self._options += (TODAY,)

    def make(self, repro: Repro, python: str, family: Family, build: Build, features: Sequence[str] = ()) -> Cell:
        """`features` are extras of the build that its selector names."""
        needs, choices = self._needs_of(repro, python, family), self._choices
        pins = (self._pin(text, family) for text in needs.requirements)
        variant = Variant(
            extras=(*self._shown, *(f"{family.packages[-1]}[{feature}]" for feature in features)),
            env=tuple(variable.shown for variable in choices.env),
            options=self._options,
        )
        cell = Cell(
            repro=repro,
            python=python,
            build=build,
            family=family,
            budget=choices.budget or repro.budget,
            requirements=needs.requirements,
            variant=variant,
            pins=tuple(filter(None, pins)),
            features=tuple(sorted({*needs.features, *features})),
            patterns=choices.patterns,
            env={variable.name: variable.value for variable in choices.env},
            dated=choices.dated,
        )
        return self._sources.of(family).with_companions(cell, needs)

    def on_python(self, cell: Cell) -> Cell:
        """The cell, with its interpreter as its build. One that cannot be had is named as it was asked for."""
        try:
            version = self._backend.interpreter(cell).version
            if version == minor_of(version):  # only a sketch so far
                version = self._backend.resolve(cell).interpreter.version
        except (Unavailable, Inconclusive):
            version = os.path.basename(cell.python)
        return replace(cell, build=Build.of_python(version))

    def _needs_of(self, repro: Repro, python: str, family: Family) -> Needs:
        key = repro.digest, repro.name, python, family.name
        if key not in self._needs:
            extras = [found for text in self._choices.extras if (found := self.installable(text, python))]
            for text in extras:
                if name_of(text) in family.packages and not Requirement(text).extras:
                    self._warn(f"--with {name_of(text)} does not apply where {name_of(text)} is the build")
            self._needs[key] = needs_of(repro, family, self._imports, self._like(repro, python, family), extras)
        return self._needs[key]

    def installable(self, wanted: str, python: str) -> str | None:
        """A requirement. A folder is built into a wheel first; None if there is no such Python to build it for."""
        if not os.path.isabs(wanted):
            return wanted
        location, features = wanted, ""
        if wanted.endswith("]"):
            location = wanted.partition("[")[0]
            features = wanted.removeprefix(location)
        wheel = Path(location)
        try:
            if wheel.is_dir():
                wheel = self._backend.project_wheel(wheel, bare_cell(python))
        except Unavailable as cause:
            if cause.obstacle == "no interpreter":
                return None
            raise BadInput(f"{location} {cause}") from None
        return f"{wheel.name.partition('-')[0]}{features} @ {wheel.as_uri()}"

    def _like(self, repro: Repro, python: str, family: Family) -> list[str]:
        if not (snapshot := self._choices.like):
            return []
        try:
            version = self._backend.interpreter(bare_cell(python)).version
        except Unavailable:
            return []
        pins = snapshot.needed_for(version, (*repro.imports, *repro.tools, *repro.rules.packages), family.packages)
        return list(filter(None, (self.requirement(pin, python) for pin in pins.values())))

    def requirement(self, pin: Pin, python: str) -> str | None:
        if pin.place is None:
            return f"{pin.package}=={pin.version}"
        if not os.path.exists(pin.place):
            where = without_userinfo(pin.place)
            raise BadInput(f"{pin.package} comes from {where}, which is no folder or wheel here. Replace that entry.")
        return self.installable(pin.place, python)

    def releases(self, package: str, family: Family) -> list[Build]:
        """The wheels of any package, from the places that `family` uses."""
        return self._sources[IndexSource].builds(package, family)

    def _pin(self, text: str, family: Family) -> Build | None:
        requirement = Requirement(text)
        if not any(part.operator == "==" for part in requirement.specifier):
            return None
        releases = self.releases(canonicalize_name(requirement.name), family)
        matching = [b for b in releases if b.released and requirement.specifier.contains(version_of(b.version))]
        return matching[-1] if matching else None


def _shown(extra: str) -> str:
    """As records name it: one that is given by address may hold a path, a host or a password."""
    if os.path.isabs(extra):
        return f"./{os.path.basename(extra)}"
    return f"{name_of(extra)} @ <url>" if Requirement(extra).url else extra
