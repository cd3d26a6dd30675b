"""Keeps the cache within its budget by evicting the environments that were used longest ago.

Measuring a cache takes seconds, so a ledger holds the last measurement plus what was added since, and the
cache is measured again only when the ledger says that it is full.
"""

from __future__ import annotations

import os
import shutil
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.environments import bytecode
from harness.environments.admission import Decision, Situation, decide
from harness.environments.uv_tool import Uv
from harness.model.builds import Lock, Wheel
from harness.model.errors import Inconclusive
from harness.system.child import pause
from harness.system.files import local_path, lock, read_json, try_lock, write_json
from harness.system.text import format_size

UNKNOWN_DOWNLOAD = 100_000_000
EMPTY_ENVIRONMENT = 300_000
SPARE_DISK = 20_000_000
BASE = "base-"  # starts the name of an environment that others are built on


@dataclass(frozen=True)
class CacheSlot:
    """One environment's files. Its lock is shared while it is in use, and exclusive to build or remove it."""

    folder: Path

    @property
    def venv(self) -> Path:
        return self.folder / "venv"

    @property
    def lock(self) -> Path:
        return self.folder.parent.parent / "in-use" / self.folder.name

    @property
    def ready(self) -> Path:
        """Written last, and touched at each use. Without it the folder is half built or damaged."""
        return self.folder / "ready.json"

    @property
    def claim(self) -> Path:
        return self.folder.parent.parent / "claims" / self.folder.name

    @property
    def facts(self) -> dict[str, Any]:
        return read_json(self.ready) or {}

    @property
    def last_used(self) -> float:
        try:
            return self.ready.stat().st_mtime
        except OSError:
            return 0.0

    @contextmanager
    def in_use(self, build: Callable[[], None]) -> Iterator[None]:
        """Keeps it from eviction. If it is not there, one user builds it while the others wait."""
        while True:
            with lock(self.lock, shared=True):
                if self.facts:
                    with suppress(FileNotFoundError):
                        os.utime(self.ready)
                    yield
                    return
            with try_lock(self.lock) as mine:
                if not mine:
                    pause(0.02)
                elif not self.facts:
                    build()

    def remove(self) -> None:
        self.ready.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


def unpacked_size(wheel: Wheel) -> int:
    """Exact for a local wheel, and otherwise on the high side: IREE unpacks to 4.4 times its size."""
    if path := local_path(wheel.url):
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as content:
            return sum(member.file_size + 4096 for member in content.infolist())
    size = wheel.size or UNKNOWN_DOWNLOAD
    return size * (5 if size < 150_000_000 else 2)


class Disk:
    """The cache's disk budget, shared by every process that uses the cache."""

    def __init__(self, cache: Path, uv: Uv, budget: int) -> None:
        self.cache, self.budget = cache, budget
        self._uv = uv
        self._ledger = cache / "usage.json"
        self._estimated = cache / "usage-estimated"
        self._guard = cache / "in-use" / "ledger"

    def slots(self) -> list[CacheSlot]:
        """Least recently used first."""
        return sorted(map(CacheSlot, (self.cache / "envs").glob("*")), key=lambda slot: slot.last_used)

    def held_wheels(self) -> set[str]:
        return {name for slot in self.slots() for name in slot.facts.get("wheels", {})}

    @contextmanager
    def room_for(self, slot: CacheSlot, contents: Lock, *, private: bool = False) -> Iterator[None]:
        """Claims the space to build an environment. Waits if only busy environments could make room."""
        while not self._admit(slot, contents, private):
            pause(0.1)
        try:
            yield
        except BaseException:
            self._ledger.unlink(missing_ok=True)  # an unknown amount was downloaded
            raise
        finally:
            slot.claim.unlink(missing_ok=True)

    def _admit(self, slot: CacheSlot, contents: Lock, private: bool) -> bool:
        owner = f"{slot.folder.name}/"  # a name with it in front is shared with no other environment
        prefix = owner if private else ""
        mine = {prefix + wheel.filename: unpacked_size(wheel) for wheel in contents.wheels}
        mine[owner] = EMPTY_ENVIRONMENT
        with lock(self._guard):
            decision, situation = self._make_room(self._claims(slot), mine, {w.filename for w in contents.wheels})
            if decision == "wait":
                return False
            if decision == "full":
                raise Inconclusive(
                    f"the cache's disk is full: about {format_size(situation.need)} is needed and "
                    f"{format_size(max(0, situation.free))} is free. Free some, or use --cache-dir"
                )
            if decision == "sweep":
                self._sweep()
            write_json(slot.claim, mine)
            return True

    def _make_room(self, theirs: dict[str, int], mine: dict[str, int], keep: Set[str]) -> tuple[Decision, Situation]:
        """Recounts and evicts for as long as that may help."""
        any_idle = True
        while True:
            situation = self._situation(theirs, mine, any_idle)
            decision = decide(situation)
            if decision == "recount":
                self.measure()
            elif decision == "evict":
                any_idle = self._evict(situation.need - situation.room, keep)
            else:
                return decision, situation

    def _situation(self, theirs: dict[str, int], mine: dict[str, int], any_idle: bool) -> Situation:
        together = theirs | mine
        roomy = Situation(sum(together.values()), self._room(), self._free())
        if decide(roomy) == "admit":  # the rest reads every environment, so only if tight
            return roomy
        return replace(
            roomy,
            need=sum(together[name] for name in together.keys() - self.held_wheels()),
            others_building=together != mine,
            usage_is_estimate=self._estimated.exists(),
            any_idle=any_idle,
            # Whoever waits may be holding a base, so waiting for one to be idle could last for ever.
            any_built=any(slot.ready.exists() and not slot.folder.name.startswith(BASE) for slot in self.slots()),
        )

    def _free(self) -> int:
        return shutil.disk_usage(self.cache).free - SPARE_DISK

    def _room(self) -> int:
        return min(self._free(), self.budget - self._usage())

    def _claims(self, slot: CacheSlot | None = None) -> dict[str, int]:
        """The size of each wheel that the builds under way, other than this one, may add."""
        sizes: dict[str, int] = {}
        for other in (CacheSlot(self.cache / "envs" / claim.name) for claim in self.cache.glob("claims/[!.]*")):
            if other != slot and self._is_busy(other):
                sizes |= read_json(other.claim) or {}
            elif other.claim.exists():  # its builder was killed, after an unknown amount was downloaded
                other.claim.unlink(missing_ok=True)
                self._ledger.unlink(missing_ok=True)
        return sizes

    def _sweep(self) -> None:
        """Empties uv's cache, which with no environment left holds only what no eviction accounts for."""
        self._uv("cache", "clean")
        self.measure()

    def add(self, size: int) -> None:
        with lock(self._guard):
            if isinstance(known := read_json(self._ledger), int):
                self._estimated.touch()
                write_json(self._ledger, known + size)

    def _recount(self) -> bool:
        """Measures if the ledger is an estimate. It runs high when two builds each count a file that they share."""
        if stale := self._estimated.exists():
            self.measure()
        return stale

    def trim(self, target: int) -> None:
        with lock(self._guard):
            while (excess := self._usage() - target) > 0:
                if not (self._recount() or self._evict(excess, self._claims().keys())):
                    break
            if self._usage() > target and not any(map(self._is_busy, self.slots())):
                self._sweep()

    def measure(self) -> int:
        inodes: dict[int, int] = {}
        for folder, names, files in os.walk(self.cache):
            if folder == str(self.cache / "envs"):
                names[:] = [name for name in names if not CacheSlot(Path(folder, name)).ready.exists()]
            for name in (".", *files):
                with suppress(OSError):
                    stat = os.lstat(f"{folder}/{name}")
                    inodes[stat.st_ino] = stat.st_blocks * 512
        total = sum(inodes.values()) + sum(int(slot.facts.get("own", 0)) for slot in self.slots())
        self._estimated.unlink(missing_ok=True)
        with suppress(OSError):  # on a full disk, eviction must still work
            self._ledger.unlink(missing_ok=True)
            write_json(self._ledger, total)
        return total

    def _usage(self) -> int:
        known = read_json(self._ledger)
        return known if isinstance(known, int) else self.measure()

    def _is_busy(self, slot: CacheSlot) -> bool:
        with try_lock(slot.lock) as idle:
            return not idle

    def _evict(self, shortage: int, keep: Set[str]) -> bool:
        """Removes idle environments until they may add up to the shortage. Returns whether there was any.

        Measuring after each one would take minutes. The estimate errs high, so this may have to be called again.
        """
        slots = {slot: slot.facts for slot in self.slots()}
        users = Counter(name for facts in slots.values() for name in facts.get("wheels", {}))
        unused: dict[str, str] = {}
        evicted = False
        for slot, facts in slots.items():
            with try_lock(slot.lock) as idle:
                if not idle:
                    continue
                slot.remove()
            if slot.folder.exists():
                continue
            evicted = True
            wheels: dict[str, str] = facts.get("wheels", {})
            users.subtract(wheels.keys())
            freed = {name: package for name, package in wheels.items() if not users[name] and name not in keep}
            unused |= freed
            if not (sizes := facts.get("sizes")):  # what it freed cannot be estimated, so it is measured
                break
            shortage -= facts["own"] + sum(sizes[name] for name in freed)
            if shortage <= 0:
                break
        if evicted:
            self._uv.drop({name: unused[name] for name in unused.keys() - self.held_wheels()})
            bytecode.drop_unused(self.cache)
            self.measure()
        return evicted
