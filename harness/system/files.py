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
from typing import Any
from urllib.parse import unquote, urlsplit

from harness.system.child import pause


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
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            held = True
        except BlockingIOError:
            held = False
        yield held


@contextmanager
def lock(path: Path, *, shared: bool = False) -> Iterator[None]:
    while True:
        with try_lock(path, shared=shared) as held:
            if held:
                yield
                return
        pause(0.02)


def is_clutter(folder: Path) -> bool:
    """Hidden, an environment, or written by Python or by the harness."""
    if folder.name.startswith(".") or folder.name == "__pycache__":
        return True
    marks = ("pyvenv.cfg", "compatibility.csv", "id.json", "2*Z-*.jsonl")
    return any(next(folder.glob(mark), None) for mark in marks)
