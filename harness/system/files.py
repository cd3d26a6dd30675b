"""Files that survive a kill, and locks that a kill releases."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import unquote, urlsplit

from harness.system.child import pause
from harness.system.waits import waiting_for


def write_atomic(path: Path, content: str | bytes) -> None:
    """Readers see the old file or the new one, whatever happens meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_json(path: Path) -> Any:
    """A cache entry, or None if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def write_json(path: Path, value: object) -> None:
    write_atomic(path, json.dumps(value))


def local_path(location: str) -> Path | None:
    """The path that a path or a file URL names. None for any other URL."""
    if location.startswith("file:"):
        return Path(unquote(urlsplit(location).path))
    return None if "://" in location else Path(location)


def sha256_of(path: Path) -> str:
    stat = path.stat()
    return _sha256_of(path, stat.st_ino, stat.st_size, stat.st_ctime_ns)


@cache
def _sha256_of(path: Path, *unchanged: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def walk_files(folder: str | Path) -> Iterator[os.DirEntry[str]]:
    """Every file and link below a folder that may be changing meanwhile."""
    pending = [os.fspath(folder)]
    while pending:
        try:
            entries = list(os.scandir(pending.pop()))
        except (FileNotFoundError, NotADirectoryError):
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                pending.append(entry.path)
            else:
                yield entry


@contextmanager
def try_lock(path: Path, *, shared: bool = False) -> Iterator[bool]:
    """Lock against other threads and processes if that is possible at once."""
    with _lock_file(path) as file:
        yield _take(file, shared)


@contextmanager
def lock(path: Path, what: str, *, shared: bool = False) -> Iterator[None]:
    """If another has the lock, the user is told that we are waiting for `what`."""
    with _lock_file(path) as file:
        with waiting_for(what):
            while not _take(file, shared):
                pause(0.02)
        yield


def _lock_file(path: Path) -> TextIO:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("a")


def _take(file: TextIO, shared: bool) -> bool:
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_clutter(folder: Path) -> bool:
    """Hidden, an environment, or written by Python or by the harness."""
    if folder.name.startswith(".") or folder.name == "__pycache__":
        return True
    marks = ("pyvenv.cfg", "compatibility.csv", "id.json", "2*Z-*.jsonl")
    return any(next(folder.glob(mark), None) for mark in marks)
