"""Chooses the backend that installs a cell's environment. A new one is added here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from harness.environments.backend import Backend, Environment
from harness.environments.cache import Cache
from harness.environments.conda.backend import CondaBackend
from harness.environments.conda.tool import Conda
from harness.environments.uv.backend import UvBackend
from harness.environments.uv.tags import best_wheel
from harness.model.builds import CONDA_FORGE, Build, Interpreter, Lock, version_of
from harness.model.errors import Inconclusive
from harness.model.repros import Cell

PLAUSIBLE_MINORS = range(7, 30)  # conda-forge is not contacted for any other


class Backends(Backend):
    """conda-forge's for a family of its own, or for a Python that neither this machine nor uv has. Else uv's."""

    def __init__(self, cache: Cache, announce: Callable[[str], None], *, fresh: bool) -> None:
        self._interpreters = cache.interpreters
        self._uv = UvBackend(cache, fresh=fresh)
        self.conda = CondaBackend(cache, Conda(cache.folder, cache.uv, announce), self._uv, fresh=fresh)
        self._chosen: dict[str, Backend] = {}

    def _of(self, cell: Cell) -> Backend:
        if cell.family.conda or cell.maker:
            return self.conda if cell.family.conda or cell.maker == CONDA_FORGE else self._uv
        if cell.python not in self._chosen:
            self._chosen[cell.python] = self.conda if self._needs_conda(cell) else self._uv
        return self._chosen[cell.python]

    def _needs_conda(self, cell: Cell) -> bool:
        if "/" in cell.python or self._interpreters.installed(cell.python):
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

    def has_wheel(self, build: Build, interpreter: Interpreter) -> bool:
        return best_wheel(build.wheels, interpreter) is not None

    def is_for_this_machine(self, build: Build) -> bool:
        return _is_condas(build) or self._uv.is_for_this_machine(build)

    def made_for(self, build: Build) -> list[str]:
        return [] if _is_condas(build) else self._uv.made_for(build)

    def check(self, cell: Cell) -> None:
        self._of(cell).check(cell)

    def resolve(self, cell: Cell) -> Lock:
        return self._of(cell).resolve(cell)

    def open(self, lock: Lock, *, private: bool = False) -> AbstractContextManager[Environment]:
        return (self.conda if lock.interpreter.conda else self._uv).open(lock, private=private)

    def stored(self, cell: Cell) -> Lock | None:
        return self._of(cell).stored(cell)

    def likely(self, cell: Cell) -> Lock | None:
        return self._of(cell).likely(cell)

    def doubt(self, cell: Cell) -> None:
        self._of(cell).doubt(cell)

    def downloads(self, cells: Sequence[Cell]) -> list[int | None]:
        shares = (
            (backend, [cell for cell in cells if self._of(cell) is backend]) for backend in (self._uv, self.conda)
        )
        return [size for backend, own in shares for size in backend.downloads(own)]

    def project_wheel(self, project: Path, cell: Cell) -> Path:
        return self._of(cell).project_wheel(project, cell)

    def launcher(self, cell: Cell, links: Sequence[str]) -> str:
        return self._of(cell).launcher(cell, links)


def _is_condas(build: Build) -> bool:
    return any(file.filename == CONDA_FORGE for file in build.wheels)
