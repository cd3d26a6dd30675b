"""Reads MLIR's dumps as they are printed: the module after each pass, or the time that each pass takes."""

from __future__ import annotations

import re
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from harness.pipelines.pipeline import Pass, tidy_options
from harness.pipelines.tools import MOST_BYTES, NotPrinted
from harness.probe.passes import AFTER, AFTER_FLAG, FLAGS, MARK, name_in
from harness.system.text import format_size

MOST_LINES = 30_000_000  # of all the modules of one phase, each of which takes a pointer
_OPTIONS = re.compile(r": [\w.-]+(\{.*\})")
_OPERATION = re.compile(r"\('([\w.]+)' operation")


class _Lines(ABC):
    """A reader of whole lines. One of them may be a model's weights, and come in thousands of pieces."""

    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self._pieces: list[bytes] = []

    def feed(self, data: bytes) -> None:
        *ends, rest = data.split(b"\n")
        for end in ends:
            self._take(b"".join([*self._pieces, end]))
            self._pieces.clear()
        self._pieces.append(rest)
        if len(self._pieces) % 64 == 0 and sum(map(len, self._pieces)) > MOST_BYTES:
            raise NotPrinted(f"a module is larger than {format_size(MOST_BYTES)}")

    @abstractmethod
    def _take(self, line: bytes) -> None: ...


class Modules(_Lines):
    """Keeps the whole module after each pass that changed it.

    Most lines, and all the weights, are the same from one module to the next. Each distinct line is held once.
    """

    FLAGS = ("--mlir-disable-threading", AFTER_FLAG, "--mlir-print-ir-after-change", "--mlir-print-ir-module-scope")

    def start(self) -> None:
        super().start()
        self._dumps: list[tuple[Pass, list[bytes]]] = []
        self._distinct: dict[bytes, bytes] = {}
        self._bytes = self._lines = 0

    def _take(self, line: bytes) -> None:
        if line.startswith(AFTER):
            self._dumps.append((_pass_of(line.removeprefix(AFTER).decode(errors="replace")), []))
        elif self._dumps:
            self._bytes += 0 if line in self._distinct else len(line)
            self._lines += 1
            self._dumps[-1][1].append(self._distinct.setdefault(line, line))
        if self._bytes > MOST_BYTES or self._lines > MOST_LINES:
            raise NotPrinted("the modules of one phase are too large to keep")

    def finish(self) -> list[tuple[Pass, Callable[[], str]]]:
        """A pass that only runs others is printed after them, with the module that they left. It is passed over."""
        found: list[tuple[Pass, Callable[[], str]]] = []
        before: list[bytes] = []
        for each, lines in self._dumps:
            module = _module_in(lines)
            if module != before:
                found.append((each, partial(_text_of, module)))
            before = module
        return found


class Times(_Lines):
    """Adds up the `seconds` between each pass's two dumps, less those of printing and of the passes that it runs.

    MLIR's own timing report would come only at the end, and a compilation that is too slow is stopped before that.
    """

    FLAGS = (*FLAGS, AFTER_FLAG, "--mlir-elide-elementsattrs-if-larger=8")

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        super().__init__()

    def start(self) -> None:
        super().start()
        self.seconds: dict[str, float] = defaultdict(float)
        self.running: list[str] = []
        self._last = b""
        self._since = self._clock()

    def feed(self, data: bytes) -> None:
        """Feed it nothing at the end, so that a pass that never finished has its time."""
        now = self._clock()
        if self.running and self._last == b"\n\n":  # a dump ends with a blank line
            self.seconds[self.running[-1]] += now - self._since
        self._since, self._last = now, (self._last + data[-2:])[-2:]
        super().feed(data)

    def _take(self, line: bytes) -> None:
        if line.startswith(MARK):
            self.running.append(name_in(line.removeprefix(MARK).decode(errors="replace")))
        elif line.startswith(AFTER):
            del self.running[-1:]


def _pass_of(title: str) -> Pass:
    options, operation = _OPTIONS.search(title), _OPERATION.search(title)
    found = Pass(name_in(title), tidy_options(options[1]) if options else "")
    return replace(found, operation=operation[1]) if operation else found


def _module_in(lines: list[bytes]) -> list[bytes]:
    """With its resources, and without the warnings that the next pass printed."""
    end = next((at + 1 for at, line in enumerate(lines) if line.startswith(b"}")), len(lines))
    following = next((line for line in lines[end:] if line), b"")
    if following == b"{-#" and b"#-}" in lines[end:]:
        end = lines.index(b"#-}", end) + 1
    return lines[:end]


def _text_of(lines: Sequence[bytes]) -> str:
    return b"\n".join(lines).decode(errors="surrogateescape").strip() + "\n"
