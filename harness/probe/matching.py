"""Searches a stream of any length for patterns."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable

from harness.system.text import printable

WINDOW = 1 << 17  # characters; a match is found wherever it lies, if it is shorter than this


class Matcher:
    """Searches a stream of any length for patterns."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._waiting = set(patterns)
        self._found: set[str] = set()
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._text = ""

    def feed(self, data: bytes) -> None:
        if not self._waiting:
            return
        self._text += self._decoder.decode(data)
        if len(self._text) > 4 * WINDOW:
            # Cut at line ends where there are any, so that ^ and $ keep their meaning.
            end = self._text.rfind("\n", -WINDOW) + 1 or len(self._text)
            self._search(self._text[:end])
            start = self._text.rfind("\n", end - 2 * WINDOW, end - WINDOW) + 1 or end - WINDOW
            self._text = self._text[start:]

    def finish(self) -> set[str]:
        """The patterns that matched."""
        self._search(self._text)
        return self._found

    def _search(self, text: str) -> None:
        text = printable(text)
        self._found |= {pattern for pattern in self._waiting if text and re.search(pattern, text, re.MULTILINE)}
        self._waiting -= self._found
