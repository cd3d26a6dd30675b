"""`repro-matrix affected`."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from harness.analysis.moves import Move
from harness.analysis.overview import Overview
from harness.cli.options import add_existing, add_folders, open_existing, open_results
from harness.config.corpus import load_corpus
from harness.config.matrix import bundled, load_config
from harness.report.terminal import Terminal
from harness.store.codec import record_fields
from harness.system import machine
from harness.system.text import count
from harness.workflows.affected import Diagnosis, FoundBug, applicable, diagnose

EXAMPLES = """
repro-matrix affected --python .venv
"""


def configure(parser: ArgumentParser) -> None:
    add_existing(parser)
    add_folders(parser, reports=False)


def _show_bug(bug: FoundBug, terminal: Terminal) -> None:
    terminal.show(f"\nAffected: {bug.bug}", "bold red")
    terminal.show(f"  {bug.package} {bug.version}: " + ", ".join(f"{name} ({how})" for name, how in bug.repros.items()))
    for verdict, tried in (("passes", bug.workarounds), ("does not help", bug.failed_workarounds)):
        for repro, workarounds in tried.items():
            for name, text in workarounds.items():
                terminal.show(f"  Workaround that {verdict} here ({repro} {name}): {text}")
    for link in bug.links:
        terminal.show(f"  {link}")


def _show_move(move: Move, terminal: Terminal) -> None:
    why = f"Of the {move.family} builds run on Python {move.python}, it is known to be free of the most bugs."
    if move.installed:
        terminal.show(f"\nStay on {move.requirement}. {why}", "bold")
        return
    verb = "Move to" if move.avoids else "No bug found here is known to be gone in"
    terminal.show(f"\n{verb} {move.requirement}. {why}", "bold green" if move.avoids else "bold")
    for words, titles in (("Avoids", move.avoids), ("Has", move.remain), ("Not known there", move.unknown)):
        for title in titles:
            terminal.show(f"  {words}: {title}")
    terminal.show(f"  It ran as: {shlex.join(move.advice)}")


def _show(diagnosis: Diagnosis, skipped: dict[str, str], terminal: Terminal) -> None:
    for bug in diagnosis.bugs:
        _show_bug(bug, terminal)
    for move in diagnosis.moves:
        _show_move(move, terminal)
    if diagnosis.bugs and not diagnosis.moves:
        terminal.show("\nNo build to recommend: none has run clean on this Python.")
    terminal.show()
    for record in diagnosis.unexplained:
        detail = record.signature or record.reason
        terminal.show(f"Unknown: {record.repro} gave {record.symptom}, not its bug: {detail}")
    for name, why in skipped.items():
        terminal.show(f"Not run: {name}: {why}", "dim")
    ran = [record for record in diagnosis.cells if record.has_verdict]
    terminal.show(f"{count(len(diagnosis.bugs), 'known bug')} found by {count(len(ran), 'repro')}.", "bold")


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    config = load_config(args.config)
    repros, errors = load_corpus(config.corpus)
    results = open_results(args.results, terminal)
    results.include(bundled("results"))
    here, measurer = open_existing(args, args.python)
    terminal.say(f"Running the corpus in {here.python.executable} (Python {here.python.version})")
    applying, skipped = applicable(here, config, repros, args.timeout)
    diagnosis = diagnose(applying, measurer, args.jobs or machine.cores(), Overview(results), terminal)
    _show(diagnosis, skipped, terminal)
    terminal.document(
        {
            "bugs": list(map(asdict, diagnosis.bugs)),
            "best": list(map(asdict, diagnosis.moves)),
            "cells": list(map(record_fields, diagnosis.cells)),
            "skipped": skipped,
        }
    )
    for error in errors:
        terminal.error(error)
    ran = any(record.has_verdict for record in diagnosis.cells)
    if not ran:
        terminal.error("no repro applies to this environment. Give the one that has your compiler with --python.")
    if errors:
        return 2
    is_unfinished = any(record.outcome == "inconclusive" for record in diagnosis.cells)
    return 1 if is_unfinished or not ran else 0
