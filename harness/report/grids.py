"""A repro's cells as rows of builds and columns of Pythons, for the terminal and the page."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from harness.analysis.findings import Finding
from harness.analysis.groups import grouped
from harness.analysis.overview import Overview, Topic
from harness.model.builds import Build
from harness.model.records import Record


@dataclass(frozen=True)
class GridRow:
    """One build, or one workaround on it, with a cell for each Python. `first` is the first of them that was run.

    `gap` counts the builds just before this one that were not measured.
    """

    first: Record
    cells: list[Record | None]
    gap: int


def grid_of(overview: Overview, topic: Topic) -> dict[str, list[GridRow]]:
    """One repro's rows, by setting."""
    grid = {}
    for setting, records in sorted(grouped(topic.records, overview.setting).items()):
        gaps = _gaps(topic.findings[setting]) if setting in topic.findings else {}
        records.sort(key=lambda record: (record.order, record.variant.workaround or ""))
        rows = []
        for own in grouped(records, lambda record: (record.build, record.variant.workaround)).values():
            by_python = {overview.python(record): record for record in own}
            cells = [by_python.get(python) for python in overview.pythons]
            first = next(filter(None, cells))
            rows.append(GridRow(first, cells, 0 if first.variant.workaround else gaps.get(first.build, 0)))
        grid[setting] = rows
    return grid


def _gaps(finding: Finding) -> dict[Build, int]:
    run = [position for position, standing in enumerate(finding.standings) if standing.records]
    return {finding.standings[position].build: position - before - 1 for before, position in pairwise(run)}
