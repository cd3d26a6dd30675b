"""`repro-matrix probe`."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from harness.analysis.symptoms import judged_fields
from harness.cli.main import NO_VERDICT
from harness.cli.options import add_existing, open_existing
from harness.cli.repro_options import add_staging, staging_of
from harness.cli.values import between, check_interpreter, checked
from harness.config.fields import check_pattern, read_limited
from harness.config.matrix import load_config
from harness.config.repro import load_command
from harness.judge import Judge, judge_for
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.records import UNMEASURED, Record
from harness.model.repros import Repro
from harness.model.settings import Config
from harness.report.terminal import Terminal
from harness.runner.recording import no_verdict
from harness.store.codec import record_from_fields
from harness.system.text import Scrubber
from harness.workflows.probe import Place, probe
from harness.workflows.reading import take

EXAMPLES = """
repro-matrix probe my_crash.py --python .venv
repro-matrix probe --run 'iree-opt --canonicalize input.mlir' --python .venv
repro-matrix probe my_model.py --python .venv --slower-than 3x --good old-venv
"""
EXIT_STATUSES = {"good": 0, "bad": 1, "skipped": NO_VERDICT}  # as `git bisect run` reads them


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a file, FILE::TEST, a folder, or a name in the corpus")
    add("--repro", metavar="FILE", help="the same as FILE")
    add("--match", type=checked(check_pattern), metavar="REGEX", help="exit 125 for a failure that does not match")
    add("--repeat", type=between(int, 1, 10_000), default=1, metavar="N", help="runs; one failure is enough")
    add("--good", metavar="VENV|RECORD", help="what to compare with: an environment, or a saved probe --json")
    add_staging(parser)
    add_existing(parser)


def _repro(args: Namespace, config: Config, terminal: Terminal) -> Repro:
    given = list(filter(None, [args.file, args.repro, args.run]))
    if len(given) != 1:
        raise BadInput("give one FILE, or --run.")
    staging = replace(staging_of(args), yes=args.yes)
    return load_command(staging) if args.run else take(given[0], "FILE", config, staging, terminal)


def _place(args: Namespace, config: Config, repro: Repro, python: str | None) -> Place:
    here, measurer = open_existing(args, python)
    patterns = (args.match,) if args.match else ()
    return Place(measurer, here.cell(repro, here.family_of(repro, config), args.timeout, patterns))


def _baseline(args: Namespace, config: Config, repro: Repro) -> Place | Record:
    if not args.good:
        raise BadInput(f"{repro.judging.kinds[0]} compares with a good run. Give --good VENV, or a saved probe --json.")
    if not args.good.endswith(".json"):
        return _place(args, config, repro, check_interpreter(args.good))
    text = read_limited(Path(args.good), 10**7)
    try:
        saved = record_from_fields(json.loads(text))
    except ValueError:
        raise BadInput(f"--good: {args.good} is not what probe --json prints.") from None
    if saved.outcome != "clean" or saved.filing.code_digest != repro.code_digest:
        raise BadInput(f"--good: {args.good} is not a clean run of this repro.")
    return saved


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    config = load_config(args.config)
    repro = _repro(args, config, terminal)
    for notice in repro.notices:
        terminal.warn(notice)
    judge = judge_for(args.match, repro.judging)
    try:
        baseline = _baseline(args, config, repro) if judge.criterion.relative else None
        record, judge, good = probe(_place(args, config, repro, args.python), judge, baseline, args.repeat)
    except (Unavailable, Inconclusive) as cause:
        blank = Record(repro.name, Path(args.python or "").name, None, None, UNMEASURED)
        record, good = no_verdict(blank, cause, Scrubber({})), None
    terminal.record(record)
    terminal.document(judged_fields(repro.title, record, judge))
    _explain(terminal, judge, record, good)
    return EXIT_STATUSES[judge.rule(record).meaning]


def _explain(terminal: Terminal, judge: Judge, record: Record, good: Record | None) -> None:
    """Says why the exit status is not what the outcome alone would suggest."""
    ruling = judge.rule(record)
    if judge.criterion.judges_clean_runs and ruling.reason:
        terminal.show(f"bad: {ruling.reason}" if ruling.is_bad else f"no answer: a run {ruling.reason}")
        if good or record.evidence.control_output is not None:  # a control needs no good run
            terminal.show(judge.criterion.difference(good or record, record) or "")
    elif record.failed and ruling.meaning == "skipped":
        if judge.pattern:
            terminal.say("The failure does not match --match.")
        else:
            terminal.say("The repro did not reach the code. If that is the failure sought, give --match.")
