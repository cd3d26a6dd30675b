"""The pass in which a compiler crashes, gives an error or hangs. The failure's own record has it."""

from __future__ import annotations

from dataclasses import replace

from harness.candidates.one_pass import as_repro, one_pass_texts
from harness.candidates.reduction import Reduction
from harness.candidates.runs import Runs
from harness.judge import judge_for
from harness.model.confinement import Confinement
from harness.model.locations import Location
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.model.spellings import respelled
from harness.model.steps import read_steps
from harness.workflows.locate.one_pass import command_of
from harness.workflows.session import Session

NOT_ALONE = "There is no one-pass command: run by itself, the pass does not fail in the same way."


def failing_pass(failure: Record) -> Location:
    assert failure.evidence.last_pass
    return Location((failure.evidence.last_pass,), effect="hangs" if failure.outcome == "hang" else "fails")


def with_failing_command(
    location: Location, session: Session, cell: Cell, failure: Record, reduced: Reduction | None
) -> Location:
    """A reduction has looked for that already, on less IR."""
    if reduced:
        alone = reduced.one_pass
        is_the_same = alone and alone.record.evidence.last_pass == failure.evidence.last_pass
        repro = alone.repro if alone and is_the_same else None
    else:
        repro = _failing_alone(session, cell, failure)
    if repro is None:
        return location if reduced else replace(location, notes=(*location.notes, NOT_ALONE))
    step = read_steps(repro, cell.family).compiles[0]
    ir = "".join(line for line in repro.source.splitlines(keepends=True) if not line.startswith("//"))
    return replace(location, command=command_of(cell, step.tool, step.flags), ir=ir)


def _failing_alone(session: Session, cell: Cell, failure: Record) -> Repro | None:
    cell = replace(cell, repro=respelled(cell.repro.as_run(), failure.evidence.respelled))
    judge = judge_for().with_bad_end([failure])
    with Runs(session.measurer, cell.confinement or Confinement()) as runs:
        for text in one_pass_texts(runs, cell, failure):
            repro = as_repro(text, cell)
            if judge.shows_bug(runs.run(replace(cell, repro=repro))):
                return repro
    return None
