"""Cells whose script is watched: its calls of the compiler are noted, or get other flags."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path

from harness.model.confinement import Confinement
from harness.model.families import Family
from harness.model.repros import Cell
from harness.model.steps import is_opt_tool, toolchain_of
from harness.model.workarounds import FlagChange
from harness.probe.launch import WATCH_VARIABLE


def is_script(cell: Cell) -> bool:
    """Whether only a run can tell what it compiles. A lit file and a shell script spell that out."""
    return cell.repro.form in ("script", "pytest")


def can_be_watched(family: Family) -> bool:
    return bool(_tools(family) or _modules(family))


def watched(cell: Cell, *, folder: Path | None = None, change: FlagChange | None = None) -> Cell:
    """The notes go to `folder`, which the caller must open to the run."""
    toolchain, change = toolchain_of(cell.family), change or FlagChange()
    orders = {
        "folder": folder and str(folder),
        "modules": _modules(cell.family),
        "tools": _tools(cell.family),
        "compiler": toolchain and toolchain.compiler,
        "add": change.add,
        "drop": change.drop,
    }
    env = {**cell.env, WATCH_VARIABLE: json.dumps(orders)}
    return replace(cell, env=env, confinement=cell.confinement or Confinement())


def _modules(family: Family) -> dict[str, str]:
    return {role: module for each in (*family.partners, family) for role, module in each.python_api.modules.items()}


def _tools(family: Family) -> list[str]:
    toolchain = toolchain_of(family)
    opt_tools = [offer for each in (family, *family.partners) for offer in each.offers if is_opt_tool(offer)]
    return [toolchain.compiler, toolchain.runner, *opt_tools] if toolchain else opt_tools
