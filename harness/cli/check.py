"""`repro-matrix check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from harness.analysis.overview import Overview
from harness.cli import matrix
from harness.system.text import count
from harness.workflows.check import surprises_in, without_verdict
from harness.workflows.matrix import MatrixRun, run_matrix
from harness.workflows.plan import skipped_lines

EXAMPLES = """
repro-matrix check
repro-matrix check get_from_buffer --build iree@latest
repro-matrix check --build ../iree-build
"""


def configure(parser: ArgumentParser) -> None:
    matrix.configure(parser)
    parser.add_argument("--summary", type=Path, metavar="FILE", help="add the surprises and the table, as Markdown")
    parser.set_defaults(workarounds=False)  # no header says what to expect of them


def _tally(measured: MatrixRun, surprises: int) -> str:
    records = [record for _, record in measured.cells]
    runs = count(sum(record.has_verdict for record in records), "run")
    text = f"{count(surprises, 'surprise')} in {runs}." if surprises else f"{runs}, as expected."
    causes = Counter(record.verdict.obstacle or record.outcome for record in records if not record.has_verdict)
    if not causes:
        return text
    listed = ", ".join(f"{cause}: {number:,}" for cause, number in causes.most_common())
    if causes.total() == len(records) and not surprises:
        return f"No run had a verdict ({listed})."
    return f"{text} {causes.total():,} more had no verdict ({listed})."


def _not_run(skipped: dict[str, str]) -> str:
    return f"{count(len(skipped), 'repro')} {'was' if len(skipped) == 1 else 'were'} not run:"


def run(args: Namespace) -> int:
    session, plan = matrix.plan_for(args)
    measured = run_matrix(session, plan, args.repeat, args.scheduler)
    surprises = surprises_in(measured)
    lines = [f"{record.repro}, {record.build}, Python {record.python}: {found}" for record, found in surprises]
    for line in lines:
        session.terminal.show(line, "red")
    skipped = plan.skipped | without_verdict(measured)
    session.terminal.show(_tally(measured, len(surprises)), "bold")
    if skipped:
        session.terminal.show(_not_run(skipped), "bold")
    for line in skipped_lines(skipped):
        session.terminal.show(f"  {line}")
    overview = Overview(session.results, [record for _, record in measured.cells])
    if args.summary:
        from harness.report.markdown import escape
        from harness.report.tables import check_summary

        with args.summary.open("a", encoding="utf-8") as file:
            file.write(check_summary(overview, [*plan.errors, *lines]))
            if skipped:
                file.write(f"\n{_not_run(skipped)}\n\n")
                file.writelines(f"- {escape(line)}\n" for line in skipped_lines(skipped))
    listed = [{**overview.fields(record), "surprise": found} for record, found in surprises]
    session.terminal.document({**matrix.document(measured, overview), "surprises": listed, "skipped": skipped})
    return matrix.finish(session, plan, measured, args) or int(bool(surprises))
