"""`repro-matrix diff`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from harness.analysis.changes import bug_changes, compare
from harness.analysis.overview import Overview
from harness.cli.options import add_json, open_results
from harness.cli.values import FOLDER
from harness.report.files import check_folder, write_reports
from harness.report.markdown import changes_markdown
from harness.report.terminal import Terminal

EXAMPLES = """
repro-matrix diff old-results results --markdown
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", type=FOLDER, metavar="OLD", help="a results folder")
    parser.add_argument("new", type=FOLDER, metavar="NEW", help="a later one")
    parser.add_argument("--markdown", action="store_true", help="print Markdown")
    parser.add_argument("--reports", type=FOLDER, metavar="DIR", help="write NEW's report here, with the changes")
    add_json(parser)


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    if args.reports:
        check_folder(args.reports)
    old, new = (open_results(folder, terminal, must_exist=True) for folder in (args.old, args.new))
    of_repros = compare(old.records, new.records)
    changes = compare([*old.records, *old.tests], [*new.records, *new.tests]) if new.tests else of_repros
    before, after = Overview(old), Overview(new)
    bugs = bug_changes(of_repros, after)
    if args.markdown:
        terminal.show(changes_markdown(changes, bugs).rstrip())
    else:
        for bug in bugs:
            terminal.show(str(bug), "bold")
        terminal.changes(changes)
    listed = {
        kind: [{"old": before.fields(found.old), "new": after.fields(found.new)} for found in transitions]
        for kind, transitions in changes.kinds.items()
    }
    named = [{"bug": bug.title, "change": bug.kind, "where": bug.where} for bug in bugs]
    terminal.document({**listed, "added": changes.added, "missing": changes.missing, "bugs": named})
    if args.reports:
        terminal.say(f"Report: {write_reports(new, args.reports, of_repros)}")
    got_worse = changes.kinds["regressed"] or any(bug.kind == "came" for bug in bugs)
    return 1 if got_worse else 0
