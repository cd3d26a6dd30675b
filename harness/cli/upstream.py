"""`repro-matrix upstream`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from harness.cli.bisect import add_source
from harness.cli.options import add_cache, add_config, add_folders, add_json, open_results, update_reports
from harness.cli.values import FOLDER, LINK
from harness.config.matrix import load_config
from harness.model.errors import BadInput
from harness.model.settings import Choices, Options
from harness.report.terminal import Terminal
from harness.workflows.session import Session
from harness.workflows.upstream import upstream

EXAMPLES = """
repro-matrix upstream get_from_buffer
repro-matrix upstream --repro get_from_buffer --suspects --source ~/llvm-project
"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("named", nargs="?", metavar="FILE", help="a repro that has been measured, or its name")
    add("--repro", metavar="NAME", help="the same as FILE")
    add("--suspects", action="store_true", help="rank the commits of each range")
    add_source(add)
    add = parser.add_argument_group("wheels").add_argument
    add("--find-links", type=LINK, action="append", default=[], metavar="DIR|URL", help="more wheels")
    add("--no-index", action="store_true", help="use no package index")
    add("--nightly", action="store_true", help="read the families' nightly pages too")
    add("--archive", type=FOLDER, metavar="DIR", help="use the wheels that are kept here")
    add("--offline", action="store_true", help="use only the cache, the archive and local folders")
    add_config(parser)
    add_cache(parser)
    add_folders(parser)
    add_json(parser)


def run(args: Namespace) -> int:
    if args.named and args.repro:
        raise BadInput("give one FILE, or --repro.")
    terminal = Terminal(json_only=args.json)
    options = Options(
        args.cache_dir,
        args.cache_budget,
        links=tuple(args.find_links),
        no_index=args.no_index,
        offline=args.offline,
        archive=args.archive and args.archive.resolve(),
    )
    results = open_results(args.results, terminal, must_exist=True)
    session = Session.open(load_config(args.config), options, Choices(nightly=args.nightly), results, terminal)
    answer = upstream(session, args.named or args.repro, args.source, suspects=args.suspects)
    for crossing in answer.crossings:
        terminal.show(crossing.sentence, "bold")
        for line in crossing.details:
            terminal.show(f"  {line}")
    for note in answer.notes:
        terminal.show(note)
    terminal.document({"repro": answer.repro, "crossings": list(map(asdict, answer.crossings)), "notes": answer.notes})
    if answer.crossings:
        update_reports(session, args.reports)
    return 0 if answer.crossings and all(crossing.range for crossing in answer.crossings) else 1
