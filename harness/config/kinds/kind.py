"""What the reader of a kind of repro provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path

from harness.config.mentions import Mentions, in_python
from harness.model.repros import Repro


class Kind(ABC):
    """The reader of one kind of repro: it knows its own files, and how they are run.

    `language` names their syntax in Markdown. A corpus is searched for files with these `suffixes`.
    """

    name: str
    suffixes: tuple[str, ...]
    language: str
    has_workarounds = False

    def claims(self, path: Path, text: str) -> bool:
        return path.suffix.lower() in self.suffixes

    def comment(self, text: str) -> str:
        """What starts a line of the header."""
        return "#"

    @abstractmethod
    def complete(self, repro: Repro, path: Path) -> Repro:
        """Adds how the file is run, and what that needs, to what its header said."""

    def mentions(self, repro: Repro) -> Mentions:
        """The files, modules and tools that the completed repro names."""
        return in_python(repro.source)
