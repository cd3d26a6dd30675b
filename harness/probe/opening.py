"""Tells which installed packages a run never opens, by listening to the file system. The run cannot notice.

Another run in the same environment is heard too, which only makes more packages count as opened.
"""

from __future__ import annotations

import csv
import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

BYTECODE = "__pycache__"


@contextmanager
def listening(site_packages: Path | None, packages: Sequence[str]) -> Iterator[Callable[[], tuple[str, ...]]]:
    """Gives a function that names those of the packages of which no file has been opened since.

    It names none where that cannot be told, as when the kernel has no watches left.
    """
    with ExitStack() as held:
        try:
            listener = _Listener(held, site_packages, packages) if site_packages and packages else None
        except OSError:
            listener = None
        yield listener.unopened if listener else tuple


class _Listener:
    """Hears of each opening of a file that belongs to one of some packages."""

    def __init__(self, held: ExitStack, site_packages: Path, packages: Sequence[str]) -> None:
        from inotify_simple import INotify, flags  # few runs need it

        self._files = _files_of(site_packages, packages)
        self._inotify = held.enter_context(INotify())
        self._overflow = flags.Q_OVERFLOW
        folders = {file.parent for files in self._files.values() for file in files}
        folders |= {folder / BYTECODE for folder in folders if (folder / BYTECODE).is_dir()}
        self._folders = {self._inotify.add_watch(folder, flags.OPEN): folder for folder in folders}
        # Some file systems tell nothing, and a linked file is heard only in its own folder.
        for files in self._files.values():
            max(files, key=lambda file: file.suffix == ".py").open("rb").close()
        if self.unopened():
            raise OSError("the file system does not tell of openings")

    def unopened(self) -> tuple[str, ...]:
        """Since it was last asked."""
        events = self._inotify.read(timeout=0)
        if any(event.mask & self._overflow for event in events):
            return ()
        opened = set(map(self._file_of, events))
        return tuple(package for package, files in self._files.items() if opened.isdisjoint(files))

    def _file_of(self, event: Any) -> Path:
        """Bytecode stands for its source."""
        folder: Path = self._folders[event.wd]
        name: str = event.name
        return folder.parent / f"{name.partition('.')[0]}.py" if folder.name == BYTECODE else folder / name


def names_offered(site_packages: Path, packages: Sequence[str]) -> set[str]:
    """The programs and outermost modules of these packages. A run can look for one, miss it, and open no file."""
    names = set()
    for files in _listed(site_packages, packages).values():
        for file in files:
            *folders, name = file.split("/")
            if folders[:1] == [".."]:
                names.add(file)
            elif all(folder.isidentifier() for folder in folders):
                outer = (each for each in accumulate(folders, posixpath.join) if f"{each}/__init__.py" in files)
                names.add(next(outer, posixpath.join(*folders, name.partition(".")[0] or name)))
    return names


def _files_of(site_packages: Path, packages: Sequence[str]) -> dict[str, set[Path]]:
    listed = _listed(site_packages, packages)
    return {name: {Path(os.path.normpath(f"{site_packages}/{file}")) for file in listed[name]} for name in listed}


def _listed(site_packages: Path, packages: Sequence[str]) -> dict[str, set[str]]:
    """The files in each one's RECORD. A package that lists none is left out."""
    found = {}
    for record in site_packages.glob("*.dist-info/RECORD"):
        name = str(canonicalize_name(record.parent.stem.rpartition("-")[0]))
        if name in packages:
            found[name] = {row[0] for row in csv.reader(record.read_text(errors="replace").splitlines()) if row}
    return {name: files for name, files in found.items() if files}
