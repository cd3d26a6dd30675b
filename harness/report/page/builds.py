"""The data of the page's view by build, which builds.js shows."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import get_args

from harness.analysis.by_build import ANY_PYTHON, Basis, BugStatus, BuildTable
from harness.analysis.moves import Adviser, Move
from harness.model.builds import Build
from harness.model.records import Record
from harness.model.versions import minor_of
from harness.report.advice import headline

BASES = get_args(Basis)


def builds_document(
    adviser: Adviser, cell_id: Callable[[Record], str], moves_with: Mapping[str, str]
) -> list[dict[str, object]]:
    return [
        {
            "setting": table.setting,
            "bugs": list(table.findings),
            "bases": BASES,
            "movesWith": moves_with[table.setting],
            "builds": [_described(table, build) for build in table.builds],
            "pythons": [_on_python(adviser, table, python, cell_id) for python in (ANY_PYTHON, *table.pythons)],
        }
        for table in adviser.tables.values()
    ]


def _described(table: BuildTable, build: Build) -> list[object]:
    no_wheel = sorted(
        {minor_of(record.python) for record in table.runs[build] if record.verdict.obstacle == "no wheel"}
    )
    return [build.package, build.version, (build.released or "")[:10], build.yanked, no_wheel]


def _on_python(adviser: Adviser, table: BuildTable, python: str, cell_id: Callable[[Record], str]) -> dict[str, object]:
    def code(status: BugStatus) -> str:
        """The first letter of the state, the number of its basis, and then the cell that was run, if one was."""
        return f"{status.state[0]}{BASES.index(status.basis)}{cell_id(status.record) if status.record else ''}"

    # Many builds get the same advice, so each has only its number among the distinct `moves`.
    moves: list[dict[str, object] | None] = []
    numbers = []
    for build in table.builds:
        move = adviser.for_build(table.setting, build, python)
        shown = _shown(table, move) if move else None
        if shown not in moves:
            moves.append(shown)
        numbers.append(moves.index(shown))
    states = [" ".join(map(code, table.bugs(build, python).values())) for build in table.builds]
    return {"python": python, "states": states, "moves": moves, "advice": numbers}


def _shown(table: BuildTable, move: Move) -> dict[str, object]:
    words = {"headline": headline(move, "this build")}
    if move.advice is None:
        return {**words, "build": None}
    return {
        **words,
        "build": table.builds.index(move.target),
        "brings": list(map(list(table.findings).index, move.brings)),
        "requirements": move.advice.requirements,
        "essential": move.advice.essential,
        "pythons": move.advice.pythons,
    }
