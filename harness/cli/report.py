"""`repro-matrix report`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace

from harness.analysis.changes import compare
from harness.analysis.known.index import BugIndex
from harness.analysis.known.terms import MOST_CHARACTERS
from harness.analysis.moves import Adviser, Move
from harness.analysis.overview import Overview
from harness.cli.options import add_folders, add_json, open_results
from harness.cli.values import FOLDER
from harness.config.matrix import bundled
from harness.model.errors import BadInput
from harness.report.files import FILES, write_reports
from harness.report.matches import show_matches
from harness.report.sentences import sentences
from harness.report.terminal import Terminal
from harness.system.text import format_size

EXAMPLES = """
repro-matrix report
repro-matrix report --baseline old-results --reports site
repro-matrix report --search 'hangs at exit after export_and_import'
"""
MOST_BYTES = 100_000_000  # of standard input


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--baseline", type=FOLDER, metavar="DIR", help="show the changes since these results")
    parser.add_argument("--search", metavar="TEXT|-", help="list the known bugs that a text is like, and write nothing")
    add_folders(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    if args.search is not None:
        return _search(args, terminal)
    results = open_results(args.results, terminal)
    changes = None
    if args.baseline:
        changes = compare(open_results(args.baseline, terminal, must_exist=True).records, results.records)
    if not (results.records or results.tests):
        terminal.warn(f"{args.results} holds no records yet")
    terminal.show(f"Report: {write_reports(results, args.reports, changes)}")
    if args.json:
        files = [str(args.reports / name) for name in FILES]
        terminal.document({"files": files, "conclusions": _conclusions(Overview(results))})
    return 0


def _search(args: Namespace, terminal: Terminal) -> int:
    if args.baseline:
        raise BadInput("--baseline goes with writing a report, and --search writes none.")
    text = _standard_input() if args.search == "-" else args.search
    if not text.strip():
        raise BadInput("--search needs some text: describe the bug, or give - and pipe in its output.")
    if len(text) > MOST_CHARACTERS:
        terminal.warn(f"the text is long, so only its first and last {MOST_CHARACTERS // 2:,} characters were read")
    results = open_results(args.results, terminal)
    if not results.records:
        terminal.say(f"{args.results} holds no records, so these are the bugs that ship with repro-matrix.")
        results = results.including(bundled("results"))
    overview = Overview(results)
    matches = BugIndex.of(overview).search(text)
    show_matches(matches, overview, terminal)
    listed = [{"bug": m.title, "strong": m.strong, "evidence": m.evidence, "doubt": m.doubt} for m in matches]
    terminal.document({"matches": listed})
    return 0


def _standard_input() -> str:
    content = sys.stdin.buffer.read(MOST_BYTES + 1) if sys.stdin else b""
    if len(content) > MOST_BYTES:
        raise BadInput(f"--search: the input is larger than the limit of {format_size(MOST_BYTES)}. Give its end.")
    return content.decode(json.detect_encoding(content), errors="replace")  # PowerShell saves a log as UTF-16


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
