"""What a reduction comes to."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from harness.analysis.symptoms import fields_of
from harness.model.confinement import Confinement
from harness.model.records import Record
from harness.model.repros import Cell, Repro


@dataclass(frozen=True)
class Reduction:
    """A small file that was seen to fail as the original does.

    `cell` holds it as it is read from `file`, and `record` is its run there. Neither is in results/. `lines` counts
    all its files but for the header, and `runs` are those that this command made on both builds, which took
    `run_seconds` in all. `passing` is its run on the good build. It is not `finished` if time ran out. `one_pass` is
    the same crash as one pass of the opt tool.
    """

    file: Path
    lines: int
    runs: int
    record: Record
    cell: Cell
    passing: Record | None
    original_lines: int
    finished: bool
    notes: tuple[str, ...] = ()
    one_pass: Reduction | None = None
    run_seconds: float = 0.0

    @property
    def repro(self) -> Repro:
        return self.cell.repro

    @property
    def confinement(self) -> Confinement | None:
        """The terms for any further run of it that the harness makes."""
        return self.cell.confinement

    @property
    def document(self) -> dict[str, object]:
        """As --json gives it."""
        return {
            "file": str(self.file),
            "lines": self.lines,
            "runs": self.runs,
            "run_seconds": round(self.run_seconds, 3),
            "record": fields_of(self.repro, [self.record])[0],
            "original_lines": self.original_lines,
            "finished": self.finished,
            "notes": self.notes,
            "one_pass": self.one_pass and self.one_pass.document,
        }


def ending_notes(*, finished: bool, is_smallest: bool) -> list[str]:
    notes = []
    if not finished:
        notes.append("The time limit passed, so it may shrink further. The same command goes on from here.")
    if not is_smallest:
        notes.append("A smaller version did not fail again when it was confirmed, so this one was kept.")
    return notes
