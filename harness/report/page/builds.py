"""The data of the page's view by build, which builds.js shows."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from harness.analysis.by_build import ANY_PYTHON, BugStatus, BuildTable
from harness.model.builds import Build, minor_of
from harness.model.records import Record


def builds_document(tables: Iterable[BuildTable], cell_id: Callable[[Record], str]) -> list[dict[str, object]]:
    return [
        {
            "setting": table.setting,
            "bugs": list(table.findings),
            "builds": [_described(table, build) for build in table.builds],
            "pythons": [_on_python(table, python, cell_id) for python in (ANY_PYTHON, *table.pythons)],
        }
        for table in tables
    ]


def _described(table: BuildTable, build: Build) -> list[object]:
    no_wheel = sorted(
        {minor_of(record.python) for record in table.runs[build] if record.verdict.obstacle == "no wheel"}
    )
    return [build.package, build.version, (build.released or "")[:10], build.yanked, no_wheel]


def _on_python(table: BuildTable, python: str, cell_id: Callable[[Record], str]) -> dict[str, object]:
    def code(status: BugStatus) -> str:
        """The first letter of the state, and then the cell that was run, if one was."""
        return status.state[0] + (cell_id(status.record) if status.record else "")

    best = None
    if advice := table.best(python):
        best = {
            "build": table.builds.index(advice.build),
            "requirements": advice.requirements,
            "essential": advice.essential,
            "pythons": advice.pythons,
        }
    states = [" ".join(map(code, table.bugs(build, python).values())) for build in table.builds]
    return {"python": python, "best": best, "states": states}
