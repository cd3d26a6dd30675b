"""`repro-matrix triage`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from harness.cli.bisect import add_search, document_of, question_of, session_of
from harness.cli.options import add_measuring, update_reports
from harness.model.errors import BadInput
from harness.workflows.bug_reports import write_bug_report
from harness.workflows.triage.run import triage

EXAMPLES = """
repro-matrix triage issue.md
repro-matrix triage my_crash.py
repro-matrix triage my_crash.py --package msgspec --bad 0.15.0
repro-matrix triage --run 'iree-opt --canonicalize input.mlir'
repro-matrix triage leak.py --larger-than 3x
"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="an issue or its URL, a notebook, a transcript, or any repro")
    add("--repro", metavar="FILE", help="the same as FILE")
    add_search(parser)
    add_measuring(parser)


def run(args: Namespace) -> int:
    if sum(given is not None for given in (args.file, args.repro, args.run)) != 1:
        raise BadInput("give one FILE, or --run.")
    args.repro = args.file or args.repro
    session = session_of(args)
    found = triage(session, question_of(args), args.like, args.reports)
    terminal, answer = session.terminal, found.answer
    if answer.header and not found.known:
        terminal.show(f"\nTo add {answer.repro.filename} to the corpus, copy it to repros/ with this header:\n")
        terminal.show(answer.header)
    path = write_bug_report(
        session,
        answer,
        args.reports,
        reduced=found.reduced,
        captured=found.captured.exhibit,
        workarounds=found.workarounds.found,
        remarks=found.remarks,
        links=found.links,
        pin=found.pin,
        reproduces=found.reproduces,
        tried=answer.probes,
    )
    if path:
        terminal.show(f"\nBug report: {path}")
    terminal.document(
        {
            **document_of(answer, path),
            "reduced": found.reduced and found.reduced.document,
            "captured": found.captured.file and str(found.captured.file),
            "why_not_captured": found.captured.why_not,
            **found.workarounds.document,
            "known": [known.match.title for known in found.known],
            "pin": found.pin,
            "claim": answer.repro.claim.stated,
            "reproduces": found.reproduces,
            "failures": list(map(asdict, found.failures)),
        }
    )
    update_reports(session, args.reports)
    return int(not answer.bisection.answered)
