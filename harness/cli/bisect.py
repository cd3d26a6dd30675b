"""`repro-matrix bisect`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from harness.cli.options import PYTHON, SECONDS, add_measuring, between, checked, open_session, update_reports
from harness.config.fields import check_package, check_pattern
from harness.model.records import Bisection
from harness.model.settings import without_credentials
from harness.report.bug_report import bug_report, bug_report_name, standalone_command
from harness.store.codec import record_fields
from harness.system.files import write_atomic
from harness.workflows.bisect.run import Findings, Question, bisect
from harness.workflows.bisect.trail import Trail


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the search").add_argument
    add("--good", metavar="VERSION|DATE", help="a build without the bug; if newer than --bad, finds the fix")
    add("--bad", metavar="VERSION|DATE", help="a build with the bug; alone, finds both edges of its window")
    add("--package", type=checked(check_package), metavar="NAME", help="a package or a family")
    add("--repro", metavar="NAME|FILE")
    add("--python", type=PYTHON, metavar="3.11|PATH")
    add("--match", type=checked(check_pattern), metavar="REGEX", help="only failures that match are the bug")
    add("--flaky", action="store_true", help="allow for failure rates down to 5%%")
    add(
        "--confidence",
        type=between(float, 0.5, 0.9999),
        default=Question.confidence,
        metavar="P",
        help="where a flaky search stops (default: %(default)s)",
    )
    add(
        "--time-limit",
        type=SECONDS,
        default=Question.seconds,
        metavar="SECONDS",
        help="for retrying the bad end, and for a flaky search (default: %(default)s)",
    )
    add_measuring(parser)


def _write_bug_report(bisection: Bisection, findings: Findings, trail: Trail, folder: Path) -> Path | None:
    if not (findings.failure and findings.answered):
        return None
    session = trail.session
    links = [*map(without_credentials, session.options.links), *trail.family.nightly * session.nightly]
    links = [str(session.options.archive)] if session.options.archive else links
    pyenv = "pyenv" in session.measurer.interpreters.find(trail.python).base
    command = standalone_command(trail.repro, findings.failure, links, pyenv=pyenv)
    path = folder / bug_report_name(bisection, findings.failure)
    write_atomic(path, bug_report(bisection, trail.repro, findings.failure, findings.passing, command))
    return path


def run(args: Namespace) -> int:
    session = open_session(args)
    question = Question(
        args.good,
        args.bad,
        args.package,
        args.repro,
        args.python,
        args.match,
        args.flaky,
        args.confidence,
        args.time_limit,
    )
    bisection, findings, trail = bisect(session, question)
    terminal = session.terminal
    terminal.bisection(bisection)
    if findings.header:
        terminal.show(f"\nTo add {trail.repro.filename} to the corpus, copy it to repros/ with this header:\n")
        terminal.show(findings.header + "\n")
    path = _write_bug_report(bisection, findings, trail, args.reports)
    if path:
        terminal.say(f"Bug report: {path}")
    terminal.document(
        {
            "changes": list(map(asdict, bisection.changes)),
            "probes": list(map(record_fields, trail.probes)),
            "answer": bisection.answer,
            "notes": bisection.notes,
            "header": findings.header,
            "bug_report": path and str(path),
        }
    )
    update_reports(session, args.reports)
    return int(not bisection.answered)
