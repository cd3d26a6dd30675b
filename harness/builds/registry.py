"""The build sources, by the name that a family's `source` gives. A new one is added to SOURCES."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from harness.builds.commits import CommitSource
from harness.builds.conda import CondaSource
from harness.builds.folders import FolderSource
from harness.builds.index import IndexSource
from harness.builds.pythons import PythonSource
from harness.builds.source import BuildSource, SourceContext
from harness.environments.backends import Backends
from harness.environments.cache import Cache
from harness.model.builds import Build
from harness.model.errors import BadInput, suggest
from harness.model.families import Family

SOURCES: dict[str, type[BuildSource]] = {
    "index": IndexSource,
    "conda": CondaSource,
    "python": PythonSource,
    "commit": CommitSource,
    "folder": FolderSource,
}

S = TypeVar("S", bound=BuildSource)


class Sources:
    """One of each build source, and the `backends` that open all their builds. Making it contacts nothing."""

    def __init__(
        self,
        cache: Cache,
        *,
        say: Callable[[str], None],
        warn: Callable[[str], None],
        families: dict[str, Family] | None = None,
        fresh: bool = False,
        nightly: bool = False,
    ) -> None:
        self.backends = Backends(cache, say, fresh=fresh)
        self._families = families or {}
        self._warn = warn
        self.warnings: list[str] = []
        context = SourceContext(cache, self.backends, warn, self._families, nightly, self.warnings)
        self._sources = {name: kind(context) for name, kind in SOURCES.items()}
        for name, source in self._sources.items():
            if backend := source.backend():
                self.backends.add(name, backend)

    def __getitem__(self, kind: type[S]) -> S:
        """The source of one kind, for what only that kind can do."""
        return next(source for source in self._sources.values() if isinstance(source, kind))

    def of(self, family: Family) -> BuildSource:
        return self._sources[family.source]

    def history(self, family: Family, name: str, origin: str) -> list[Build]:
        """All its builds, oldest first. If it has none, the error says that the user gave its `name` at `origin`."""
        builds = self.of(family).history(family)
        for warning in self.warnings:
            self._warn(warning)
        if builds:
            return builds
        if family.configured:
            raise BadInput(f"{origin}: found no builds of {name}. {family.note}".strip())
        names = [known for other in self._families.values() for known in (*other.packages, other.name)]
        raise BadInput(f"{origin}: unknown package '{name}': no index or folder has it.{suggest(name, names)}")

    def doubt(self, family: Family) -> str | None:
        return self.of(family).doubt(family)

    def pythons(self, family: Family, build: Build, usual: Sequence[str]) -> list[str]:
        return self.of(family).pythons(build, usual)

    def named(self, text: str, origin: str) -> list[tuple[Family, Build]]:
        return [found for source in self._sources.values() for found in source.named(text, origin)]
