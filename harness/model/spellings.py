"""A repro's flags, in the other spellings that releases have given them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from harness.model.repros import Cell, Repro

# Each lists the spellings of one flag.
Renamed = tuple[tuple[str, ...], ...]
# Each is a flag as the repro has it, and as a build wants it.
Respelled = tuple[tuple[str, str], ...]


def flag_pattern(flag: str) -> str:
    """The whole flag, and no longer one. LLVM's tools take one dash for two."""
    return rf"(?<![\w-])--?{re.escape(flag.lstrip('-'))}(?![\w-])"


def uses_flag(repro: Repro, flag: str) -> bool:
    texts = [*repro.texts.values(), *repro.command, *repro.arguments, repro.judging.control or ""]
    return any(flag.lstrip("-") in text and re.search(flag_pattern(flag), text) for text in texts)


def renamed_flags(cell: Cell) -> Renamed:
    """The rows of matrix.yaml that the repro has a flag of. None where its header expects this build to refuse it."""
    if any(each.unrelated and each.covers_build(cell.build, cell.python) for each in cell.repro.expectations):
        return ()
    rows = (row for family in (cell.family, *cell.family.partners) for row in family.renamed)
    return tuple(row for row in rows if any(uses_flag(cell.repro, flag) for flag in row))


def respelled(repro: Repro, pairs: Iterable[tuple[str, str]]) -> Repro:
    """The repro as it was run on a build. Its name and digests stay, since it is the same cell."""
    for written, wanted in pairs:
        repro = _with_flag(repro, written, wanted)
    return repro


def _with_flag(repro: Repro, written: str, wanted: str) -> Repro:
    def edited(text: str) -> str:
        return re.sub(flag_pattern(written), wanted, text)

    control = repro.judging.control
    return replace(
        repro,
        source=edited(repro.source),
        files={name: edited(text) for name, text in repro.files.items()},
        command=tuple(map(edited, repro.command)),
        arguments=tuple(map(edited, repro.arguments)),
        judging=replace(repro.judging, control=control and edited(control)),
    )
