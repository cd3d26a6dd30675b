"""`repro-matrix check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from harness.cli import matrix
from harness.store.codec import record_fields
from harness.system.text import count
from harness.workflows.check import surprise
from harness.workflows.matrix import run_matrix


def configure(parser: ArgumentParser) -> None:
    matrix.configure(parser)
    parser.set_defaults(workarounds=False)  # no header says what to expect of them


def run(args: Namespace) -> int:
    session, plan = matrix.plan_for(args)
    measured = run_matrix(session, plan, args.repeat, args.scheduler)
    surprises = [(record, found) for cell, record in measured.cells if (found := surprise(cell.repro, record))]
    for record, found in surprises:
        session.terminal.show(f"{record.repro}, {record.build}, Python {record.python}: {found}", "red")
    checked = sum(record.has_verdict for _, record in measured.cells)
    rest = f"{len(measured.cells) - checked:,} more had no verdict"
    session.terminal.show(f"{count(len(surprises), 'surprise')} in {count(checked, 'cell')}; {rest}.", "bold")
    listed = [{**record_fields(record), "surprise": found} for record, found in surprises]
    session.terminal.document({**matrix.document(measured), "surprises": listed})
    return matrix.finish(session, plan, measured, args) or int(bool(surprises))
