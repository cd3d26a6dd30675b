"""`repro-matrix report`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from harness.cli.options import add_folders, add_json, open_results
from harness.cli.values import FOLDER
from harness.report.changes import compare
from harness.report.files import FILES, write_reports
from harness.report.overview import Overview, conclusions_document
from harness.report.terminal import Terminal

EXAMPLES = """
repro-matrix report
repro-matrix report --baseline old-results --reports site
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--baseline", type=FOLDER, metavar="DIR", help="show the changes since these results")
    add_folders(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    results = open_results(args.results, terminal)
    changes = None
    if args.baseline:
        changes = compare(open_results(args.baseline, terminal, must_exist=True).records, results.records)
    if not results.records:
        terminal.warn(f"{args.results} holds no records yet")
    terminal.show(f"Report: {write_reports(results, args.reports, changes)}")
    terminal.document(
        {"files": [str(args.reports / name) for name in FILES], "conclusions": conclusions_document(Overview(results))}
    )
    return 0
