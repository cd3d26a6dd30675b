"""The command that runs a location's pass by itself, and the file that it reads."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.model.locations import Location
from harness.model.repros import Cell
from harness.system.written import Written, first_free

MOST_KEPT = 12_000  # characters of IR that the results and the reports hold. More is only in its file.


def file_name(cell: Cell) -> str:
    """For the IR that the pass of this bad cell is given."""
    name = cell.repro.name.removesuffix(".mlir")
    return re.sub(r"[^\w.]+", "_", f"{name}_{cell.build.version}") + "_before.mlir"


def command_of(cell: Cell, tool: str, flags: Sequence[str]) -> str:
    """As people write it, with only a flag's value in quotes."""
    parts = (flag.partition("=") for flag in flags)
    words = [shlex.quote(name) + equals + (shlex.quote(value) if equals else "") for name, equals, value in parts]
    return " ".join([shlex.quote(tool), *words, file_name(cell)])


def saved(location: Location, cell: Cell, folder: Path) -> tuple[Location, Path | None]:
    """Writes the IR into `folder`, under a name that takes nothing of the user's, and has the command read that."""
    if not (location.ir and location.command):
        return location, None
    written, name = Written(folder, cell.repro.code_digest), file_name(cell)
    path = first_free(folder / name, written.is_free)
    written.write(path, location.ir.encode(errors="surrogateescape"))
    kept = location.ir if len(location.ir) <= MOST_KEPT else None
    return replace(location, command=location.command.replace(name, path.name), ir=kept), path
