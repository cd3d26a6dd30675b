"""`repro-matrix merge`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from harness.cli.options import add_folders, add_json
from harness.cli.values import FOLDER
from harness.report.terminal import Terminal
from harness.store.results import Results, merge
from harness.system.text import count

EXAMPLES = """
repro-matrix merge shard-1 shard-2 --results results
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folders", type=FOLDER, nargs="+", metavar="DIR", help="folders to add to --results")
    add_folders(parser, reports=False)
    add_json(parser)


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    for warning in merge(args.folders, args.results):
        terminal.warn(warning)
    merged = Results(args.results)
    records = len(merged.records) + len(merged.tests)
    terminal.show(f"{args.results} now holds {count(records, 'record')}.")
    terminal.document({"records": records})
    return 0
