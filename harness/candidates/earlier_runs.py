"""The runs that earlier commands made for one question, so that a command that goes on makes none of them again."""

from __future__ import annotations

import shutil
import threading
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.model.confinement import Accesses
from harness.model.records import Record
from harness.store.codec import record_fields, record_from_fields
from harness.system.files import read_json, walk_files, write_json

MOST_BYTES = 50_000_000  # of the files that one question's runs left. The cache's budget does not count them.


@dataclass(frozen=True)
class Made:
    """What came of one run, or of one measurement. `is_earlier` if another command made it."""

    records: list[Record]
    accesses: Accesses | None = None
    is_earlier: bool = False


@dataclass
class EarlierRuns:
    """A folder with a file for each run. Safe to share between threads.

    A run that is asked for twice is wanted twice, as for a flaky bug. So the first asking gets the first that was made,
    the second the second, and so on, until they are used up.
    """

    folder: Path
    _asked: Counter[str] = field(default_factory=Counter)
    _bytes: int | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __bool__(self) -> bool:
        return self.folder.is_dir()

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def get(self, name: str, make: Callable[[], Made], outputs: Path | None = None) -> Made:
        """The run that `name` stands for. `outputs` is a folder that it changes, and ends up as the run left it."""
        with self._lock:
            self._asked[name] += 1
            path = self.folder / f"{name}.{self._asked[name]}.json"
        with suppress(KeyError, TypeError, ValueError):
            return _restored(read_json(path), outputs)
        made = make()
        is_sound = all(record.outcome != "inconclusive" for record in made.records)
        if is_sound and self._has_room_for(outputs):
            write_json(path, _stored(made, outputs))
        return made

    def _has_room_for(self, outputs: Path | None) -> bool:
        if outputs is None:
            return True
        with self._lock:
            if self._bytes is None:
                self._bytes = _size(self.folder)
            wanted = self._bytes + _size(outputs)
            if wanted > MOST_BYTES:
                return False
            self._bytes = wanted
            return True


def files_in(folder: Path) -> dict[str, bytes]:
    """By their paths below it."""
    paths = (Path(entry) for entry in walk_files(folder) if entry.is_file(follow_symlinks=False))
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def _size(folder: Path) -> int:
    return sum(entry.stat(follow_symlinks=False).st_size for entry in walk_files(folder))


def _stored(made: Made, outputs: Path | None) -> dict[str, object]:
    accesses = made.accesses and {
        name: sorted(value) if isinstance(value, frozenset) else value for name, value in vars(made.accesses).items()
    }
    files = files_in(outputs) if outputs else {}
    return {
        "records": list(map(record_fields, made.records)),
        "accesses": accesses,
        "files": {name: b64encode(content).decode() for name, content in files.items()},
    }


def _restored(stored: Any, outputs: Path | None) -> Made:
    records = list(map(record_from_fields, stored["records"]))
    accesses = stored["accesses"] and _accesses(stored["accesses"])
    files = {name: b64decode(text) for name, text in stored["files"].items()}
    if outputs:
        for name in files_in(outputs):
            (outputs / name).unlink()
        for name, content in files.items():
            (outputs / name).parent.mkdir(parents=True, exist_ok=True)
            (outputs / name).write_bytes(content)
    return Made(records, accesses, is_earlier=True)


def _accesses(stored: Any) -> Accesses:
    sets = {name: frozenset(value) for name, value in stored.items() if isinstance(value, list)}
    return Accesses(**sets, listed=Counter(stored["listed"]), is_whole=stored["is_whole"])
