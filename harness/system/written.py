"""Files that the harness writes among the user's own. It replaces only what it wrote itself, for the same input."""

from __future__ import annotations

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from harness.model.errors import BadInput
from harness.system.files import read_json, sha256_of, write_atomic, write_json

LEDGER = ".repro-matrix.json"


@dataclass(frozen=True)
class Written:
    """What the harness has written below one folder for one input, whose digest is `origin`.

    A hidden ledger in the folder has each file's input and hash. So a file that the user has edited is the user's.
    """

    folder: Path
    origin: str

    def files(self) -> list[Path]:
        return [path for path in (self.folder / name for name in self._ledger()) if self.is_ours(path)]

    def is_listed(self, path: Path) -> bool:
        """For any input."""
        return self._name(path) in self._ledger()

    def is_ours(self, path: Path) -> bool:
        entry = self._ledger().get(self._name(path), [])
        return entry[:1] == [self.origin] and path.is_file() and not path.is_symlink() and sha256_of(path) in entry

    def is_free(self, path: Path) -> bool:
        """Whether nothing is lost by writing there."""
        is_empty = path.is_file() and not path.is_symlink() and not path.stat().st_size
        return not os.path.lexists(path) or is_empty or self.is_ours(path)

    def write(self, path: Path, content: str | bytes) -> None:
        """Raises BadInput unless the path is free."""
        data = content.encode(errors="replace") if isinstance(content, str) else content
        with self._editing() as ledger:
            if not self.is_free(path):
                raise BadInput(f"{path} has been changed meanwhile, and is left as it is.")
            # Both hashes are listed, so that the file is still known as ours if we are killed in between.
            before = [sha256_of(path)] if path.exists() else []
            ledger[self._name(path)] = [self.origin, hashlib.sha256(data).hexdigest(), *before]
            write_json(self.folder / LEDGER, ledger)
            write_atomic(path, data)

    def remove(self, path: Path) -> None:
        """If it is ours, and with the folders that it leaves empty."""
        with self._editing() as ledger:
            if not self.is_ours(path):
                return
            path.unlink()
            del ledger[self._name(path)]
            write_json(self.folder / LEDGER, ledger)
            for folder in path.relative_to(self.folder).parents[:-1]:
                with suppress(OSError):
                    (self.folder / folder).rmdir()

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _ledger(self) -> dict[str, list[str]]:
        """Less whatever a damaged one may hold."""
        stored = read_json(self.folder / LEDGER)
        entries = stored.items() if isinstance(stored, dict) else ()
        return {name: entry for name, entry in entries if isinstance(entry, list) and _is_inside(name)}

    @contextmanager
    def _editing(self) -> Iterator[dict[str, list[str]]]:
        self.folder.mkdir(parents=True, exist_ok=True)
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            with suppress(OSError):  # some network file systems cannot lock a folder
                fcntl.flock(folder, fcntl.LOCK_EX)
            yield self._ledger()
        finally:
            os.close(folder)


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts


def first_free(path: Path, is_free: Callable[[Path], bool]) -> Path:
    """`path`, or else the first of `NAME_2`, `NAME_3` and so on that will do."""
    numbered = (path.with_stem(f"{path.stem}_{number}") for number in count(2))
    return path if is_free(path) else next(filter(is_free, numbered))
