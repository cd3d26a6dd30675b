"""What every source of builds provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from harness.builds.needs import Needs
from harness.environments.backend import InstallingBackend
from harness.environments.backends import Backends
from harness.environments.cache import Cache
from harness.model.builds import Build
from harness.model.families import Family
from harness.model.repros import Cell


@dataclass(frozen=True)
class SourceContext:
    """All that a build source is made from.

    `families` are those of matrix.yaml. A source adds to `warnings` when the history that it gives may lack builds.
    """

    cache: Cache
    backends: Backends
    warn: Callable[[str], None]
    families: dict[str, Family] = field(default_factory=dict)
    nightly: bool = False
    warnings: list[str] = field(default_factory=list)


class BuildSource(ABC):
    """One kind of build: it lists them in order, and says how to open one. Only `builds` has to be written."""

    def __init__(self, context: SourceContext) -> None:
        self.context = context

    @abstractmethod
    def builds(self, package: str, family: Family) -> list[Build]:
        """The builds of one package, oldest first."""

    def backend(self) -> InstallingBackend | None:
        """What opens its builds. None will do for builds that are wheels, and for an interpreter."""
        return None

    def history(self, family: Family) -> list[Build]:
        """The builds of a family under each of its names, oldest first."""
        history = []
        for era, package in enumerate(family.packages):
            history += [replace(build, era=era) for build in self.builds(package, family)]
        return history

    def doubt(self, family: Family) -> str | None:
        """Why the family may have builds that are not listed, if it may."""
        return None

    def named(self, text: str, origin: str) -> list[tuple[Family, Build]]:
        """The builds that a --build names outright, where it is no requirement but this source's own notation."""
        return []

    def pythons(self, build: Build, usual: Sequence[str]) -> list[str]:
        """The Pythons to run a build on, where the user has named none."""
        return list(usual)

    def with_companions(self, cell: Cell, needs: Needs) -> Cell:
        """The cell, with the builds that have to move with its own."""
        return cell
