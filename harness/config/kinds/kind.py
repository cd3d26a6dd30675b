"""What the reader of a kind of repro provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path

from harness.model.repros import Repro


class Kind(ABC):
    """`comment` starts a line of the header, and `language` names the syntax in Markdown."""

    name: str
    suffixes: tuple[str, ...]
    language: str
    comment = "#"
    has_workarounds = False

    def claims(self, path: Path, text: str) -> bool:
        return path.suffix.lower() in self.suffixes

    @abstractmethod
    def complete(self, repro: Repro, path: Path, lines: list[str]) -> Repro:
        """Adds how the file is run, and what that needs, to what its header said."""
