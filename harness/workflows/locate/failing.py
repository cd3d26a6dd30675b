"""The pass in which a compiler crashes, gives an error or hangs. The failure's own record has it."""

from __future__ import annotations

from dataclasses import replace

from harness.candidates.earlier_runs import EarlierRuns
from harness.candidates.one_pass import as_repro, one_pass_texts
from harness.candidates.reduction import Reduction
from harness.candidates.runs import Runs
from harness.judge import judge_for
from harness.judge.hangs import spins
from harness.locate.one_pass import command_of
from harness.model.confinement import Confinement
from harness.model.errors import BadInput, Inconclusive
from harness.model.locations import Location
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.model.spellings import respelled
from harness.model.steps import read_steps
from harness.workflows.session import Session


def failing_pass(failure: Record) -> Location:
    assert failure.evidence.last_pass
    return Location((failure.evidence.last_pass,), effect="hangs" if failure.outcome == "hang" else "fails")


def with_failing_command(
    location: Location, session: Session, cell: Cell, failure: Record, reduced: Reduction | None, earlier: EarlierRuns
) -> Location:
    """A reduction has looked for that already, on less IR."""
    if reduced:
        alone = reduced.one_pass
        if not (alone and alone.record.evidence.last_pass == failure.evidence.last_pass):
            return location
        repro = alone.repro
    else:
        try:
            repro = _failing_alone(session, cell, failure, earlier)
        except (BadInput, Inconclusive) as why:
            return replace(location, notes=(*location.notes, f"There is no one-pass command: {str(why).rstrip('.')}."))
    step = read_steps(repro, cell.family).compiles[0]
    ir = "".join(line for line in repro.source.splitlines(keepends=True) if not line.startswith("//"))
    return replace(location, command=command_of(cell, step.tool, step.flags), ir=ir)


def _failing_alone(session: Session, cell: Cell, failure: Record, earlier: EarlierRuns) -> Repro:
    """Raises Inconclusive if no such file shows the bug."""
    why = "this build has no opt tool"
    cell = replace(cell, repro=respelled(cell.repro.as_run(), failure.evidence.respelled))
    judge = judge_for().with_bad_end([failure])
    wait = f", for {cell.budget:g} s" if spins(failure) else ""
    session.terminal.say(f"Running {failure.evidence.last_pass} by itself on {cell.build}{wait}.")
    with Runs(session.measurer, cell.confinement or Confinement(), earlier) as runs, session.terminal.under_way(cell):
        for text in one_pass_texts(runs, cell, failure):
            repro = as_repro(text, cell)
            record = runs.run(replace(cell, repro=repro))
            if judge.shows_bug(record):
                return repro
            if record.has_verdict:
                why = "run by itself, the pass does not fail in the same way"
            elif record.verdict.reason:
                why = record.verdict.reason
    raise Inconclusive(why)
