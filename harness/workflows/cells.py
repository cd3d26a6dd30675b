"""Makes cells: what a repro is run with on a build."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.environments.backends import Backends
from harness.model.builds import NO_BUILD, NO_FAMILY, Build, Family, version_of
from harness.model.errors import BadInput, Unavailable
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import Choices
from harness.model.snapshots import Pin
from harness.sources.catalog import Catalog
from harness.sources.selection import companion, in_step
from harness.system.text import without_userinfo
from harness.workflows.needs import Needs, needs_of

TODAY = "--deps=today"


class Cells:
    """`imports` is matrix.yaml's map. `backend` builds the user's own project."""

    def __init__(
        self,
        catalog: Catalog,
        backend: Backends,
        choices: Choices,
        imports: Mapping[str, str],
        warn: Callable[[str], None],
    ) -> None:
        self._catalog, self._backend, self._choices, self._imports, self._warn = (
            catalog,
            backend,
            choices,
            imports,
            warn,
        )
        self._releases: dict[tuple[str, str], list[Build]] = {}
        self._histories: dict[str, list[Build]] = {}
        self._needs: dict[object, Needs] = {}
        self._shown = tuple(map(_shown, choices.extras))
        self._options = (f"--like={choices.like.name}",) if choices.like else ()

    def make(self, repro: Repro, python: str, family: Family, build: Build, features: Sequence[str] = ()) -> Cell:
        """`features` are extras of the build that its selector names."""
        needs, choices = self._needs_of(repro, python, family), self._choices
        found = {name: self._companion(build, family, name) for name in needs.companions}
        partners = {partner.packages[-1]: in_step(build, self._history(partner)) for partner in needs.partners}
        missing = [name for name, other in (found | partners).items() if not other]
        if doubt := next(
            (doubt for name in missing if (doubt := not family.conda and self._catalog.problem(name, family))), None
        ):
            build = replace(build, wheels=(), doubt=doubt)
        return Cell(
            repro=repro,
            python=python,
            build=build,
            family=family,
            budget=choices.budget or repro.budget,
            requirements=needs.requirements,
            extras=(*self._shown, *(f"{family.packages[-1]}[{feature}]" for feature in features)),
            companions=tuple(filter(None, (found | partners).values())),
            pins=tuple(pin for text in needs.requirements if (pin := self._pin(text, family))),
            features=tuple(sorted({*needs.features, *features})),
            lacking=() if doubt else tuple(missing),
            patterns=choices.patterns,
            env={variable.name: variable.value for variable in choices.env},
            shown_env=tuple(variable.shown for variable in choices.env),
            in_step=tuple(other.package for other in partners.values() if other),
            dated=choices.dated,
            options=self._options if choices.dated else (*self._options, TODAY),
        )

    def _companion(self, build: Build, family: Family, name: str) -> Build | None:
        if family.conda:  # conda-forge splits one release into packages
            return next((other for other in self._backend.conda.builds(name) if other.version == build.version), None)
        return companion(build, family, self.releases(name, family))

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
        location, bracket, features = wanted.partition("[") if wanted.endswith("]") else (wanted, "", "")
        try:
            wheel = (
                self._backend.project_wheel(Path(location), _bare(python))
                if os.path.isdir(location)
                else Path(location)
            )
        except Unavailable as cause:
            if cause.obstacle == "no interpreter":
                return None
            raise BadInput(f"{location} {cause}") from None
        return f"{wheel.name.partition('-')[0]}{bracket}{features} @ {wheel.as_uri()}"

    def _like(self, repro: Repro, python: str, family: Family) -> list[str]:
        if not (snapshot := self._choices.like):
            return []
        try:
            version = self._backend.interpreter(_bare(python)).version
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

    def _history(self, family: Family) -> list[Build]:
        if family.name not in self._histories:
            self._histories[family.name] = [b for package in family.packages for b in self.releases(package, family)]
        return self._histories[family.name]

    def releases(self, package: str, family: Family) -> list[Build]:
        if (package, family.name) not in self._releases:
            self._releases[package, family.name] = self._catalog.builds(package, family)
        return self._releases[package, family.name]

    def _pin(self, text: str, family: Family) -> Build | None:
        requirement = Requirement(text)
        if not any(part.operator == "==" for part in requirement.specifier):
            return None
        releases = self.releases(canonicalize_name(requirement.name), family)
        matching = [b for b in releases if b.released and requirement.specifier.contains(version_of(b.version))]
        return matching[-1] if matching else None


def _bare(python: str) -> Cell:
    return Cell(Repro("", "", "", ""), python, NO_BUILD, NO_FAMILY, 0)


def _shown(extra: str) -> str:
    """As records name it: one that is given by address may hold a path, a host or a password."""
    if os.path.isabs(extra):
        return f"./{os.path.basename(extra)}"
    return f"{name_of(extra)} @ <url>" if Requirement(extra).url else extra
