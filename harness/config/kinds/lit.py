"""A compiler input with a RUN line."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from harness.config.kinds.kind import Kind
from harness.config.run_line import parse_run_line
from harness.model.repros import Repro


class Lit(Kind):
    name = "lit"
    suffixes = (".mlir",)
    language = "mlir"
    comment = "//"

    def complete(self, repro: Repro, path: Path, lines: list[str]) -> Repro:
        command, notices = parse_run_line(str(path), lines)
        source = repro.source.removeprefix("\ufeff")  # Python accepts a byte order mark, and MLIR does not
        return replace(repro, source=source, command=command, needs=(*repro.needs, command[0]), notices=notices)
