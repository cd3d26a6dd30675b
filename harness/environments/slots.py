"""The place in the cache of one environment, or of a folder that is kept as environments are."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property, lru_cache
from pathlib import Path

from harness.system.child import pause
from harness.system.files import lock, read_json, try_lock, write_json
from harness.system.waits import waiting_for

BASE = "base-"  # starts the name of an environment that others are built on

_keeping = ContextVar("keeping", default=False)


@contextmanager
def keeping() -> Iterator[None]:
    """What is opened in this block will stay open while other environments are built."""
    token = _keeping.set(True)
    try:
        yield
    finally:
        _keeping.reset(token)


@dataclass(frozen=True)
class Facts:
    """What is noted of an environment once it is built.

    `own` is the disk that it shares with no other. `wheels` has each wheel's package and `sizes` its size unpacked, by
    file name.
    """

    python: str
    build: str
    own: int = 0
    files: int = 0
    packages: int = 0
    wheels: dict[str, str] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class CacheSlot:
    """One environment's files. Its lock is shared while it is in use, and exclusive to build or remove it."""

    cache: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.cache / "envs" / self.name

    @property
    def venv(self) -> Path:
        return self.folder / "venv"

    @property
    def lock(self) -> Path:
        return self.cache / "in-use" / self.name

    @property
    def claim(self) -> Path:
        """While it is built, this file has the most that each of its wheels may add to the cache."""
        return self.cache / "claims" / self.name

    @cached_property
    def _ready(self) -> str:
        """Written last, and touched at each use. Without it the folder is half built or damaged."""
        return f"{self.cache}/envs/{self.name}/ready.json"

    @property
    def facts(self) -> Facts | None:
        """None unless it is ready."""
        try:
            stat = os.stat(self._ready)
        except OSError:
            return None
        return _read_facts(self._ready, stat.st_ino, stat.st_ctime_ns)

    @property
    def last_used(self) -> float:
        try:
            return os.stat(self._ready).st_mtime
        except OSError:
            return 0.0

    @property
    def is_busy(self) -> bool:
        with try_lock(self.lock) as idle:
            return not idle

    @property
    def is_kept(self) -> bool:
        """Whether its user may itself be waiting for room. To wait for it to be idle could then last for ever."""
        if self.name.startswith(BASE):
            return True
        with try_lock(self._kept) as free:
            return not free

    @property
    def _kept(self) -> Path:
        return self.cache / "in-use" / f"{self.name}.kept"

    def mark_ready(self, facts: Facts) -> None:
        write_json(Path(self._ready), asdict(facts))

    def mark_damaged(self) -> None:
        """Its next user builds it again."""
        Path(self._ready).unlink(missing_ok=True)

    @contextmanager
    def in_use(self, build: Callable[[], None], title: str) -> Iterator[None]:
        """Keeps it from eviction. If it is not there, one user builds it while the others wait."""
        while True:
            with lock(self.lock, f"{title} to be installed", shared=True):
                if self.facts:
                    with suppress(FileNotFoundError):
                        os.utime(self._ready)
                    with lock(self._kept, title, shared=True) if _keeping.get() else nullcontext():
                        yield
                    return
            self._build_in_turn(build, title)

    def _build_in_turn(self, build: Callable[[], None], title: str) -> None:
        """Returns once it is ready, whoever built it. Those who still use a damaged one must first be done with it."""
        with waiting_for(f"{title} to be installed"):
            while not self.facts:
                with try_lock(self.lock) as mine:
                    if mine and not self.facts:
                        build()
                        return
                pause(0.02)

    def remove(self) -> None:
        self.mark_damaged()
        shutil.rmtree(self.folder, ignore_errors=True)


@lru_cache(maxsize=10_000)
def _read_facts(path: str, *unchanged: int) -> Facts | None:
    stored = read_json(Path(path))
    try:
        return Facts(**{each.name: stored[each.name] for each in fields(Facts) if each.name in stored})
    except TypeError:
        return None


def slots_in(cache: Path) -> list[CacheSlot]:
    return [CacheSlot(cache, name) for name in _names_in(cache / "envs")]


def claimed_slots(cache: Path) -> list[CacheSlot]:
    """Those that are being built, and those whose build did not end."""
    return [CacheSlot(cache, name) for name in _names_in(cache / "claims") if not name.startswith(".")]


def least_recent_first(cache: Path) -> list[CacheSlot]:
    return sorted(slots_in(cache), key=lambda slot: slot.last_used)


def held_wheels(cache: Path) -> set[str]:
    """The file names of the wheels that are installed in any environment."""
    return set().union(*(facts.wheels for slot in slots_in(cache) if (facts := slot.facts)))


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
