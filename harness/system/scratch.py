"""Scratch folders, and the removal of those whose process was killed."""

from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

PREFIX = "repro-matrix-"
MARK = ".repro-matrix-scratch"  # tells a folder of ours from a user's that is named like one


@contextmanager
def marked_folder() -> Iterator[Path]:
    """A new folder. It is locked while it is in use, and the kernel drops that lock however its process ends."""
    _sweep_once()
    with tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as name, opened_folder(name) as folder:
        with suppress(OSError):  # with no lock it gets no mark, and is never taken for abandoned
            fcntl.flock(folder, fcntl.LOCK_EX)
            Path(name, MARK).touch()
        yield Path(name)


@contextmanager
def opened_folder(folder: str | Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def sweep(temporary: Path) -> None:
    """Removes this user's scratch folders that no process holds."""
    for path in temporary.glob(f"{PREFIX}*"):
        with suppress(OSError), opened_folder(path) as folder:
            if (path / MARK).is_file() and os.fstat(folder).st_uid == os.geteuid():
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _remove(path)


@cache
def _sweep_once() -> None:
    sweep(Path(tempfile.gettempdir()))


def _remove(path: Path) -> None:
    """A run may have left folders that are closed even to their owner."""
    for parent, folders, _ in os.walk(path):
        for folder in (Path(parent, name) for name in folders):
            if not folder.is_symlink():
                folder.chmod(0o700)
    shutil.rmtree(path, ignore_errors=True)
