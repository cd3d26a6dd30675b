"""Keeps the cache within its budget by evicting the environments that were used longest ago.

Every process that uses the cache takes the same three locks, and in this order if it takes several:

    counting   while the whole cache is counted, which stops no build
    evicting   while environments are deleted, which stops only the builds that lack room
    guard      to read or change the ledger and the claims, or to set folders aside; never for slow work
"""

from __future__ import annotations

import shutil
import zipfile
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from harness.environments import bytecode, eviction
from harness.environments.admission import Situation, decide
from harness.environments.ledger import Ledger, Usage, count_bytes
from harness.environments.slots import CacheSlot, Facts, claimed_slots, held_wheels, slots_in
from harness.environments.uv_tool import Uv
from harness.model.builds import Wheel
from harness.model.errors import Inconclusive
from harness.system.child import pause
from harness.system.files import local_path, lock, read_json, try_lock, write_json
from harness.system.text import format_size
from harness.system.waits import waiting_for

UNKNOWN_DOWNLOAD = 100_000_000
EMPTY_ENVIRONMENT = 300_000
SPARE_DISK = 20_000_000
COUNT = "the cache to be measured"
EVICTION = "room in the cache, while old environments are deleted"
ROOM = "room within --cache-budget, which other runs are using"

# The most that each wheel may add, by file name. A name with `SLOT/` in front is shared with no other environment.
Claim = dict[str, int]


def unpacked_size(wheel: Wheel) -> int:
    """Exact for a local wheel, and otherwise on the high side: IREE unpacks to 4.4 times its size."""
    if path := local_path(wheel.url):
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as content:
            return sum(member.file_size + 4096 for member in content.infolist())
    size = wheel.size or UNKNOWN_DOWNLOAD
    return size * (5 if size < 150_000_000 else 2)


def _beyond(claim: Claim, held: set[str]) -> int:
    """What a claim adds to a cache that holds these wheels."""
    return sum(size for name, size in claim.items() if name not in held)


class Disk:
    """The cache's disk budget, shared by every process that uses the cache."""

    def __init__(self, cache: Path, uv: Uv, budget: int) -> None:
        self.cache, self.budget = cache, budget
        self._uv = uv
        self._ledger = Ledger(cache)
        self._counting, self._evicting = cache / "in-use" / "counting", cache / "in-use" / "evicting"

    def build(
        self, slot: CacheSlot, sizes: Claim, fill: Callable[[], tuple[Facts, int]], *, private: bool = False
    ) -> None:
        """Makes room for wheels of these `sizes`, and has `fill` install them. That also returns the disk it added.

        The caller holds the slot's lock. A build that fails leaves its claim, as one that is killed does.
        """
        owner = f"{slot.name}/"
        mine = {(owner + name if private else name): size for name, size in sizes.items()}
        slot.remove()
        self._wait_for_room(slot, mine | {owner: EMPTY_ENVIRONMENT})
        try:
            facts, added = fill()
            with self._guard():  # at once, or the same bytes would count as both claimed and used
                self._change(added)
                slot.mark_ready(facts)
                slot.claim.unlink(missing_ok=True)
        except (Inconclusive, OSError):
            slot.remove()
            raise

    def add(self, size: int) -> None:
        if size:
            with self._guard():
                self._change(size)

    def trim(self, target: int) -> None:
        """Evicts what is idle until the cache takes no more than `target`."""
        usage = self._usage()
        if usage.used <= target:
            return
        if usage.is_stale:
            self._recount()
        while self._usage().used > target:
            if not self._evict_down_to(target):
                break
        if self._usage().used > target and self._usage().moved:
            self._recount()
        if self._usage().used > target and not any(slot.is_busy for slot in slots_in(self.cache)):
            self._sweep()

    def prune(self, target: int) -> None:
        """As `trim`, but takes nothing on trust."""
        self._tidy()
        self.measure()
        self.trim(target)

    def measure(self) -> int:
        with lock(self._counting, COUNT):
            return self._count()

    # Admitting a build

    def _wait_for_room(self, slot: CacheSlot, mine: Claim) -> None:
        """Returns with the room claimed."""
        with waiting_for(ROOM):
            while True:
                now = self._ask(slot, mine)
                if decide(now) == "evict":
                    now = self._evict_for(slot, mine)
                match decide(now):
                    case "admit":
                        return
                    case "sweep":
                        self._sweep()
                        return
                    case "recount":
                        self._recount()
                    case "wait":
                        pause(0.1)
                    case "full":
                        raise Inconclusive(
                            f"the cache's disk is full: about {format_size(now.need)} is needed and "
                            f"{format_size(max(0, now.free))} is free. Free some, or use --cache-dir"
                        )

    def _evict_for(self, slot: CacheSlot, mine: Claim) -> Situation:
        """Evicts for as long as that may help."""
        with lock(self._evicting, EVICTION):
            held = held_wheels(self.cache)  # these stay, even if the last environment that has them goes
            mine = {name: 0 if name in held else size for name, size in mine.items()}
            now = self._ask(slot, mine)  # whoever had the lock may have freed enough
            while decide(now) == "evict":
                any_idle = self._evict(now.shortage + self._headroom(), mine)
                now = self._ask(slot, mine, any_idle=any_idle)
            return now

    def _headroom(self) -> int:
        """Freed beyond what is needed, so that the next few builds need not each wait for an eviction of their own."""
        usage = self._ledger.read()
        return usage.used // 16 if usage else 0

    def _ask(self, slot: CacheSlot, mine: Claim, *, any_idle: bool = True) -> Situation:
        """Looks at the cache, and claims the room if the build may go ahead."""
        with self._guard():
            now = self._situation(self._claims(but=slot), mine, any_idle)
            if decide(now) in ("admit", "sweep"):
                write_json(slot.claim, mine)
            return now

    def _situation(self, theirs: Claim, mine: Claim, any_idle: bool) -> Situation:
        together, usage = theirs | mine, self._ledger.read()
        free = shutil.disk_usage(self.cache).free - SPARE_DISK
        if usage is None:
            return Situation(sum(together.values()), 0, free, self.budget, recount_is_due=True)
        roughly = Situation(sum(together.values()), min(free, self.budget - usage.used), free, self.budget)
        if decide(roughly) == "admit":  # the rest looks at every environment, so only if tight
            return roughly
        held = held_wheels(self.cache)
        return replace(
            roughly,
            need=_beyond(together, held),
            recount_is_due=usage.is_stale and not self._is_being_counted(),
            others_building=bool(theirs),
            usage_is_estimate=bool(usage.moved),
            any_idle=any_idle,
            any_to_be_idle=any(slot.facts and not slot.is_kept for slot in slots_in(self.cache)),
            any_wheel_in_use=bool(held),
        )

    def _claims(self, but: CacheSlot | None = None) -> Claim:
        """What the builds under way may add. One that has failed or was killed is taken to have added it all."""
        claims: Claim = {}
        for slot in claimed_slots(self.cache):
            claim = read_json(slot.claim) or {}
            if slot != but and slot.is_busy:
                claims |= claim
                continue
            if usage := self._ledger.read():
                self._ledger.write(usage.changed(_beyond(claim, held_wheels(self.cache))).in_doubt())
            slot.claim.unlink(missing_ok=True)
        return claims

    # Making room

    def _evict_down_to(self, target: int) -> bool:
        with lock(self._evicting, EVICTION):
            usage = self._ledger.read()
            return self._evict(usage.used - target) if usage and usage.used > target else True

    def _evict(self, shortage: int, wanted: Iterable[str] = ()) -> bool:
        """Returns whether there was anything to evict. No wheel goes that is `wanted`, or that a build has claimed."""
        with waiting_for(EVICTION):
            if not (freed := eviction.delete_set_aside(self.cache)):  # by a process that was then killed
                with self._guard():
                    keep = {name.rpartition("/")[2] for name in (*wanted, *self._claims())}
                    if not eviction.set_aside(self.cache, shortage, keep):
                        return False
                freed = eviction.delete_set_aside(self.cache)
            self.add(-freed)
            return True

    def _tidy(self) -> None:
        """Deletes what killed processes have left. Only a count tells what that freed."""
        with lock(self._evicting, EVICTION), waiting_for(EVICTION):
            self.add(-eviction.delete_set_aside(self.cache))
        self._uv.prune()
        bytecode.drop_unused(self.cache)

    def _sweep(self) -> None:
        """Empties uv's cache, which with no environment left holds only what no eviction accounts for."""
        self._uv.clean()
        bytecode.drop_unused(self.cache)
        self.measure()

    # The ledger

    def _guard(self) -> AbstractContextManager[None]:
        return lock(self.cache / "in-use" / "ledger", "another run's look at the cache")

    def _change(self, size: int) -> None:
        if usage := self._ledger.read():
            self._ledger.write(usage.changed(size))

    def _usage(self) -> Usage:
        while True:
            with self._guard():
                self._claims()
                if usage := self._ledger.read():
                    return usage
            self._recount()

    def _is_being_counted(self) -> bool:
        with try_lock(self._counting) as is_free:
            return not is_free

    def _recount(self) -> None:
        """If another is counting, that count will do."""
        with lock(self._counting, COUNT), waiting_for(COUNT):
            usage = self._ledger.read()
            if usage and usage.is_stale:
                self._tidy()
            if not usage or usage.moved:
                self._count()

    def _count(self) -> int:
        with self._guard():
            self._claims()
            before = self._ledger.read()
        with waiting_for(COUNT):
            counted = count_bytes(self.cache)
        with lock(self._evicting, EVICTION), self._guard():  # an eviction under way has yet to say what it freed
            claimed, after = sum(self._claims().values()), self._ledger.read()
            if before and after:
                self._ledger.write(after.corrected(counted, max(0, after.moved - before.moved), claimed))
            else:
                self._ledger.write(Usage(counted))
        return counted
