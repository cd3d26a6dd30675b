"""Bytecode that one run compiled, linked into every environment with the same source file and Python.

Sealed sources all have one modification time, so Python accepts the bytecode wherever it is linked.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from harness.environments.seal import SEAL, seal
from harness.model.builds import Interpreter
from harness.system.files import walk_files


class BytecodePool:
    """The bytecode that all environments of one Python share."""

    def __init__(self, cache: Path, interpreter: Interpreter) -> None:
        self._folder = folder_in(cache) / interpreter.identity
        tag = interpreter.minor.removesuffix("t").replace(".", "")
        self._suffix = f".{interpreter.implementation}-{tag}.pyc"

    def seed(self, venv: Path, sources: dict[str, str]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        pooled = set(os.listdir(self._folder))
        for source, name in sources.items():
            if name in pooled:
                folder, _, file = source.rpartition("/")
                pycache, shared = f"{venv}/{folder}/__pycache__", f"{self._folder}/{name}"
                target = f"{pycache}/{file.removesuffix('.py')}{self._suffix}"
                if not os.path.exists(target):
                    with suppress(OSError):
                        if os.stat(shared).st_mtime_ns != SEAL:
                            os.unlink(shared)
                        os.makedirs(pycache, exist_ok=True)
                        os.link(shared, target)

    def harvest(self, venv: Path, sources: dict[str, str], compiled: list[str]) -> int:
        """Pools new bytecode. Returns the disk that it takes."""
        added = 0
        for path in compiled:
            folder, _, file = path[len(str(venv)) + 1 :].rpartition("/__pycache__/")
            name = sources.get(f"{folder}/{file.removesuffix(self._suffix)}.py")
            with suppress(OSError):
                added += os.stat(path).st_blocks * 512
                seal(path)
                if name:
                    os.link(path, f"{self._folder}/{name}")
        return added


def folder_in(cache: Path) -> Path:
    return cache / "bytecode"


def drop_unused(cache: Path) -> None:
    for entry in walk_files(folder_in(cache)):
        with suppress(OSError):
            if entry.stat().st_nlink == 1:
                os.unlink(entry.path)
