"""`repro-matrix probe`."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pydantic import ValidationError

from harness.cli.main import NO_VERDICT
from harness.cli.options import add_existing, open_existing
from harness.cli.repro_options import add_staging, judged_fields, staging_of
from harness.cli.values import between, check_interpreter, checked
from harness.config.corpus import find_repro
from harness.config.fields import check_pattern, read_limited
from harness.config.matrix import load_config
from harness.config.repro import load_command
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.settings import Config
from harness.report.terminal import Terminal
from harness.runner.recording import no_verdict
from harness.search import criteria
from harness.store.shapes import RecordShape
from harness.system.text import Scrubber
from harness.workflows.probe import Place, probe

EXAMPLES = """
repro-matrix probe my_crash.py --python .venv
repro-matrix probe --run 'iree-opt --canonicalize input.mlir' --python .venv
repro-matrix probe my_model.py --python .venv --slower-than 3x --good old-venv
"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a file, FILE::TEST, a folder, or a name in the corpus")
    add("--repro", metavar="FILE", help="the same as FILE")
    add("--match", type=checked(check_pattern), metavar="REGEX", help="exit 125 for a failure that does not match")
    add("--repeat", type=between(int, 1, 10_000), default=1, metavar="N", help="runs; one failure is enough")
    add("--good", metavar="VENV|RECORD", help="what to compare with: an environment, or a saved probe --json")
    add_staging(parser)
    add_existing(parser)


def _repro(args: Namespace, config: Config) -> Repro:
    given = list(filter(None, [args.file, args.repro, args.run]))
    if len(given) != 1:
        raise BadInput("give one FILE, or --run.")
    staging = staging_of(args)
    return load_command(staging) if args.run else find_repro(given[0], config.corpus, "FILE", staging)


def _place(args: Namespace, config: Config, repro: Repro, python: str | None) -> Place:
    here, measurer = open_existing(args, python)
    return Place(
        measurer, here.cell(repro, here.family_of(repro, config), args.timeout, tuple(filter(None, [args.match])))
    )


def _baseline(args: Namespace, config: Config, repro: Repro) -> Place | Record:
    if not args.good:
        raise BadInput(f"{repro.judging.kinds[0]} compares with a good run. Give --good VENV, or a saved probe --json.")
    if not args.good.endswith(".json"):
        return _place(args, config, repro, check_interpreter(args.good))
    try:
        saved = RecordShape.model_validate(json.loads(read_limited(Path(args.good), 10**7))).load()
    except (json.JSONDecodeError, UnicodeError, ValidationError):
        raise BadInput(f"--good: {args.good} is not what probe --json prints.") from None
    if saved.outcome != "clean" or saved.code_digest != repro.code_digest:
        raise BadInput(f"--good: {args.good} is not a clean run of this repro.")
    return saved


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    config = load_config(args.config)
    repro = _repro(args, config)
    for notice in repro.notices:
        terminal.warn(notice)
    criterion = criteria.asked(args.match, repro.judging)
    try:
        baseline = _baseline(args, config, repro) if criterion.relative else None
        record, criterion, good = probe(_place(args, config, repro, args.python), criterion, baseline, args.repeat)
    except (Unavailable, Inconclusive) as cause:
        blank = Record(repro.name, Path(args.python or "").name, None, None, "inconclusive")
        record, good = no_verdict(blank, cause, Scrubber({})), None
    terminal.record(record)
    terminal.document(judged_fields(record, criterion))
    judgement = criterion.judge(record)
    if repro.judging.kinds and judgement.reason:
        terminal.show(
            f"bad: {judgement.reason}" if judgement.meaning == "bad" else f"no answer: a run {judgement.reason}"
        )
        terminal.show((good and criterion.difference(good, record)) or "")
    elif record.failed and judgement.meaning == "skipped":
        unreached = "The repro did not reach the code. If that is the failure sought, give --match."
        terminal.say("The failure does not match --match." if args.match else unreached)
    return {"good": 0, "bad": 1, "skipped": NO_VERDICT}[judgement.meaning]
