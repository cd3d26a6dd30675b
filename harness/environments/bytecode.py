"""Bytecode that one run compiled, linked into every environment with the same source file and Python.

Sealed sources all have one modification time, so Python accepts the bytecode wherever it is linked.
"""

from __future__ import annotations

import os
import secrets
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from harness.environments.seal import SEAL, seal
from harness.environments.slots import CacheSlot
from harness.model.builds import Interpreter
from harness.system.files import read_json, walk_files, write_json


def folder_in(cache: Path) -> Path:
    return cache / "bytecode"


def note_sources(slot: CacheSlot, sources: dict[str, str]) -> int:
    """Keeps the name of each Python file's content, by its path. Returns the disk that this takes."""
    write_json(slot.folder / "sources.json", sources)
    return (slot.folder / "sources.json").stat().st_size


class Bytecode:
    """One environment's part in the pool of bytecode that all environments of its Python share."""

    def __init__(self, slot: CacheSlot, interpreter: Interpreter) -> None:
        self._slot, self._venv = slot, str(slot.venv)
        self._pool = str(folder_in(slot.cache) / interpreter.identity)
        tag = interpreter.minor.removesuffix("t").replace(".", "")
        self._suffix = f".{interpreter.implementation}-{tag}.pyc"

    @cached_property
    def _sources(self) -> dict[str, str]:
        return read_json(self._slot.folder / "sources.json") or {}

    def seed(self) -> None:
        """Links in what the pool has. A note has the time of the pool's last change, so this is done only once."""
        note = self._slot.folder / "seeded"
        with suppress(OSError):
            changed = os.stat(self._pool).st_mtime_ns
            if note.exists() and note.stat().st_mtime_ns == changed:
                return
            pooled = set(os.listdir(self._pool))
            for source, name in self._sources.items():
                if name in pooled:
                    with suppress(OSError):
                        self._link_in(source, f"{self._pool}/{name}")
            note.touch()
            os.utime(note, ns=(changed, changed))

    def _link_in(self, source: str, pooled: str) -> None:
        stat = os.stat(pooled)
        if stat.st_mtime_ns != SEAL:
            if stat.st_nlink == 1:  # until then, this link is what tells an environment that its copy was written to
                os.unlink(pooled)
            return
        folder, _, file = source.rpartition("/")
        pycache = f"{self._venv}/{folder}/__pycache__"
        target = f"{pycache}/{file.removesuffix('.py')}{self._suffix}"
        try:
            os.link(pooled, target)
        except FileNotFoundError:
            os.mkdir(pycache)
            os.link(pooled, target)

    def harvest(self, compiled: list[str]) -> int:
        """Pools new bytecode. Returns the disk that it adds."""
        added = 0
        for path in compiled:
            with suppress(OSError):
                added += self._add_to_pool(path)
        return added

    def _add_to_pool(self, path: str) -> int:
        size = os.stat(path).st_blocks * 512
        seal(path)
        folder, _, file = path[len(self._venv) + 1 :].rpartition("/__pycache__/")
        if not (name := self._sources.get(f"{folder}/{file.removesuffix(self._suffix)}.py")):
            return size
        pooled = f"{self._pool}/{name}"
        os.makedirs(self._pool, exist_ok=True)
        try:
            os.link(path, pooled)
        except FileExistsError:  # a run beside this one compiled it too, and one copy will do
            if os.stat(pooled).st_mtime_ns != SEAL:
                return size
            if not os.path.samefile(path, pooled):
                os.link(pooled, spare := f"{path}.{secrets.token_hex(4)}")
                os.replace(spare, path)
            return 0
        return size


def drop_unused(cache: Path) -> None:
    for entry in walk_files(folder_in(cache)):
        with suppress(OSError):
            if entry.stat().st_nlink == 1:
                os.unlink(entry.path)
