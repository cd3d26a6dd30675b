"""The failures, arranged by signature and then by repro."""

from __future__ import annotations

from dataclasses import dataclass

from harness.analysis.groups import builds_of, grouped, pythons_of
from harness.analysis.overview import Overview
from harness.model.records import Record
from harness.report.sentences import signature_of


@dataclass(frozen=True)
class FailureGroup:
    """The failures of one repro with one signature. `bug` is their bug's title, if they are the repro's own."""

    example: Record
    bug: str | None
    cells: int
    builds: str
    pythons: str


def by_signature(overview: Overview) -> list[list[FailureGroup]]:
    """The commonest first."""
    failures = [record for record in overview.records if record.failed and not record.variant.workaround]
    signatures = grouped(failures, lambda record: (record.ending, signature_of(record))).values()
    return [
        [_group(overview, own) for own in grouped(records, lambda record: record.repro).values()]
        for records in sorted(signatures, key=len, reverse=True)
    ]


def _group(overview: Overview, records: list[Record]) -> FailureGroup:
    example = max(records, key=lambda record: bool(record.evidence.stack))
    bug = overview.title(example) if overview.symptoms.is_bug(example) else None
    return FailureGroup(example, bug, len(records), builds_of(records), pythons_of(records))
