"""Says what is running now and what is waited for, on live lines in a terminal. A log is told of the long waits."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from harness.system.text import one_line, printable, without_userinfo
from harness.system.waits import Wait, current_waits, on_behalf_of

SHOWN_AFTER_SECONDS = 0.5
LOGGED_AFTER_SECONDS = 5
LOGGED_AGAIN_SECONDS = 60


class Board:
    """The cells that are running now, what they wait for, and how many are done."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._running: dict[object, tuple[str, float]] = {}
        self._done = 0
        self._total: int | None = None
        self._is_live = False
        self._logged: dict[str, float] = {}

    @contextmanager
    def under_way(self, name: str) -> Iterator[None]:
        token = object()  # two cells may have one name
        self._running[token] = name, time.monotonic()
        try:
            with on_behalf_of(name):
                yield
        finally:
            del self._running[token]

    def advance(self) -> None:
        self._done += 1

    def line(self) -> Text:
        names = [f"{name} ({time.monotonic() - since:.0f} s)" for name, since in list(self._running.values())]
        count = f"{self._done}/{self._total} done. " if self._total else ""
        now = f"{count}Now: {'; '.join(names)}" if names else count
        lines = filter(None, [now, *_sentences(SHOWN_AFTER_SECONDS).values()])
        return Text("\n".join(lines), "dim", no_wrap=True, overflow="ellipsis")

    def log_waits(self) -> None:
        """Where no live line shows them, prints the long ones: each cause at most once a minute."""
        if self._is_live:
            return
        for what, sentence in _sentences(LOGGED_AFTER_SECONDS).items():
            if what not in self._logged or time.monotonic() - self._logged[what] >= LOGGED_AGAIN_SECONDS:
                self._logged[what] = time.monotonic()
                self._console.print(Text(sentence, "dim"))

    @contextmanager
    def showing(self, total: int | None) -> Iterator[None]:
        self._done, self._total = 0, total
        if not self._console.is_terminal or self._console.is_dumb_terminal:
            yield
            return
        from rich.live import Live

        with Live(console=self._console, get_renderable=self.line, transient=True):
            self._console.show_cursor()  # a kill would leave it hidden
            was_live, self._is_live = self._is_live, True
            try:
                yield
            finally:
                self._is_live = was_live


def _sentences(least_seconds: float) -> dict[str, str]:
    """A sentence for each thing that has been waited for this long."""
    by_cause: dict[str, list[Wait]] = defaultdict(list)
    for wait in current_waits():
        if wait.seconds >= least_seconds:
            by_cause[wait.what].append(wait)
    return {what: _sentence(what, waits) for what, waits in by_cause.items()}


def _sentence(what: str, waits: list[Wait]) -> str:
    sentence = f"Waiting for {what} ({max(wait.seconds for wait in waits):.0f} s)"
    if cells := dict.fromkeys(wait.who for wait in waits if wait.who):
        sentence += f": {'; '.join(cells)}"
    return without_userinfo(printable(one_line(sentence)))
