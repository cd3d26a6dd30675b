"""What a scratch folder held at one moment, and the way back to that. No link is followed."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Collection
from pathlib import Path

MOST_BYTES = 10_000_000


class SavedFolder:
    """Raises OSError for a folder that holds too much, or anything but folders and plain files.

    The paths that are `left_alone` are neither saved nor removed. Those that are `left_out` are removed as new ones.
    """

    def __init__(self, root: Path, left_alone: Collection[Path], left_out: Collection[Path]) -> None:
        self._left_alone = left_alone
        self._folders: dict[Path, os.stat_result] = {}  # each before those that it holds
        self._files: dict[Path, tuple[os.stat_result, bytes]] = {}
        waiting, room = [root], MOST_BYTES
        while waiting:
            path = waiting.pop()
            state = path.lstat()
            if stat.S_ISDIR(state.st_mode):
                self._folders[path] = state
                waiting += (each for each in path.iterdir() if each not in left_alone and each not in left_out)
            elif stat.S_ISREG(state.st_mode) and state.st_size <= room:
                self._files[path] = state, path.read_bytes()
                room -= state.st_size
            else:
                raise OSError(f"{path} cannot be saved")

    def restore(self) -> None:
        """All but the times of its folders. Nothing else may be using it meanwhile."""
        for folder, state in self._folders.items():
            folder.mkdir(exist_ok=True)
            folder.chmod(stat.S_IMODE(state.st_mode))
            for path in list(folder.iterdir()):
                if path not in self._left_alone and not self._is_of_its_kind(path):
                    _remove(path)
        for path, (state, content) in self._files.items():
            if not path.exists() or _traits(path.stat()) != _traits(state):
                path.write_bytes(content)
                path.chmod(stat.S_IMODE(state.st_mode))
                os.utime(path, ns=(state.st_atime_ns, state.st_mtime_ns))

    def restore_times(self) -> None:
        for folder, state in self._folders.items():
            os.utime(folder, ns=(state.st_atime_ns, state.st_mtime_ns))

    def _is_of_its_kind(self, path: Path) -> bool:
        """Whether it was saved, and is still a folder or still a file. A link in its place might lead anywhere."""
        mode = path.lstat().st_mode
        return stat.S_ISDIR(mode) if path in self._folders else path in self._files and stat.S_ISREG(mode)


def _traits(state: os.stat_result) -> tuple[int, ...]:
    return state.st_mode, state.st_size, state.st_mtime_ns


def _remove(path: Path) -> None:
    if stat.S_ISDIR(path.lstat().st_mode):
        shutil.rmtree(path)
    else:
        path.unlink()
