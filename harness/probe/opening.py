"""Tells which installed packages a run never opens, by listening to the file system. The run cannot notice.

Another run in the same environment is heard too, which only makes more packages count as opened.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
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
    for files in _files_of(site_packages, packages).values():
        for file in files:
            path = Path(os.path.relpath(file, site_packages))
            if not file.is_relative_to(site_packages):
                names.add(str(path))
            elif all(folder.isidentifier() for folder in path.parent.parts):
                outer = (each for each in reversed(path.parents[:-1]) if site_packages / each / "__init__.py" in files)
                names.add(str(next(outer, path.with_name(path.name.partition(".")[0] or path.name))))
    return names


def _files_of(site_packages: Path, packages: Sequence[str]) -> dict[str, set[Path]]:
    """As each one's RECORD lists them. A package that lists none is left out."""
    from importlib.metadata import distributions

    found = {}
    for distribution in distributions(path=[str(site_packages)]):
        name = canonicalize_name(distribution.name or "")
        if name in packages and (listed := distribution.files):
            found[str(name)] = {Path(os.path.normpath(site_packages / file)) for file in listed}
    return found
