"""Chooses the backend that installs a cell's environment."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from harness.environments.backend import Environment, InstallingBackend
from harness.environments.cache import Cache
from harness.environments.conda.backend import CondaBackend
from harness.environments.conda.tool import Conda
from harness.environments.interpreters import is_path
from harness.environments.uv import projects
from harness.environments.uv.backend import UvBackend
from harness.environments.uv.tags import best_wheel, is_for_this_machine
from harness.model.builds import Build, Interpreter, Lock
from harness.model.errors import Inconclusive
from harness.model.families import CONDA_FORGE
from harness.model.repros import Cell
from harness.model.versions import version_of

PLAUSIBLE_MINORS = range(7, 30)  # conda-forge is not contacted for any other


class Backends(InstallingBackend):
    """All backends as one.

    A cell goes to the backend that its build source has added. Any other is made of wheels, which uv installs: on
    conda-forge's Python if that is asked for, or if neither this machine nor uv has the one that is wanted.
    """

    def __init__(self, cache: Cache, announce: Callable[[str], None], *, fresh: bool) -> None:
        self._interpreters = cache.interpreters
        self.conda_forge = Conda(cache.folder, cache.uv, announce)
        self._uv = UvBackend(cache, fresh=fresh)
        self.conda = CondaBackend(cache, self.conda_forge, self._uv, fresh=fresh)
        self._by_source: dict[str, InstallingBackend] = {}
        self._by_python: dict[str, UvBackend | CondaBackend] = {}

    def add(self, source: str, backend: InstallingBackend) -> None:
        self._by_source[source] = backend

    def _of(self, cell: Cell) -> InstallingBackend:
        return self._by_source.get(cell.family.source) or self._for_wheels(cell)

    def _for_wheels(self, cell: Cell) -> UvBackend | CondaBackend:
        if cell.maker:
            return self.conda if cell.maker == CONDA_FORGE else self._uv
        if cell.python not in self._by_python:
            self._by_python[cell.python] = self.conda if self._needs_conda(cell) else self._uv
        return self._by_python[cell.python]

    def _needs_conda(self, cell: Cell) -> bool:
        if is_path(cell.python) or self._interpreters.installed(cell.python):
            return False
        if self.conda.knows(cell):
            return True
        if not self._interpreters.fetched(cell.python) and version_of(cell.python).minor in PLAUSIBLE_MINORS:
            with suppress(Inconclusive):
                return self.conda.has_python(cell.python)
        return False

    def interpreter(self, cell: Cell) -> Interpreter:
        return self._of(cell).interpreter(cell)

    def fits(self, cell: Cell) -> bool:
        return self._of(cell).fits(cell)

    def check(self, cell: Cell) -> None:
        self._of(cell).check(cell)

    def resolve(self, cell: Cell) -> Lock:
        return self._of(cell).resolve(cell)

    def open(self, lock: Lock, *, private: bool = False) -> AbstractContextManager[Environment]:
        if lock.source:
            return self._by_source[lock.source].open(lock, private=private)
        return (self.conda if lock.interpreter.conda else self._uv).open(lock, private=private)

    def stored(self, cell: Cell) -> Lock | None:
        return self._of(cell).stored(cell)

    def is_built(self, cell: Cell) -> bool:
        return self._of(cell).is_built(cell)

    def likely(self, cell: Cell) -> Lock | None:
        return self._of(cell).likely(cell)

    def doubt(self, cell: Cell) -> None:
        self._of(cell).doubt(cell)

    def downloads(self, cells: Sequence[Cell]) -> list[int | None]:
        shares: dict[InstallingBackend, list[Cell]] = {}
        for cell in cells:
            shares.setdefault(self._of(cell), []).append(cell)
        return [size for backend, share in shares.items() for size in backend.downloads(share)]

    def project_wheel(self, project: Path, cell: Cell) -> Path:
        """The user's own project, built for a cell's Python."""
        return self._for_wheels(cell).project_wheel(project, cell)

    def launcher(self, cell: Cell, links: Sequence[str]) -> str:
        return self._of(cell).launcher(cell, links)


def build_wheel(cache: Cache, source: Path, interpreter: Interpreter, target: Path) -> Path:
    """Runs the project's own build, which may write into `source`."""
    return projects.build_wheel(cache.uv, source, interpreter, target)


def has_wheel(build: Build, interpreter: Interpreter) -> bool:
    return best_wheel(build.wheels, interpreter) is not None


def has_wheel_for_this_machine(build: Build) -> bool:
    """On any Python."""
    return any(map(is_for_this_machine, build.wheels))


def made_for(build: Build) -> list[str]:
    """The Pythons that a build has wheels for, as their tags name them."""
    return sorted({wheel.filename.split("-")[-3] for wheel in build.wheels})
