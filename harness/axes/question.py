"""What the user asks of a bisection, and what an axis may use to answer."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from harness.builds.cells import Cells
from harness.builds.registry import Sources
from harness.environments.backends import Backends
from harness.environments.cache import Cache
from harness.model.builds import Build
from harness.model.families import Family
from harness.model.repros import Cell
from harness.model.settings import Choices, Config
from harness.runner.local import Local
from harness.runner.measurer import Measurer
from harness.store.results import Results


@dataclass(frozen=True)
class Question:
    """The options of `bisect`, as the user wrote them. `features` are the extras of `package`.

    `in_triage`, no stored run is repeated, not even to confirm an edge, and no core is left idle to save a run.
    """

    good: str | None = None
    bad: str | None = None
    package: str | None = None
    repro: str | None = None
    python: str | None = None
    match: str | None = None
    flaky: bool = False
    confidence: float = 0.99
    seconds: float = 600.0
    features: tuple[str, ...] = ()
    suspects: bool = False
    commit: bool = False
    sources: tuple[str, ...] = ()
    build_command: str | None = None
    in_triage: bool = False

    @property
    def asks_for_git(self) -> bool:
        return self.suspects or self.commit or bool(self.sources)


class Messages(Protocol):
    """The part of the terminal that an axis uses."""

    def say(self, text: str, /) -> None: ...
    def warn(self, text: str, /) -> None: ...
    def under_way(self, cell: Cell, /) -> AbstractContextManager[object]: ...


class Workspace(Protocol):
    """The part of a command's session that an axis, or a search along one, uses."""

    @property
    def config(self) -> Config: ...
    @property
    def choices(self) -> Choices: ...
    @property
    def cache(self) -> Cache: ...
    @property
    def sources(self) -> Sources: ...
    @property
    def backends(self) -> Backends: ...
    @property
    def cells(self) -> Cells: ...
    @property
    def measurer(self) -> Measurer: ...
    @property
    def local(self) -> Local: ...
    @property
    def results(self) -> Results: ...
    @property
    def terminal(self) -> Messages: ...

    def history(self, name: str, origin: str) -> tuple[Family, list[Build]]: ...
    def python(self, wanted: str) -> str: ...


def usual_python(config: Config) -> str:
    """The one that a bisection runs on when nothing else decides."""
    return config.bisect_python or config.pythons[-1]
