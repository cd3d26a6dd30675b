"""A Python script."""

from __future__ import annotations

from pathlib import Path

from harness.config.kinds.kind import Kind
from harness.model.repros import Repro


class Script(Kind):
    name = "script"
    suffixes = (".py",)
    language = "python"
    has_workarounds = True

    def complete(self, repro: Repro, path: Path, lines: list[str]) -> Repro:
        return repro  # `python FILE` is what a repro with no command means
