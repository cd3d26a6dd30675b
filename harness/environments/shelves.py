"""Folders in the cache that are no environments: git histories, and wheels built from commits.

Each takes an environment's slot, and so is counted, listed and evicted as those are.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from harness.environments.disk import SPARE_DISK, Disk
from harness.environments.slots import BASE, CacheSlot, Facts
from harness.model.errors import Inconclusive
from harness.system.files import walk_files
from harness.system.text import format_size


class Shelf:
    """A folder of the cache that is budgeted as an environment is. `title` is what `repro-matrix cache` calls it."""

    def __init__(self, disk: Disk, name: str, title: str) -> None:
        # Like a base, it is held while environments are built, so none of those may wait for it to be idle.
        self._slot = CacheSlot(disk.cache, f"{BASE}{name}")
        self._disk, self._title = disk, title
        self.folder = self._slot.folder

    @contextmanager
    def in_use(self) -> Iterator[Shelf]:
        with self._slot.in_use(self._make, f"the {self._title}"):
            yield self

    def _make(self) -> None:
        self._slot.remove()
        self._note(0)

    def _note(self, size: int) -> None:
        self._slot.mark_ready(Facts("-", self._title, size))

    def _size(self) -> int:
        size = 0
        for entry in walk_files(self.folder):
            with suppress(OSError):
                size += entry.stat(follow_symlinks=False).st_blocks * 512
        return size

    def check(self) -> None:
        """Raises Inconclusive if it could not fit, even with all else evicted."""
        if self._size() > self._disk.budget:
            budget = format_size(self._disk.budget)
            raise Inconclusive(f"the {self._title} outgrows the cache's budget of {budget}. See --cache-budget")
        if shutil.disk_usage(self.folder).free < SPARE_DISK:
            raise Inconclusive("the cache's disk is full. Free some, or use --cache-dir")

    def recount(self) -> None:
        """After a change, for which others may have to make room."""
        before, size = self._slot.facts, self._size()
        self._note(size)
        self._disk.add(size - (before.own if before else 0))
        self._disk.trim(self._disk.budget)
