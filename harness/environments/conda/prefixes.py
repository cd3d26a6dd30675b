"""Solves a conda environment once, keeps the answer, and builds it within the cache's budget."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from harness.environments import seal
from harness.environments.conda.tool import Conda, Package, python_version
from harness.environments.disk import Disk, unpacked_size
from harness.environments.slots import BASE, CacheSlot, Facts
from harness.model.builds import Interpreter, Wheel
from harness.model.digests import digest
from harness.model.errors import Inconclusive
from harness.model.families import CONDA_FORGE
from harness.system.files import read_json, write_json


class Prefixes:
    """The conda environments in the cache.

    Each is known by its interpreter, whose `conda` names its lock. With `fresh`, each is solved again, once.
    """

    def __init__(self, cache: Path, conda: Conda, disk: Disk, *, fresh: bool) -> None:
        self._cache, self._conda, self._disk, self._fresh = cache, conda, disk, fresh
        self._solved: dict[str, Interpreter] = {}
        self._guards: dict[str, threading.Lock] = {}

    def stored(self, specs: list[str]) -> Interpreter | None:
        key = digest(specs)
        if key not in self._solved and not self._fresh and (name := read_json(self._lock_file(key))):
            return self._interpreter(name) if self._lock_file(name).exists() else None
        return self._solved.get(key)

    def solve(self, specs: list[str]) -> Interpreter:
        key = digest(specs)
        with self._guards.setdefault(key, threading.Lock()):
            if not (found := self.stored(specs)):
                packages = self._conda.solve(specs)
                name = digest(sorted((package["fn"], package.get("sha256")) for package in packages))
                write_json(self._lock_file(name), packages)
                write_json(self._lock_file(key), name)
                found = self._solved[key] = self._interpreter(name)
            return found

    def versions(self, interpreter: Interpreter) -> dict[str, str]:
        return dict(sorted((package["name"], package["version"]) for package in self._packages(interpreter.conda)))

    def downloads(self, interpreter: Interpreter) -> list[int | None]:
        is_built = self._slot(interpreter.conda).facts
        return [] if is_built else [package.get("size") for package in self._packages(interpreter.conda)]

    @contextmanager
    def in_use(self, interpreter: Interpreter) -> Iterator[CacheSlot]:
        slot = self._slot(interpreter.conda)
        with slot.in_use(lambda: self._build(slot, interpreter), f"conda-forge's Python {interpreter.version}"):
            yield slot

    def _lock_file(self, name: str) -> Path:
        return self._cache / "locks" / f"conda-{name}.json"

    def _packages(self, name: str) -> list[Package]:
        return list(read_json(self._lock_file(name)) or ())

    def _slot(self, name: str) -> CacheSlot:
        # The cache's path is part of the name because conda writes a prefix's path into its files.
        return CacheSlot(self._cache, f"{BASE}{digest(name, str(self._cache))}")

    def _interpreter(self, name: str) -> Interpreter:
        python = next(package for package in self._packages(name) if package["name"] == "python")
        prefix = self._slot(name).venv
        program = str(prefix / "bin" / "python")
        sketch = Interpreter.sketch(python_version(python))
        return replace(sketch, executable=program, base=program, identity=name, prefixes=(str(prefix),), conda=name)

    def _build(self, slot: CacheSlot, interpreter: Interpreter) -> None:
        packages = self._packages(interpreter.conda)
        files = [
            Wheel(each["name"], each["version"], each["fn"], "conda://", size=each.get("size")) for each in packages
        ]

        def fill() -> tuple[Facts, int]:
            slot.folder.mkdir(parents=True)
            self._conda.install(packages, slot.venv)
            _check(slot.venv, packages)
            audit = seal.audit(slot.venv, slot.folder)
            return Facts(interpreter.version, CONDA_FORGE, audit.own, audit.files, len(packages)), audit.own

        self._disk.build(slot, {file.filename: unpacked_size(file) for file in files}, fill, private=True)


def _check(prefix: Path, packages: list[Package]) -> None:
    noted = (read_json(path) or {} for path in prefix.glob("conda-meta/*.json"))
    installed = {(each.get("fn"), each.get("sha256")) for each in noted}
    if wrong := installed ^ {(package["fn"], package.get("sha256")) for package in packages}:
        raise Inconclusive(f"what rattler installed is not what was solved for: {min(str(name) for name, _ in wrong)}")
