"""Wheels, resolved and installed by uv, on a Python that is found or fetched."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from harness.environments.backend import Backend, Environment
from harness.environments.cache import Cache
from harness.environments.uv.install import Installer
from harness.environments.uv.launcher import launcher
from harness.environments.uv.locks import Locks
from harness.environments.uv.projects import project_wheel
from harness.environments.uv.tags import best_wheel, is_for_this_machine, wheel_for
from harness.model.builds import Build, Interpreter, Lock, Wheel
from harness.model.errors import Inconclusive, Unavailable
from harness.model.repros import Cell
from harness.sources import archive
from harness.system.threads import map_parallel

RESOLVERS = 4


class UvBackend(Backend):
    """With `fresh`, each lock is resolved again, once."""

    def __init__(self, cache: Cache, *, fresh: bool = False) -> None:
        self._cache, self._where = cache, cache.locations
        self._locks = Locks(cache.folder, cache.uv, fresh=fresh)
        self._installer = Installer(cache.folder, cache.uv, cache.disk)

    def interpreter(self, cell: Cell) -> Interpreter:
        return self._cache.interpreters.find(cell.python)

    def fits(self, cell: Cell) -> bool:
        return best_wheel(cell.build.wheels, self.interpreter(cell)) is not None

    def is_for_this_machine(self, build: Build) -> bool:
        return any(map(is_for_this_machine, build.wheels))

    def made_for(self, build: Build) -> list[str]:
        return sorted({wheel.filename.split("-")[-3] for wheel in build.wheels})

    def check(self, cell: Cell) -> None:
        super().check(cell)
        for build in (cell.build, *cell.companions):
            wheel_for(build, self.interpreter(cell))

    def resolve(self, cell: Cell) -> Lock:
        """With an archive, every wheel is put there and taken from there."""
        self.check(cell)
        interpreter, folder = self.interpreter(cell), self._where.archive
        if folder is None:
            return self._locks.get(cell, interpreter)

        def kept(build: Build) -> Build:
            return replace(build, wheels=(archive.keep(wheel_for(build, interpreter), folder, self._where),))

        cell = replace(cell, build=kept(cell.build), companions=tuple(map(kept, cell.companions)))
        lock = self._locks.get(cell, interpreter)
        return replace(lock, wheels=tuple(archive.keep(wheel, folder, self._where) for wheel in lock.wheels))

    def open(self, lock: Lock, *, private: bool = False) -> AbstractContextManager[Environment]:
        return self._installer.private(lock) if private else self._installer.shared(lock)

    def stored(self, cell: Cell) -> Lock | None:
        lock, folder = self._locks.stored(cell, self.interpreter(cell)), self._where.archive
        if lock and folder and not all((folder / wheel.filename).is_file() for wheel in lock.wheels):
            return None
        return lock

    def likely(self, cell: Cell) -> Lock | None:
        lock = None if self._where.archive else self._locks.likely(cell, self.interpreter(cell))
        return lock if lock and self._installer.is_built(lock) else None

    def doubt(self, cell: Cell) -> None:
        self._locks.doubt(cell, self.interpreter(cell))

    def downloads(self, cells: Sequence[Cell]) -> list[int | None]:
        """Builds are sized from their listings. Requirements are resolved, but only once for each Python."""
        samples = {(cell.python, cell.requirements): cell for cell in cells if cell.requirements}
        resolved = map_parallel(self._dependencies, list(samples.values()), RESOLVERS)
        wheels = {wheel.filename: wheel for found in resolved for wheel in found}
        for cell in cells:
            with suppress(Unavailable, Inconclusive):
                chosen = (best_wheel(build.wheels, self.interpreter(cell)) for build in (cell.build, *cell.companions))
                wheels |= {wheel.filename: wheel for wheel in chosen if wheel}
        held = self._cache.disk.held_wheels()
        return [wheel.size for name, wheel in wheels.items() if name not in held and not wheel.url.startswith("file:")]

    def _dependencies(self, cell: Cell) -> tuple[Wheel, ...]:
        with suppress(Unavailable, Inconclusive, OSError):
            return self._locks.get(cell, self.interpreter(cell)).wheels
        return ()

    def project_wheel(self, project: Path, python: str) -> Path:
        return project_wheel(self._cache.uv, project, self._cache.interpreters.find(python), self._cache.folder)

    def launcher(self, cell: Cell, links: Sequence[str]) -> str:
        return launcher(cell, self.resolve(cell), links)
