"""Names what is running now, on a live line in a terminal. A log gets only the results."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text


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
        if not self._console.is_terminal:
            yield
            return
        from rich.live import Live

        with Live(console=self._console, get_renderable=self.line, transient=True):
            self._console.show_cursor()  # a kill would leave it hidden
            yield
