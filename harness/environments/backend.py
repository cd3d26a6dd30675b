"""What every way of getting an environment provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from harness.environments.slots import keeping
from harness.model.builds import Interpreter, Lock
from harness.model.errors import Unavailable
from harness.model.repros import Cell


@dataclass
class Environment:
    """An open environment. `places` says what records call its folders, and `env` is set for every run in it.

    `tools_on_path` lets a repro use tools from the PATH in `env`, beside the environment's own, which are
    with its Python and in `tool_folders`.
    """

    python: str
    places: dict[str, str]
    site_packages: Path | None = None
    env: dict[str, str] = field(default_factory=dict)
    tools_on_path: bool = False
    tool_folders: tuple[str, ...] = ()

    def still_intact(self) -> bool:
        """False if a file changed since it was built, which voids what ran here."""
        return True


class Backend(ABC):
    """A way to get environments: it resolves a cell to a lock, and opens a lock. Safe to share between threads.

    Any method raises Unavailable if the cell cannot exist, and Inconclusive if that could not be found out.
    """

    @abstractmethod
    def interpreter(self, cell: Cell) -> Interpreter:
        """Until the cell is resolved, this may be only a sketch."""

    def check(self, cell: Cell) -> None:
        """Raises what `resolve` would, as far as that is known without the network."""
        if cell.absent:
            raise Unavailable(f"no interpreter: {cell.maker} has no Python {cell.python}", "no interpreter")
        if not self.interpreter(cell).satisfies(cell.repro.requires_python):
            raise Unavailable(f"{cell.repro.name} requires Python {cell.repro.requires_python}", "wrong Python")
        if cell.lacking:
            raise Unavailable(f"no companion: {cell.lacking[0]} has no release for {cell.build}", "no companion")

    @abstractmethod
    def resolve(self, cell: Cell) -> Lock: ...

    @abstractmethod
    def open(self, lock: Lock, *, private: bool = False) -> AbstractContextManager[Environment]:
        """A `private` environment shares no file with any other, and is for one use."""

    def keep_open(self, lock: Lock, held: ExitStack) -> Environment:
        """For as long as `held`, during which others may be opened. Those never wait for this one to make room."""
        with keeping():
            return held.enter_context(self.open(lock))

    def stored(self, cell: Cell) -> Lock | None:
        """What `resolve` would give, if that takes no network."""
        return None

    def is_built(self, cell: Cell) -> bool:
        """Whether it can run with nothing resolved or installed first."""
        return False

    def likely(self, cell: Cell) -> Lock | None:
        """What `resolve` will almost surely give once it has asked again, if that is already built."""
        return None

    def doubt(self, cell: Cell) -> None:  # noqa: B027 - a backend that keeps no lock has none to doubt
        """For a lock that could not be installed: its versions stand, but its addresses or hashes may be stale."""


class InstallingBackend(Backend):
    """A backend that makes its environments, and so can answer what a plan asks before anything is run."""

    @abstractmethod
    def fits(self, cell: Cell) -> bool:
        """Whether the cell's build has a file for its Python and this machine."""

    @abstractmethod
    def downloads(self, cells: Sequence[Cell]) -> list[int | None]:
        """About what these cells would fetch: each file's size, or None where it is not listed."""

    @abstractmethod
    def launcher(self, cell: Cell, links: Sequence[str]) -> str:
        """The start of a shell command that runs what follows it in this environment, without the harness."""
