"""Every cell, arranged by repro and by signature. Pure."""

from __future__ import annotations

from dataclasses import dataclass

from harness.model.builds import Build
from harness.model.records import Record
from harness.report.overview import Overview, builds_of, grouped
from harness.report.standings import python_ranges


@dataclass(frozen=True)
class Row:
    """`gap` counts the builds just before this one that were not measured."""

    first: Record
    cells: list[Record | None]
    gap: int


@dataclass(frozen=True)
class Group:
    """The failures of one repro with one signature."""

    example: Record
    bug: str | None
    cells: int
    builds: str
    pythons: str


def grids_of(overview: Overview) -> dict[str, dict[str, list[Row]]]:
    """Rows by repro and setting."""
    gaps: dict[tuple[str, str, Build], int] = {}
    for topic in overview.by_repro:
        for setting, finding in topic.findings.items():
            run = [number for number, standing in enumerate(finding.standings) if standing.records]
            for before, number in zip([run[0] - 1, *run], run, strict=False):
                gaps[topic.title, setting, finding.standings[number].build] = number - before - 1
    grids: dict[str, dict[str, list[Row]]] = {}
    ordered = sorted(overview.records, key=lambda r: (r.repro, overview.setting(r), r.order, r.workaround or ""))
    for own in grouped(ordered, lambda r: (r.repro, overview.setting(r), r.build, r.workaround)).values():
        cells = list(map({overview.python(record): record for record in own}.get, overview.pythons))
        first = next(filter(None, cells))
        setting = overview.setting(first)
        gap = 0 if first.workaround else gaps.get((first.repro, setting, first.build), 0)
        grids.setdefault(first.repro, {}).setdefault(setting, []).append(Row(first, cells, gap))
    return grids


def groups_of(overview: Overview) -> list[list[Group]]:
    """By signature, the commonest first."""
    failures = [record for record in overview.records if record.failed and not record.workaround]
    signatures = grouped(failures, lambda record: (record.symptom, record.signature)).values()
    return [
        [_group(overview, own) for own in grouped(records, lambda record: record.repro).values()]
        for records in sorted(signatures, key=len, reverse=True)
    ]


def _group(overview: Overview, records: list[Record]) -> Group:
    example = max(records, key=lambda record: bool(record.stack))
    bug = overview.repros[example.repro].title if overview.is_bug(example) else None
    return Group(example, bug, len(records), builds_of(records), python_ranges(record.python for record in records))
