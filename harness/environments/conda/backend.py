"""A conda prefix that holds the Python, and the build if that is conda-forge's. uv installs wheels on top of it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from harness.environments import seal
from harness.environments.backend import Environment, InstallingBackend
from harness.environments.cache import Cache
from harness.environments.conda.prefixes import Prefixes
from harness.environments.conda.tool import Conda
from harness.environments.interpreters import is_path
from harness.environments.slots import CacheSlot
from harness.environments.uv.backend import UvBackend
from harness.environments.uv.launcher import launcher
from harness.environments.uv.projects import project_wheel
from harness.model.builds import NO_BUILD, Interpreter, Lock
from harness.model.errors import Inconclusive, Unavailable
from harness.model.families import CONDA_FORGE
from harness.model.launching import requirements_of, variables_of
from harness.model.repros import Cell
from harness.model.versions import minor_of, version_of


class CondaBackend(InstallingBackend):
    """The backend for conda-forge's builds, and for wheels on one of its Pythons."""

    def __init__(self, cache: Cache, conda: Conda, wheels: UvBackend, *, fresh: bool) -> None:
        self._cache, self._conda, self._wheels = cache, conda, wheels
        self._prefixes = Prefixes(cache.folder, conda, cache.disk, fresh=fresh)

    def has_python(self, request: str) -> bool:
        return any(request in (version, minor_of(version)) for version in self._conda.releases("python"))

    def knows(self, cell: Cell) -> bool:
        """Whether the cell's prefix has been solved before."""
        return self._prefixes.stored(self._specs(cell)) is not None

    def interpreter(self, cell: Cell) -> Interpreter:
        return self._prefixes.stored(self._specs(cell)) or Interpreter.sketch(self._version(cell))

    def _version(self, cell: Cell) -> str:
        """A conda build brings its own Python, so of one that is given by its path only the minor version counts."""
        return self._cache.interpreters.find(cell.python).minor if is_path(cell.python) else cell.python

    def _specs(self, cell: Cell) -> list[str]:
        version = self._version(cell)
        number, digits = version.removesuffix("t"), minor_of(version).replace(".", "")
        wanted = f"=={number}" if number.count(".") > 1 else f"{number}.*"
        flavour = f"cp{digits}" if version_of(minor_of(version)) >= version_of("3.13") else "cpython"
        own = (cell.build, *cell.companions) if cell.family.channel else ()
        return [f"python {wanted} *_{flavour}", *(f"{build.package} =={build.version}" for build in own)]

    def _on_top(self, cell: Cell) -> Cell:
        """The part of a cell that is wheels."""
        return replace(cell, build=NO_BUILD, companions=()) if cell.family.channel else cell

    def fits(self, cell: Cell) -> bool:
        return bool(cell.family.channel) or self._wheels.fits_on(cell, self.interpreter(cell))

    def check(self, cell: Cell) -> None:
        super().check(cell)
        self._wheels.check_on(self._on_top(cell), self.interpreter(cell))

    def resolve(self, cell: Cell) -> Lock:
        self.check(cell)
        interpreter = self._prefixes.solve(self._specs(cell))
        if not (lock := self._wheels.stored_on(self._on_top(cell), interpreter)):
            with self._prefixes.in_use(interpreter):  # uv asks the interpreter what it is
                lock = self._wheels.resolve_on(self._on_top(cell), interpreter)
        return self._whole(cell, lock)

    def stored(self, cell: Cell) -> Lock | None:
        interpreter = self._prefixes.stored(self._specs(cell))
        lock = interpreter and self._wheels.stored_on(self._on_top(cell), interpreter)
        return self._whole(cell, lock) if lock else None

    def _whole(self, cell: Cell, lock: Lock) -> Lock:
        if not cell.family.channel:
            return lock
        present = self._prefixes.versions(lock.interpreter)
        del present["python"]
        return replace(lock, present=present | lock.versions, note="dependencies are conda-forge's newest")

    def doubt(self, cell: Cell) -> None:
        self._wheels.doubt_on(self._on_top(cell), self.interpreter(cell))

    @contextmanager
    def open(self, lock: Lock, *, private: bool = False) -> Iterator[Environment]:
        with self._prefixes.in_use(lock.interpreter) as slot, self._wheels.open(lock, private=private) as top:
            yield _Layered(top, slot, has_packages=bool(lock.present))

    def downloads(self, cells: Sequence[Cell]) -> list[int | None]:
        sizes: dict[str, list[int | None]] = {}
        for cell in {tuple(self._specs(cell)): cell for cell in cells}.values():
            with suppress(Unavailable, Inconclusive):
                interpreter = self._prefixes.solve(self._specs(cell))
                sizes[interpreter.conda] = self._prefixes.downloads(interpreter)
        on_top = self._wheels.builds_to_download([(self._on_top(cell), self.interpreter(cell)) for cell in cells], {})
        return [*(size for own in sizes.values() for size in own), *on_top]

    def project_wheel(self, project: Path, cell: Cell) -> Path:
        interpreter = self._prefixes.solve(self._specs(cell))
        with self._prefixes.in_use(interpreter):
            return project_wheel(self._cache.uv, project, interpreter, self._cache.folder)

    def launcher(self, cell: Cell, links: Sequence[str]) -> str:
        lock = self.resolve(cell)
        if not cell.family.channel:  # uv's build of the same release, which takes no more than uv
            return launcher(replace(cell, python=lock.interpreter.version), lock, links)
        specs = [f"python={lock.interpreter.version.removesuffix('t')}"]
        specs += [spec.replace(" ", "") for spec in self._specs(cell)[1:]]
        steps = [["micromamba", "create", "--yes", "--quiet", "-p", "./.repro-env", "-c", CONDA_FORGE, *specs]]
        if pins := requirements_of(cell.repro, {wheel.package: wheel.version for wheel in lock.wheels}):
            steps.append(["uv", "pip", "install", "--quiet", "--python", "./.repro-env", *pins])
        enter = f'PATH="$PWD/.repro-env/bin:$PATH" {shlex.join(["env", *variables_of(cell.family, cell.variant)])}'
        return " && ".join([*map(shlex.join, steps), enter])


class _Layered(Environment):
    """An environment of wheels on a conda prefix. If the prefix has packages beside Python, their tools count too."""

    def __init__(self, top: Environment, slot: CacheSlot, *, has_packages: bool) -> None:
        folders = (str(slot.venv / "bin"),) if has_packages else ()
        super().__init__(top.python, top.places, top.site_packages, tool_folders=folders)
        self._top, self._slot = top, slot

    def still_intact(self) -> bool:
        intact, compiled = seal.inspect(self._slot)
        for path in compiled:
            with suppress(OSError):
                seal.seal(path)
        return self._top.still_intact() and intact
