"""`repro-matrix reduce`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.axes.axis import Axis
from harness.axes.question import Question
from harness.axes.registry import choose_axis
from harness.candidates.programs import calls_in
from harness.cli.options import add_measuring, open_session
from harness.cli.values import PACKAGE, PYTHON, SECONDS, checked
from harness.config.corpus import corpus_files
from harness.config.fields import check_pattern
from harness.config.matrix import load_config
from harness.judge.criteria import criterion_for
from harness.model.errors import BadInput
from harness.model.repros import Repro
from harness.model.steps import read_steps
from harness.system.text import count
from harness.workflows.bisect.run import repro_of
from harness.workflows.reduce import DEFAULT_SECONDS, ReduceRequest, reduce, show_file
from harness.workflows.session import Session

EXAMPLES = """
repro-matrix reduce my_crash.py --package msgspec --bad 0.15.0 --good 0.15.1
repro-matrix reduce model.mlir --package iree --bad 3.8.0 --good 3.9.0 --output small.mlir
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("repro", nargs="?", metavar="FILE", help="also FILE::TEST, a folder, or a name in the corpus")
    add = parser.add_argument_group("the reduction").add_argument
    add("--repro", dest="named", metavar="FILE", help="the same as FILE")
    add("--package", type=PACKAGE, metavar="NAME", help="a package, NAME[extra], a family, or python")
    add("--bad", required=True, metavar="VERSION|DATE|LOCK", help="a build or a lock with the bug")
    add("--good", metavar="VERSION|DATE|LOCK", help="one without it, which every candidate must pass on")
    add("--python", type=PYTHON, metavar="3.11|PATH")
    add("--output", "-o", type=Path, metavar="FILE", help="default: NAME_reduced, with the file's suffix")
    add("--match", type=checked(check_pattern), metavar="REGEX", help="only failures that match are the bug")
    add("--flaky", action="store_true", help="allow for failure rates down to 5%%")
    add(
        "--time-limit",
        type=SECONDS,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="then keep the smallest so far (default: %(default)s)",
    )
    add_measuring(parser)


def _source(wanted: str | None, repro: Repro, corpus: Path) -> Path:
    """Where the repro's own file is."""
    path = Path((wanted or repro.filename).partition("::")[0]).expanduser()
    if path.is_dir():
        return path / repro.filename
    members = () if path.is_file() or not wanted else corpus_files(corpus)
    return next((member for member in members if member.name == repro.filename), path)


def prepare(args: Namespace) -> tuple[Session, Axis]:
    """The axis has the bad cell, and perhaps a good one."""
    wanted = args.repro or args.named
    if (args.repro and args.named) or not (wanted or args.run):
        raise BadInput("give one file to reduce, or --run. See repro-matrix reduce --help.")
    patterns = tuple(filter(None, [args.match]))
    session = open_session(args, load_config(args.config), patterns=patterns, good=args.good, writes_reports=False)
    package, features = args.package or (None, ())
    question = Question(
        good=args.good,
        bad=args.bad,
        package=package,
        features=features,
        repro=wanted,
        python=args.python,
        match=args.match,
    )
    return session, choose_axis(session, question, repro_of(session, question))


def request_of(args: Namespace, session: Session, axis: Axis) -> ReduceRequest:
    line = axis.line
    assert line.bad is not None
    bad = axis.cell(line.bad)
    name = Path(bad.repro.filename)
    may_become_lit = bool(calls_in(read_steps(bad.repro, bad.family)))
    if args.output and args.output.suffix not in (name.suffix, ".mlir" if may_become_lit else name.suffix):
        raise BadInput(f"--output: the suffix says how a file is run, so {args.output.name} must end as {name} does.")
    return ReduceRequest(
        bad=bad,
        good=None if line.good is None else axis.cell(line.good),
        output=args.output or Path(f"{name.stem}_reduced{name.suffix}"),
        chosen=bool(args.output),
        source=_source(args.repro or args.named, bad.repro, session.config.corpus),
        match=args.match,
        flaky=args.flaky,
        seconds=args.time_limit,
    )


def run(args: Namespace) -> int:
    session, axis = prepare(args)
    request, terminal = request_of(args, session, axis), session.terminal
    terminal.say(f"Reducing {request.bad.repro.name} with {axis.heading.bounds}, on Python {axis.heading.python}.")
    result = reduce(session, request)
    for each in filter(None, (result, result.one_pass)):
        show_file(terminal, str(each.file), each)
    runs = f" in {count(result.runs, 'run')}" if result.runs else ""
    terminal.show(f"\n{result.original_lines:,} to {count(result.lines, 'line')}{runs}.", "bold")
    for end, record in ((axis.line.bad, result.record), (axis.line.good, result.passing)):
        if end is not None and record:
            is_bad_by_its_criterion = record is result.record and not record.failed
            ending = criterion_for(result.repro.judging).word if is_bad_by_its_criterion else record.description
            terminal.show(f"On {axis.line.points[end].label}: {ending}")
    for note in result.notes:
        terminal.show(note)
    terminal.document(result.document)
    return 0
