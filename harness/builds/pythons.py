"""The releases of CPython that can be had, and from whom."""

from __future__ import annotations

from dataclasses import dataclass, replace

from harness.builds.source import BuildSource
from harness.model.builds import Build
from harness.model.errors import Inconclusive
from harness.model.families import CONDA_FORGE, PYTHON, Family
from harness.model.versions import minor_of, version_of

MACHINE, UV = "this machine", "uv"
OLDEST, NEWEST = "3.8", "3.29"


@dataclass(frozen=True)
class Offer:
    """A release of Python, from one maker. `python` is what a cell asks for: a version, or a path on this machine."""

    build: Build
    maker: str
    python: str


Offers = dict[str, Offer]  # by version


@dataclass(frozen=True)
class _Bounds:
    """A range of final releases. A bound with no patch level stands for its whole minor version."""

    low: str
    high: str

    @property
    def minors(self) -> list[str]:
        threaded = "t" if self.low.endswith("t") else ""
        return [f"3.{minor}{threaded}" for minor in range(version_of(self.low).minor, version_of(self.high).minor + 1)]

    def holds(self, version: str) -> bool:
        release = version_of(version)
        if release.is_prerelease or minor_of(version) not in self.minors or release < version_of(self.low):
            return False
        return release <= version_of(self.high) or minor_of(version) == self.high

    def has_both_ends(self, offers: Offers) -> bool:
        names = {*offers, *map(minor_of, offers)}
        return self.low in names and self.high in names

    def is_filled_by(self, offers: Offers) -> bool:
        """Whether they surely lack no release. Only the patch levels of one minor version can be counted."""
        if len(self.minors) > 1 or self.high in self.minors:
            return False
        return len(offers) > version_of(self.high).micro - version_of(self.low).micro


class PythonSource(BuildSource):
    """The source whose builds are the interpreters themselves."""

    def builds(self, package: str, family: Family) -> list[Build]:
        return [offer.build for offer in self.between(OLDEST, NEWEST).values()]

    def between(self, low: str, high: str) -> Offers:
        """Oldest first, and from one maker as far as possible, since two makers' builds differ in more than version."""
        bounds = _Bounds(low, high)
        makers = self._makers(bounds)
        complete = [offers for offers in makers if bounds.has_both_ends(offers)]
        preferred = complete[0] if complete else max(makers, key=len)
        chosen = preferred.copy()
        for offers in makers:
            for end in (low, high):
                if end in offers:
                    chosen.setdefault(end, offers[end])
        return {version: chosen[version] for version in sorted(chosen, key=version_of)}

    def _makers(self, bounds: _Bounds) -> list[Offers]:
        """What each maker has, the preferred one first. None is asked if an earlier answer is enough."""
        here = self._on_machine(bounds)
        if bounds.is_filled_by(here):
            return [here]
        from_conda = self._on_conda_forge(bounds)
        if bounds.has_both_ends(from_conda):
            return [from_conda, here]
        return [self._in_uv(bounds), from_conda, here]

    def _on_machine(self, bounds: _Bounds) -> Offers:
        found = self.context.cache.interpreters.on_machine(bounds.minors)
        versions = filter(bounds.holds, found)
        return {version: Offer(Build.of_python(version), MACHINE, found[version].base) for version in versions}

    def _on_conda_forge(self, bounds: _Bounds) -> Offers:
        try:
            releases = self.context.backends.conda_forge.releases(PYTHON.name)
        except Inconclusive as cause:
            self.context.warn(str(cause))
            return {}
        offers = {}
        for version in filter(bounds.holds, releases):
            offers[version] = Offer(replace(Build.of_python(version), released=releases[version]), CONDA_FORGE, version)
        return offers

    def _in_uv(self, bounds: _Bounds) -> Offers:
        """uv lists releases that it may be unable to fetch, so one of them is tried."""
        interpreters = self.context.cache.interpreters
        listed = sorted(filter(bounds.holds, interpreters.in_uv()), key=version_of)
        if not (listed and interpreters.fetched(listed[-1])):
            return {}
        return {version: Offer(Build.of_python(version), UV, version) for version in listed}
