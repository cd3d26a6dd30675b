"""`repro-matrix probe`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.cli.main import NO_VERDICT
from harness.cli.options import add_existing, between, checked, open_existing
from harness.config.corpus import find_repro
from harness.config.fields import check_pattern
from harness.config.matrix import load_config
from harness.model.builds import NO_FAMILY
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.report.terminal import Terminal
from harness.runner.recording import no_verdict
from harness.search import criteria
from harness.store.codec import record_fields
from harness.system.text import Scrubber


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a script, a .mlir file, or a name in the corpus")
    add("--match", type=checked(check_pattern), metavar="REGEX", help="exit 125 for a failure that does not match")
    add("--repeat", type=between(int, 1, 10_000), default=1, metavar="N", help="runs; one failure is enough")
    add_existing(parser)


def run(args: Namespace) -> int:
    terminal = Terminal(json_only=args.json)
    config = load_config(args.config)
    repro = find_repro(args.file, config.corpus, "FILE")
    for notice in repro.notices:
        terminal.warn(notice)
    try:
        here, measurer = open_existing(args)
    except (Unavailable, Inconclusive) as cause:
        blank = Record(repro.name, Path(args.python or "").name, None, None, "inconclusive")
        record = no_verdict(blank, cause, Scrubber({}))
    else:
        families = [family for family in config.families.values() if repro.applies_to(family) and here.build_of(family)]
        family = families[0] if len(families) == 1 else NO_FAMILY
        record = measurer.measure(
            here.cell(repro, family, args.timeout, tuple(filter(None, [args.match]))), args.repeat
        )
    terminal.record(record)
    terminal.document(record_fields(record))
    judgement = criteria.asked(args.match).judge(record)
    if record.failed and judgement.meaning == "skipped":
        unreached = "The repro did not reach the code. If that is the failure sought, give --match."
        terminal.say("The failure does not match --match." if args.match else unreached)
    return {"good": 0, "bad": 1, "skipped": NO_VERDICT}[judgement.meaning]
