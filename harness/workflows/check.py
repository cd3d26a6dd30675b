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
