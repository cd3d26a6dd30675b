"""`repro-matrix bisect`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from harness.analysis.symptoms import fields_of
from harness.axes.question import Question
from harness.cli import suites
from harness.cli.options import add_measuring, open_session, update_reports
from harness.cli.values import PACKAGE, PYTHON, SECONDS, between, checked
from harness.config.fields import check_pattern
from harness.config.matrix import load_config
from harness.model.errors import BadInput
from harness.workflows.bisect.run import Answer, Locate, bisect
from harness.workflows.bug_reports import write_bug_report
from harness.workflows.session import Session

EXAMPLES = """
repro-matrix bisect --good 3.2.0 --bad 3.6.0
repro-matrix bisect my_crash.py --package msgspec --bad 0.15.0
repro-matrix bisect my_crash.py --package python --good 3.12.1 --bad 3.12.8
repro-matrix bisect my_crash.py --good old.txt --bad new.txt
repro-matrix bisect crash.mlir --good builds/7 --bad builds/13
repro-matrix bisect --suite tests --package iree --good 3.8.0 --bad 3.14.0
repro-matrix bisect uint8_sub --good 3.13.0 --bad 3.12.0 --pass
repro-matrix bisect leak.py --package iree --bad 3.4.0 --larger-than 3x
repro-matrix bisect --good 3.2.0 --bad 3.6.0 --suspects
repro-matrix bisect my_crash.py --package my-package --bad 2.0 --commit --source ~/my-package
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="also FILE::TEST, a folder, or a name in the corpus")
    parser.add_argument("--repro", metavar="FILE", help="the same as FILE")
    parser.add_argument("--pass", dest="locate", action="store_true", help="go on to the operation and the pass")
    add_search(parser)
    suites.add_suite(parser)
    add_measuring(parser)


def add_search(parser: ArgumentParser) -> None:
    """Every option that `question_of` reads, but for the repro."""
    add = parser.add_argument_group("the search").add_argument
    add(
        "--good",
        metavar="VERSION|DATE|LOCK|DIR",
        help="a build or a lock without the bug; if newer than --bad, finds the fix",
    )
    add("--bad", metavar="VERSION|DATE|LOCK|DIR", help="a build with the bug; alone, finds both edges of its window")
    add("--package", type=PACKAGE, metavar="NAME", help="a package, NAME[extra], a family, or python")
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
    add = parser.add_argument_group("on to the commit, with git").add_argument
    add("--suspects", action="store_true", help="rank the commits between the two builds, and their upstreams'")
    add("--commit", action="store_true", help="find the commit by building; this runs the repository's code")
    add("--build-command", metavar="COMMAND", help="builds a wheel of a checkout into $WHEEL_DIR, for $PYTHON")
    add_source(add)


def add_source(add: Callable[..., object]) -> None:
    add(
        "--source",
        action="append",
        default=[],
        metavar="[NAME=]URL|DIR",
        help="where a repository is, such as your clone; it is only read",
    )


def session_of(args: Namespace) -> Session:
    return open_session(args, load_config(args.config), patterns=(args.match,) if args.match else ())


def question_of(args: Namespace) -> Question:
    package, features = args.package or (None, ())
    return Question(
        good=args.good,
        bad=args.bad,
        package=package,
        features=features,
        repro=args.repro,
        python=args.python,
        match=args.match,
        flaky=args.flaky,
        confidence=args.confidence,
        seconds=args.time_limit,
        suspects=args.suspects,
        commit=args.commit,
        sources=tuple(args.source),
        build_command=args.build_command,
    )


def document_of(answer: Answer, bug_report: Path | None) -> dict[str, object]:
    bisection = answer.bisection
    return {
        "changes": list(map(asdict, bisection.changes)),
        "probes": fields_of(answer.repro, answer.probes),
        "answer": bisection.answer,
        "notes": bisection.notes,
        "header": answer.header,
        "trail": list(map(asdict, bisection.trail)),
        "bug_report": str(bug_report) if bug_report else None,
    }


def _locator(session: Session, question: Question, reports: Path) -> Locate:
    from harness.workflows.locate.run import Locator  # with numpy and the reducers, which nothing else here needs

    return Locator(session, question, reports)


def run(args: Namespace) -> int:
    if args.file and args.repro:
        raise BadInput("give FILE or --repro, not both.")
    if suite := suites.suite_of(args):
        return suites.bisect(session_of(args), suite, question_of(args), args)
    session = session_of(args)
    question = replace(question_of(args), repro=args.file or args.repro)
    answer = bisect(session, question, locate=_locator(session, question, args.reports) if args.locate else None)
    terminal = session.terminal
    terminal.bisection(answer.bisection)
    if answer.header:
        terminal.show(f"\nTo add {answer.repro.filename} to the corpus, copy it to repros/ with this header:\n")
        terminal.show(answer.header + "\n")
    path = write_bug_report(session, answer, args.reports)
    if path:
        terminal.say(f"Bug report: {path}")
    terminal.document(document_of(answer, path))
    update_reports(session, args.reports)
    return 0 if answer.bisection.answered else 1
