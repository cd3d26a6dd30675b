"""`repro-matrix affected`."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace

from harness.analysis.diagnosis import Diagnosis, FamilyMove, FoundBug
from harness.analysis.overview import Overview
from harness.cli.options import add_existing, add_folders, open_existing, open_results, running_options
from harness.cli.values import LINK
from harness.config.corpus import read_corpus
from harness.config.matrix import bundled, load_config
from harness.model.errors import BadInput
from harness.model.repros import Cell, Repro
from harness.model.settings import Choices, Config
from harness.report.advice import consequences, headline
from harness.report.terminal import Terminal
from harness.runner.measurer import Measurer
from harness.store.results import Results
from harness.system import machine
from harness.system.text import count
from harness.workflows.affected import applicable, diagnose
from harness.workflows.plan import cells_on_folder
from harness.workflows.session import Session

EXAMPLES = """
repro-matrix affected --python .venv
"""


def configure(parser: ArgumentParser) -> None:
    add_existing(parser)
    add_folders(parser, reports=False)
    add = parser.add_argument_group("a build tree, for which the repros' other packages are installed").add_argument
    add("--build", metavar="DIR", help="run on this build tree, in place of an environment")
    add("--find-links", type=LINK, action="append", default=[], metavar="DIR|URL", help="more wheels")
    add("--no-index", action="store_true", help="use no package index")
    add("--offline", action="store_true", help="use only the cache and local folders")


def _show_bug(bug: FoundBug, terminal: Terminal) -> None:
    terminal.show(f"\nAffected: {bug.bug}", "bold red")
    terminal.show(f"  {bug.package} {bug.version}: " + ", ".join(f"{name} ({how})" for name, how in bug.repros.items()))
    for verdict, tried in (("passes", bug.workarounds), ("does not help", bug.failed_workarounds)):
        for repro, workarounds in tried.items():
            for name, text in workarounds.items():
                terminal.show(f"  Workaround that {verdict} here ({repro} {name}): {text}")
    for link in bug.links:
        terminal.show(f"  {link}")


def _show_move(plan: FamilyMove, terminal: Terminal) -> None:
    move = plan.move
    terminal.show(f"\n{headline(move, plan.start)}", "bold" if move.stay else "bold green")
    if move.stay:
        return  # its bugs have just been listed
    if plan.together:
        terminal.show(f"  These must move with it: {shlex.join(plan.together)}")
    for name in plan.unpinned:
        terminal.show(f"  {name} must move with it too, but no version of it was run with that build.")
    for heading, titles in consequences(move).items():
        for title in titles:
            terminal.show(f"  {heading}: {title}")
    if plan.remove:
        terminal.show(f"  First uninstall {' and '.join(plan.remove)}: the new build has another name.")
    terminal.show(f"  Install: {shlex.join(plan.requirements)}")


def _move_fields(plan: FamilyMove, family: str) -> dict[str, object]:
    """docs/commands.md describes each field."""
    move = plan.move
    return {
        "family": family,
        "python": plan.python,
        "requirement": plan.targets[family],
        "installed": move.stay,
        "advice": plan.requirements,
        "avoids": move.avoids,
        "remain": sorted(move.after.has),
        "unknown": move.unknown,
        "brings": move.brings,
        "downgrade": move.downgrade,
        "together": [*plan.together, *plan.unpinned],
        "remove": plan.remove,
    }


def _show(diagnosis: Diagnosis, skipped: dict[str, str], terminal: Terminal) -> None:
    for bug in diagnosis.bugs:
        _show_bug(bug, terminal)
    for move in diagnosis.moves:
        _show_move(move, terminal)
    if diagnosis.bugs and not diagnosis.moves:
        terminal.show("\nNo build to recommend: none has run clean on this Python.")
    terminal.show()
    for record in diagnosis.unexplained:
        detail = record.verdict.signature or record.verdict.reason
        terminal.show(f"Unknown: {record.repro} gave {record.ending}, not its bug: {detail}")
    for name, why in skipped.items():
        terminal.show(f"Not run: {name}: {why}", "dim")
    ran = [record for record in diagnosis.cells if record.has_verdict]
    terminal.show(f"{count(len(diagnosis.bugs), 'known bug')} found by {count(len(ran), 'repro')}.", "bold")


def _in_environment(
    args: Namespace, config: Config, repros: list[Repro], terminal: Terminal
) -> tuple[Measurer, list[Cell], dict[str, str]]:
    if args.find_links or args.no_index or args.offline:
        raise BadInput("--find-links, --no-index and --offline go with --build. Without it, nothing is installed.")
    here, measurer = open_existing(args, args.python)
    terminal.say(f"Running the corpus in {here.python.executable} (Python {here.python.version})")
    return measurer, *applicable(here, config, repros, args.timeout)


def _on_tree(
    args: Namespace, config: Config, repros: list[Repro], results: Results, terminal: Terminal
) -> tuple[Measurer, list[Cell], dict[str, str]]:
    options = replace(running_options(args), links=tuple(args.find_links), no_index=args.no_index, offline=args.offline)
    session = Session.open(config, options, Choices(budget=args.timeout, env=tuple(args.env)), results, terminal)
    cells, skipped = cells_on_folder(session, args.build, repros, args.python)
    terminal.say(f"Running the corpus on the build tree {args.build}")
    return session.measurer, cells, skipped


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    config = load_config(args.config)
    corpus = read_corpus(config.corpus, exclude=config.exclude)
    repros, errors = corpus.repros, corpus.errors
    for notice in corpus.notices.values():
        terminal.warn(notice)
    results = open_results(args.results, terminal).including(bundled("results"))
    if args.build is None:
        measurer, cells, skipped = _in_environment(args, config, repros, terminal)
    else:
        measurer, cells, skipped = _on_tree(args, config, repros, results, terminal)
    diagnosis = diagnose(cells, measurer, args.jobs or machine.cores(), Overview(results), terminal)
    _show(diagnosis, skipped, terminal)
    terminal.document(
        {
            "bugs": list(map(asdict, diagnosis.bugs)),
            "best": [_move_fields(plan, family) for plan in diagnosis.moves for family in plan.targets],
            "cells": diagnosis.fields,
            "skipped": skipped,
        }
    )
    for error in errors:
        terminal.error(error)
    ran = any(record.has_verdict for record in diagnosis.cells)
    if not ran and args.build is not None:
        terminal.error(f"no repro could be run on {args.build}.")
    elif not ran:
        terminal.error("no repro applies to this environment. Give the one that has your compiler with --python.")
    if errors:
        return 2
    is_unfinished = any(record.outcome == "inconclusive" for record in diagnosis.cells)
    return 1 if is_unfinished or not ran else 0
