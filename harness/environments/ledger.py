"""How much disk the cache takes. Counting that takes seconds, so the last count is kept, and each change is added."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.environments.slots import slots_in
from harness.system.child import check_interrupted
from harness.system.files import read_json, write_json


@dataclass(frozen=True)
class Usage:
    """The bytes that are `used`, and those that have `moved`, in or out, since the last count."""

    used: int
    moved: int = 0

    @property
    def is_stale(self) -> bool:
        """Small errors add up, and so do files that nobody reports. By now a count costs little beside what moved."""
        return self.moved > self.used

    def changed(self, size: int) -> Usage:
        return Usage(max(0, self.used + size), self.moved + abs(size))

    def in_doubt(self) -> Usage:
        return Usage(self.used, self.moved + self.used + 1)

    def corrected(self, counted: int, moved_meanwhile: int, claimed: int) -> Usage:
        """The nearest figure that agrees with a count, during which others went on working.

        The count may have seen or missed whatever moved meanwhile. It may also hold part of what the builds under way
        have `claimed`, which they will report when they end. With nobody else at work, the count itself is the answer.
        """
        least, most = counted - moved_meanwhile - claimed, counted + moved_meanwhile
        return Usage(min(max(self.used, least), most), moved_meanwhile)


class Ledger:
    """The usage, as all processes share it. Whoever writes it must hold the cache's guard."""

    def __init__(self, cache: Path) -> None:
        self._used, self._moved = cache / "usage.json", cache / "usage-estimated"
        self._unsaved: Usage | None = None

    def read(self) -> Usage | None:
        """None if the cache has to be counted."""
        used = read_json(self._used)
        if not isinstance(used, int):
            return self._unsaved
        if not self._moved.exists():
            return Usage(used)
        moved = read_json(self._moved)
        return Usage(used, moved) if isinstance(moved, int) else Usage(used).in_doubt()

    def write(self, usage: Usage) -> None:
        try:
            write_json(self._moved, usage.moved)
            write_json(self._used, usage.used)
            self._unsaved = None
        except OSError:  # on a full disk, eviction must still work
            self._unsaved = usage
            with suppress(OSError):
                self._used.unlink()


def count_bytes(cache: Path) -> int:
    """Each file once, however many links it has. An environment that is ready has noted what it alone takes."""
    own = {str(slot.folder): facts.own for slot in slots_in(cache) if (facts := slot.facts)}
    sizes: dict[int, int] = {}
    pending = [str(cache)]
    while pending:
        check_interrupted()
        with suppress(OSError):
            for entry in list(os.scandir(pending.pop())):
                if entry.path in own:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif entry.inode() in sizes:
                    continue
                with suppress(OSError):
                    stat = entry.stat(follow_symlinks=False)
                    sizes[stat.st_ino] = stat.st_blocks * 512
    return sum(sizes.values()) + sum(own.values())
