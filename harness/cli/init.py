"""`repro-matrix init`."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.cli.options import add_json
from harness.cli.values import FOLDER, checked
from harness.config.fields import check_package
from harness.model.errors import BadInput
from harness.report.terminal import Terminal
from harness.workflows.init import UNKNOWN_ACTION, own_action, project_name, repository_of, start_corpus

EXAMPLES = """
repro-matrix init
repro-matrix init bugs --package msgspec
"""


def _action(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+", text):
        raise BadInput(f"'{text}' does not name an action. Write it like {UNKNOWN_ACTION}.")
    return text


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=FOLDER, nargs="?", default=Path(), metavar="DIR", help="default: the current folder")
    add("--package", type=checked(check_package), metavar="NAME", help="default: the name in DIR/pyproject.toml")
    add("--action", type=checked(_action), metavar="OWNER/REPO@REF", help="default: where this was installed from")
    add_json(parser)


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    package = args.package or project_name(args.folder)
    action = args.action or own_action()
    written, kept = start_corpus(args.folder, package, action or UNKNOWN_ACTION)
    for path in written:
        terminal.show(f"Wrote {path}")
    for path in kept:
        terminal.show(f"Kept your {path}")
    if written and not package:
        terminal.show("matrix.yaml tests `packaging` as an example. Put your own package there.")
    if not action and any(path.suffix == ".yml" for path in written):
        terminal.show(f"In the workflow, replace {UNKNOWN_ACTION} with the repository that you have the harness from.")
    is_here = args.folder.resolve() == Path.cwd()
    if not (is_here or repository_of(args.folder)):
        terminal.show(
            f"{args.folder} is in no git repository. GitHub reads its workflow only if it becomes the top of one."
        )
    there = "" if is_here else f" in {args.folder}"
    terminal.show(f"Next: put a reproducer in {args.folder / 'repros'}/, and run `repro-matrix check`{there}.")
    terminal.document({"written": list(map(str, written)), "kept": list(map(str, kept))})
    return 0
