"""Names what is running now: on a live line in a terminal, and now and then in a log."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.text import Text

LOG_SECONDS = 15


class Board:
    """The cells that are running now, and how many are done."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._running: dict[object, tuple[str, float]] = {}
        self._done = 0
        self._total: int | None = None

    @contextmanager
    def under_way(self, name: str) -> Iterator[None]:
        token = object()  # two cells may have one name
        self._running[token] = name, time.monotonic()
        try:
            yield
        finally:
            del self._running[token]

    def advance(self) -> None:
        self._done += 1

    def line(self) -> Text:
        names = [f"{name} ({time.monotonic() - since:.0f} s)" for name, since in list(self._running.values())]
        count = f"{self._done}/{self._total} done. " if self._total else ""
        return Text(f"{count}Now: {'; '.join(names)}" if names else count, "dim", no_wrap=True, overflow="ellipsis")

    @contextmanager
    def showing(self, total: int | None) -> Iterator[None]:
        self._done, self._total = 0, total
        if self._console.is_terminal:
            from rich.live import Live

            with Live(console=self._console, get_renderable=self.line, transient=True):
                self._console.show_cursor()  # a kill would leave it hidden
                yield
            return
        over = threading.Event()
        threading.Thread(target=self._log, args=[over], daemon=True).start()
        try:
            yield
        finally:
            over.set()

    def _log(self, over: threading.Event) -> None:
        while not over.wait(LOG_SECONDS):
            with suppress(OSError):
                if line := self.line():
                    self._console.print(line)
