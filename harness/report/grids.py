"""Every cell of a repro, as rows of builds and columns of Pythons."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from harness.analysis.findings import Finding
from harness.analysis.groups import grouped
from harness.analysis.overview import Overview, Topic
from harness.analysis.table import PythonColumns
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


@dataclass(frozen=True)
class Grid:
    """One repro's rows, by setting. It has the columns of its bug's table."""

    pythons: list[str]
    rows: dict[str, list[GridRow]]


@lru_cache(maxsize=1)  # for the tables and the page
def grids_of(overview: Overview) -> dict[str, Grid]:
    """By repro."""
    columns = {topic.title: PythonColumns(topic.records, overview.symptoms) for topic in overview.by_bug}
    return {topic.title: _grid(overview, topic, columns[topic.repros[0].title]) for topic in overview.by_repro}


def _grid(overview: Overview, topic: Topic, columns: PythonColumns) -> Grid:
    by_setting = {}
    for setting, records in sorted(grouped(topic.records, overview.setting).items()):
        gaps = _gaps(topic.findings[setting]) if setting in topic.findings else {}
        records.sort(key=lambda record: (record.order, record.variant.workaround or ""))
        rows = []
        for own in grouped(records, lambda record: (record.build, record.variant.workaround)).values():
            cells = columns.cells(own)
            first = next(filter(None, cells))
            rows.append(GridRow(first, cells, 0 if first.variant.workaround else gaps.get(first.build, 0)))
        by_setting[setting] = rows
    return Grid(columns.names, by_setting)


def _gaps(finding: Finding) -> dict[Build, int]:
    run = [position for position, standing in enumerate(finding.standings) if standing.records]
    return {finding.standings[position].build: position - before - 1 for before, position in pairwise(run)}
