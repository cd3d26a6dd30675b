"""`repro-matrix check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from harness.analysis.overview import Overview
from harness.cli import matrix
from harness.system.text import count
from harness.workflows.check import surprises_in
from harness.workflows.matrix import run_matrix

EXAMPLES = """
repro-matrix check
repro-matrix check get_from_buffer --build iree@latest
repro-matrix check --build ../iree-build
"""


def configure(parser: ArgumentParser) -> None:
    matrix.configure(parser)
    parser.add_argument("--summary", type=Path, metavar="FILE", help="add the surprises and the table, as Markdown")
    parser.set_defaults(workarounds=False)  # no header says what to expect of them


def run(args: Namespace) -> int:
    session, plan = matrix.plan_for(args)
    measured = run_matrix(session, plan, args.repeat, args.scheduler)
    surprises = surprises_in(measured)
    lines = [f"{record.repro}, {record.build}, Python {record.python}: {found}" for record, found in surprises]
    for line in lines:
        session.terminal.show(line, "red")
    checked = sum(record.has_verdict for _, record in measured.cells)
    causes = Counter(
        record.verdict.obstacle or record.outcome for _, record in measured.cells if not record.has_verdict
    )
    rest = f"{causes.total():,} more had no verdict"
    if causes:
        rest += f" ({', '.join(f'{cause}: {number:,}' for cause, number in causes.most_common())})"
    session.terminal.show(f"{count(len(surprises), 'surprise')} in {count(checked, 'cell')}; {rest}.", "bold")
    overview = Overview(session.results, [record for _, record in measured.cells])
    if args.summary:
        from harness.report.tables import check_summary

        with args.summary.open("a", encoding="utf-8") as file:
            file.write(check_summary(overview, [*plan.errors, *lines]))
    listed = [{**overview.fields(record), "surprise": found} for record, found in surprises]
    session.terminal.document({**matrix.document(measured, overview), "surprises": listed})
    return matrix.finish(session, plan, measured, args) or int(bool(surprises))
