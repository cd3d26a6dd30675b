"""Builds picked from a history: by requirement, by bound, or as companions. Pure."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from harness.environments.backends import has_wheel_for_this_machine
from harness.model.builds import Build
from harness.model.errors import BadInput, abridge, suggest
from harness.model.families import Family
from harness.model.versions import is_version, version_of

SMALLEST_DATE = 10_000  # a version that starts with a larger number is a date, and compares with no other kind


@dataclass(frozen=True)
class Selector:
    """A choice among the builds of a package or a family: `name`, `name>=1,<2`, `name@latest` or `name@latest:5`."""

    name: str
    specifier: SpecifierSet = field(default_factory=SpecifierSet)
    latest: int = 0
    extras: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str, origin: str) -> Selector:
        newest = re.fullmatch(r"(.+?)\s*@\s*latest(?::([1-9]\d{0,5}))?", text.strip())
        try:
            requirement = Requirement(newest[1] if newest else text)
            if requirement.url or requirement.marker:
                raise InvalidRequirement
        except InvalidRequirement:
            hint = "For a wheel file, give its folder with --find-links. " if ".whl" in text else ""
            forms = "name==1.2, name>=1.2,<2 or name@latest"
            raise BadInput(f"{origin}: '{text}' does not select builds. {hint}Write {forms}.") from None
        latest = 0
        if newest:
            latest = int(newest[2] or 1)
        return cls(
            canonicalize_name(requirement.name), requirement.specifier, latest, tuple(sorted(requirement.extras))
        )

    @property
    def pin(self) -> str | None:
        exact = [part.version for part in self.specifier if part.operator == "==" and "*" not in part.version]
        return exact[0] if exact else None


def runs_here(build: Build) -> bool:
    """Whether a build may run on this machine, on some Python. conda-forge is asked only for this machine's."""
    return build.source != "index" or has_wheel_for_this_machine(build)


def select(selector: Selector, family: Family, history: list[Build], *, pre: bool, origin: str) -> list[Build]:
    if selector.name in family.packages:
        history = [build for build in history if build.package == selector.name]
    elif selector.specifier and not selector.pin:  # versions do not compare across a rename
        history = [build for build in history if build.package == family.packages[-1]]
    matching = [b for b in history if selector.specifier.contains(version_of(b.version), prereleases=True)]
    if not (pre or selector.specifier.prereleases):
        matching = [build for build in matching if not build.prerelease] or matching
    if selector.latest:
        current = [build for build in matching if not (build.yanked or build.is_source_only)]
        matching = (list(filter(runs_here, current)) or current)[-selector.latest :]
    if not matching:
        wanted = selector.pin or str(selector.specifier) or "latest"
        raise BadInput(f"{origin}: no build of {selector.name} matches {wanted}.{_choices(wanted, family, history)}")
    return matching


def _choices(wanted: str, family: Family, history: list[Build]) -> str:
    shown = [build for build in history if not build.prerelease] or history
    return suggest(wanted.lstrip("<>=!~"), (build.version for build in shown)) + f" {family.note}".rstrip()


def is_prerelease(bound: str | None) -> bool:
    return bool(bound) and not is_date(bound or "") and version_of(bound).is_prerelease


def is_date(bound: str) -> bool:
    return bool(re.fullmatch(r"\d{4}-\d\d?-\d\d?", bound))


def locate(bound: str, family: Family, history: list[Build], usable: list[Build], option: str) -> Build:
    """The build that a bound names. A date names the newest usable build released by the end of that day."""
    if is_date(bound):
        try:
            day = date(*map(int, bound.split("-"))).isoformat()
        except ValueError:
            raise BadInput(f"{option}: {bound} is not a date. Write it as YYYY-MM-DD.") from None
        dated = [build for build in usable if build.released]
        if earlier := [build for build in dated if str(build.released)[:10] <= day]:
            return earlier[-1]
        listed = abridge([f"{build.version} ({str(build.released)[:10]})" for build in dated], 8)
        exist = f"There are: {listed}." if dated else "These builds have no dates; give a version."
        raise BadInput(f"{option}: no build of {family.name} was released by {day}. {exist} {family.note}".strip())
    try:
        version = Version(bound)
    except InvalidVersion:
        version = None
    exact = [build for build in history if version_of(build.version) == version]
    same_day = [build for build in history if version_of(version_of(build.version).public) == version]
    if exact or len(same_day) == 1:
        return (exact or same_day)[-1]
    raise BadInput(f"{option}: {family.name} has no build {bound}.{_choices(bound, family, same_day or history)}")


def release_named(written: str, history: Sequence[Build]) -> Build | None:
    """That build; else the release that calls itself so, as 3.6.0 does 3.6.0rc20250718; else the next one after it."""
    if not (written and is_version(written)):
        return None
    version = version_of(written)
    for spelling in (written, version.public, version.base_version):
        if same := [build for build in history if version_of(build.version) == version_of(spelling)]:
            return same[-1]
    is_date = version.major > SMALLEST_DATE
    alike = [build for build in history if (version_of(build.version).major > SMALLEST_DATE) == is_date]
    releases = [build for build in alike if not build.prerelease] or alike
    later = [build for build in releases if version_of(build.version) > version]
    return next(iter(later or releases[-1:]), None)


def companion(build: Build, family: Family, releases: list[Build]) -> Build | None:
    """The newest release not after the build: by version, or by date for a build under a former name."""
    usable = [r for r in releases if r.wheels and not r.yanked and (build.prerelease or not r.prerelease)]
    if build.package == family.packages[-1]:
        usable = [r for r in usable if version_of(r.version) <= version_of(build.version)]
    else:
        usable = [r for r in usable if r.released and build.released and r.released <= build.released]
    return usable[-1] if usable else None


def in_step(build: Build, history: list[Build]) -> Build | None:
    """A partner's build of the same version, or else of the same minor one: not every patch release has its own."""
    wanted = version_of(build.version)
    same = [other for other in history if version_of(other.version) == wanted]
    series = [
        other
        for other in history
        if not (other.prerelease or build.prerelease or other.yanked)
        and len(wanted.release) > 2
        and version_of(other.version).release[:2] == wanted.release[:2]
    ]
    earlier = [other for other in series if version_of(other.version) < wanted]
    return max(same or earlier, key=lambda other: other.order, default=None)
