"""Finds the cells of a matrix that did not go as their repros' headers expect."""

from __future__ import annotations

from harness.analysis.surprises import surprise
from harness.model.records import Record
from harness.workflows.matrix import MatrixRun


def surprises_in(measured: MatrixRun) -> list[tuple[Record, str]]:
    """Each record that surprises, and how."""
    found = []
    for (cell, record), judge in zip(measured.cells, measured.judges, strict=True):
        if how := surprise(cell.repro, record, judge):
            found.append((record, how))
    return found


def unexpected_passes(measured: MatrixRun) -> list[Record]:
    """Where a header expects a failure. Such a fix may be no news, but the header stays wrong until it is edited."""
    judged = zip(measured.cells, measured.judges, strict=True)
    passing = [(cell, record, judge) for (cell, record), judge in judged if judge.rule(record).is_good]
    return [record for cell, record, judge in passing if surprise(cell.repro, record, judge)]


def without_verdict(measured: MatrixRun) -> dict[str, str]:
    """The repros that had a verdict in none of their cells, each with the reason of its last."""
    records = [record for _, record in measured.cells]
    checked = {record.repro for record in records if record.has_verdict or record.measures.cut_short == "slow"}
    return {record.repro: record.verdict.reason or record.outcome for record in records if record.repro not in checked}
