"""What this process is waiting for. Whoever waits notes it here, and the terminal says it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache

TICK_SECONDS = 0.5


@dataclass(eq=False)
class Wait:
    """`what` completes the words "waiting for". `who` names the cell that waits, if it is one."""

    what: str
    who: str
    since: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.since


_who: ContextVar[str] = ContextVar("who", default="")
_waits: list[tuple[int, Wait]] = []  # each with its thread
_listeners: list[Callable[[], None]] = []


@contextmanager
def on_behalf_of(who: str) -> Iterator[None]:
    token = _who.set(who)
    try:
        yield
    finally:
        _who.reset(token)


@contextmanager
def waiting_for(what: str) -> Iterator[Wait]:
    """Notes a wait for as long as the block lasts. If the cause changes meanwhile, set its `what`."""
    entry = threading.get_ident(), Wait(what, _who.get())
    _waits.append(entry)
    try:
        yield entry[1]
    finally:
        _waits.remove(entry)


def current_waits() -> list[Wait]:
    """One for each thread that waits: the innermost, which says most."""
    return list(dict(_waits.copy()).values())


def watch_waits(listener: Callable[[], None]) -> None:
    """Has `listener` called twice a second, on another thread, in place of any earlier one."""
    _listeners[:] = [listener]
    _start_ticking()


@cache
def _start_ticking() -> None:
    threading.Thread(target=_tick, daemon=True).start()


def _tick() -> None:
    while True:
        time.sleep(TICK_SECONDS)
        with suppress(OSError):  # the command hears of a closed pipe when it next prints
            _listeners[0]()
