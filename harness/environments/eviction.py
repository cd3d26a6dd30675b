"""Removes environments in two steps, so that nobody waits for files to be deleted but those who need the room.

Setting a folder aside is one rename, after which nothing can find it. Deleting it takes seconds, and is safe beside any
other work. What a killed process had set aside is deleted by the next.
"""

from __future__ import annotations

import os
import secrets
from collections import Counter
from collections.abc import Set
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR

from harness.environments import bytecode, uv_cache
from harness.environments.slots import least_recent_first
from harness.system.child import check_interrupted
from harness.system.files import try_lock, walk_files

ASIDE = ".evicted-"  # in the cache's own folder, since a full disk has no room for a new one


def set_aside(cache: Path, shortage: int, keep: Set[str]) -> bool:
    """Takes idle environments until they may add up to the shortage. Returns whether there was any.

    Their wheels go with them, unless another environment has them or they are to `keep`. Wheels share files, so this
    may free less than it seems to, and have to be called again. No build may be admitted meanwhile.
    """
    slots = {slot: slot.facts for slot in least_recent_first(cache)}
    users = Counter(name for facts in slots.values() if facts for name in facts.wheels)
    unused: dict[str, str] = {}
    any_taken = False
    for slot, facts in slots.items():
        with try_lock(slot.lock) as idle:
            if not (idle and _move(slot.folder, cache)):
                continue
        any_taken = True
        if not facts:  # half built, so only deleting it tells what it frees
            break
        users.subtract(facts.wheels.keys())
        freed = {name: package for name, package in facts.wheels.items() if not users[name] and name not in keep}
        unused |= freed
        shortage -= facts.own + sum(facts.sizes.get(name, shortage) for name in freed)
        if shortage <= 0:
            break
    for folder in uv_cache.folders_of(uv_cache.folder_in(cache), unused):
        _move(folder, cache)
    return any_taken


def _move(folder: Path, cache: Path) -> bool:
    try:
        folder.rename(cache / f"{ASIDE}{secrets.token_hex(6)}")
    except OSError:
        return False
    return True


def delete_set_aside(cache: Path) -> int:
    """Returns the bytes that are freed. Two of these at once would each leave shared files to the other."""
    deletion = _Deletion()
    for path in cache.glob(f"{ASIDE}*"):
        deletion.delete(str(path))
    for store in (*uv_cache.file_stores(uv_cache.folder_in(cache)), bytecode.folder_in(cache)):
        deletion.delete_orphans(store)
    return deletion.freed


class _Deletion:
    """Deletes files and counts what that frees. A file takes disk until its last hard link is gone."""

    def __init__(self) -> None:
        self.freed = 0
        self._down_to_one_link: set[int] = set()

    def delete(self, path: str) -> None:
        with suppress(OSError):
            stat = os.lstat(path)
            if S_ISDIR(stat.st_mode):
                check_interrupted()
                for name in os.listdir(path):
                    self.delete(f"{path}/{name}")
                os.rmdir(path)
                self.freed += stat.st_blocks * 512
                return
            os.unlink(path)
            if stat.st_nlink == 1:
                self.freed += stat.st_blocks * 512
                self._down_to_one_link.discard(stat.st_ino)
            elif stat.st_nlink == 2:
                self._down_to_one_link.add(stat.st_ino)

    def delete_orphans(self, store: Path) -> None:
        """Deletes the files of a store whose other links this has deleted. The listing alone tells which."""
        if not self._down_to_one_link:
            return
        for entry in walk_files(store):
            if entry.inode() in self._down_to_one_link:
                with suppress(OSError):
                    if entry.stat(follow_symlinks=False).st_nlink == 1:  # a new wheel may have linked to it since
                        self.delete(entry.path)
