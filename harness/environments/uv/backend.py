"""Wheels, resolved and installed by uv, on a Python that is found or fetched.

Each method with `_on` in its name does its work on a given interpreter, for a backend that brings its own.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from harness.environments.backend import Environment, InstallingBackend
from harness.environments.cache import Cache
from harness.environments.slots import held_wheels
from harness.environments.uv.install import Installer
from harness.environments.uv.launcher import launcher
from harness.environments.uv.locks import Resolver
from harness.environments.uv.projects import project_wheel
from harness.environments.uv.tags import best_wheel, wheel_for
from harness.model.builds import Build, Interpreter, Lock, Wheel
from harness.model.errors import Inconclusive, Unavailable
from harness.model.repros import Cell
from harness.sources import archive
from harness.system.threads import map_parallel

RESOLVERS = 4


class UvBackend(InstallingBackend):
    """The backend for wheels. With `fresh`, each lock is resolved again, once."""

    def __init__(self, cache: Cache, *, fresh: bool = False) -> None:
        self._cache, self._where = cache, cache.locations
        self._locks = Resolver(cache.folder, cache.uv, fresh=fresh)
        self._installer = Installer(cache.folder, cache.uv, cache.disk)

    def interpreter(self, cell: Cell) -> Interpreter:
        if not cell.maker:
            return self._cache.interpreters.find(cell.python)
        return Interpreter.sketch(cell.python)  # fetching it can wait until it is needed

    def _real_interpreter(self, cell: Cell) -> Interpreter:
        if cell.maker != "uv":
            return self.interpreter(cell)
        if found := self._cache.interpreters.fetched(cell.python):
            return found
        raise Unavailable(f"no interpreter: uv could not fetch Python {cell.python}", "no interpreter")

    def fits(self, cell: Cell) -> bool:
        return self.fits_on(cell, self.interpreter(cell))

    def fits_on(self, cell: Cell, interpreter: Interpreter) -> bool:
        return best_wheel(cell.build.wheels, interpreter) is not None

    def check(self, cell: Cell) -> None:
        super().check(cell)
        self.check_on(cell, self.interpreter(cell))

    def check_on(self, cell: Cell, interpreter: Interpreter) -> None:
        for build in cell.builds:
            wheel_for(build, interpreter)

    def resolve(self, cell: Cell) -> Lock:
        self.check(cell)
        return self.resolve_on(cell, self._real_interpreter(cell))

    def resolve_on(self, cell: Cell, interpreter: Interpreter) -> Lock:
        """With an archive, every wheel is put there and taken from there."""
        if (folder := self._where.archive) is None:
            return self._locks.get(cell, interpreter)

        def kept(build: Build) -> Build:
            if build not in cell.builds:
                return build
            return replace(build, wheels=(archive.keep(wheel_for(build, interpreter), folder, self._where),))

        lock = self._locks.get(
            replace(cell, build=kept(cell.build), companions=tuple(map(kept, cell.companions))), interpreter
        )
        return replace(lock, wheels=tuple(archive.keep(wheel, folder, self._where) for wheel in lock.wheels))

    def open(self, lock: Lock, *, private: bool = False) -> AbstractContextManager[Environment]:
        return self._installer.private(lock) if private else self._installer.shared(lock)

    def stored(self, cell: Cell) -> Lock | None:
        return self.stored_on(cell, self.interpreter(cell))

    def stored_on(self, cell: Cell, interpreter: Interpreter) -> Lock | None:
        lock, folder = self._locks.stored(cell, interpreter), self._where.archive
        if lock and folder and not all((folder / wheel.filename).is_file() for wheel in lock.wheels):
            return None
        return lock

    def likely(self, cell: Cell) -> Lock | None:
        lock = None if self._where.archive else self._locks.likely(cell, self.interpreter(cell))
        return lock if lock and self._installer.is_built(lock) else None

    def doubt(self, cell: Cell) -> None:
        self.doubt_on(cell, self.interpreter(cell))

    def doubt_on(self, cell: Cell, interpreter: Interpreter) -> None:
        self._locks.doubt(cell, interpreter)

    def downloads(self, cells: Sequence[Cell]) -> list[int | None]:
        """Builds are sized from their listings. Requirements are resolved, but only once for each Python."""
        cells = [cell for cell in cells if not self.is_built(cell)]
        samples = {(cell.python, cell.requirements): cell for cell in cells if cell.requirements}
        resolved = map_parallel(self._dependencies, list(samples.values()), RESOLVERS)
        placed = []
        for cell in cells:
            with suppress(Unavailable, Inconclusive):
                placed.append((cell, self.interpreter(cell)))
        return self.builds_to_download(placed, {wheel.filename: wheel for found in resolved for wheel in found})

    def is_built(self, cell: Cell) -> bool:
        with suppress(Unavailable, Inconclusive, OSError):
            lock = self.stored(cell)
            return lock is not None and self._installer.is_built(lock)
        return False

    def builds_to_download(self, cells: list[tuple[Cell, Interpreter]], others: dict[str, Wheel]) -> list[int | None]:
        chosen = (best_wheel(build.wheels, interpreter) for cell, interpreter in cells for build in cell.builds)
        wheels = others | {wheel.filename: wheel for wheel in chosen if wheel}
        held = held_wheels(self._cache.folder) if wheels else set()
        return [wheel.size for name, wheel in wheels.items() if name not in held and not wheel.url.startswith("file:")]

    def _dependencies(self, cell: Cell) -> tuple[Wheel, ...]:
        with suppress(Unavailable, Inconclusive, OSError):
            return self._locks.get(cell, self.interpreter(cell)).wheels
        return ()

    def project_wheel(self, project: Path, cell: Cell) -> Path:
        return project_wheel(self._cache.uv, project, self._real_interpreter(cell), self._cache.folder)

    def launcher(self, cell: Cell, links: Sequence[str]) -> str:
        return launcher(cell, self.resolve(cell), links)
