"""`repro-matrix report`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from harness.analysis.changes import compare
from harness.analysis.moves import Adviser, Move
from harness.analysis.overview import Overview
from harness.cli.options import add_folders, add_json, open_results
from harness.cli.values import FOLDER
from harness.report.files import FILES, write_reports
from harness.report.sentences import sentences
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
    if args.json:
        files = [str(args.reports / name) for name in FILES]
        terminal.document({"files": files, "conclusions": _conclusions(Overview(results))})
    return 0


def _conclusions(overview: Overview) -> list[dict[str, object]]:
    """docs/commands.md describes each field."""
    adviser = Adviser(overview)
    return [
        {
            "bug": topic.title,
            "family": finding.family,
            "setting": finding.setting,
            "sentences": sentences(finding, overview.symptoms),
            "fixed_in": [build.version for build in finding.fixed_in],
            **_advice(adviser.for_bug(finding)),
        }
        for topic in overview.by_bug
        for finding in topic.findings.values()
    ]


def _advice(move: Move | None) -> dict[str, object]:
    return {
        "advice": move.advice.requirements if move and move.advice else [],
        "stay": bool(move and move.stay),
        "downgrade": bool(move and move.downgrade),
        "brings": move.brings if move else [],
    }
