"""`repro-matrix reduce`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from packaging.requirements import Requirement

from harness.cli.options import add_measuring, open_session
from harness.cli.values import PYTHON, SECONDS, checked
from harness.config.corpus import corpus_files
from harness.config.fields import check_package, check_pattern, check_requirement
from harness.config.matrix import load_config
from harness.model.errors import BadInput
from harness.model.repros import Cell, Repro
from harness.report.terminal import Terminal
from harness.system.text import count
from harness.workflows.bisect.axes.axis import Axis
from harness.workflows.bisect.choose import choose_axis
from harness.workflows.bisect.question import Question
from harness.workflows.bisect.run import repro_of
from harness.workflows.reduce.run import DEFAULT_SECONDS, Reduction, reduce
from harness.workflows.session import Session

EXAMPLES = """
repro-matrix reduce my_crash.py --package msgspec --bad 0.15.0 --good 0.15.1
repro-matrix reduce model.mlir --package iree --bad 3.8.0 --good 3.9.0 --output small.mlir
"""
SHOWN_LINES, SHOWN_WIDTH = 40, 200


def _package(text: str) -> str:
    check_package(text.partition("[")[0])
    return check_requirement(text)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("repro", nargs="?", metavar="FILE", help="also FILE::TEST, a folder, or a name in the corpus")
    add = parser.add_argument_group("the reduction").add_argument
    add("--repro", dest="named", metavar="FILE", help="the same as FILE")
    add("--package", type=checked(_package), metavar="NAME", help="a package, NAME[extra], a family, or python")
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


def _show(terminal: Terminal, result: Reduction) -> None:
    lines = result.repro.source.splitlines()
    terminal.show(f"\n{result.file}", "bold")
    for line in lines[:SHOWN_LINES]:
        terminal.show(f"  {line[:SHOWN_WIDTH]}{' [...]' if len(line) > SHOWN_WIDTH else ''}")
    if len(lines) > SHOWN_LINES:
        terminal.show(f"  [... {count(len(lines) - SHOWN_LINES, 'more line')}]")


def prepare(args: Namespace) -> tuple[Session, Axis]:
    """The axis has the bad cell, and perhaps a good one."""
    wanted = args.repro or args.named
    if (args.repro and args.named) or not (wanted or args.run):
        raise BadInput("give one file to reduce, or --run. See repro-matrix reduce --help.")
    patterns = tuple(filter(None, [args.match]))
    session = open_session(args, load_config(args.config), patterns=patterns, good=args.good)
    question = Question(
        good=args.good,
        bad=args.bad,
        package=args.package and check_package(args.package.partition("[")[0]),
        features=tuple(sorted(Requirement(args.package).extras)) if args.package else (),
        repro=wanted,
        python=args.python,
        match=args.match,
    )
    return session, choose_axis(session, question, repro_of(session, question))


def ends(axis: Axis) -> tuple[Cell, Cell | None]:
    assert axis.bad is not None
    return axis.cell(axis.bad), None if axis.good is None else axis.cell(axis.good)


def run(args: Namespace) -> int:
    session, axis = prepare(args)
    bad, good = ends(axis)
    repro, terminal = bad.repro, session.terminal
    name = Path(repro.filename)
    output = args.output or Path(f"{name.stem}_reduced{name.suffix}")
    if output.suffix != name.suffix:
        raise BadInput(f"--output: the suffix says how a file is run, so {output.name} must end as {name} does.")
    terminal.say(f"Reducing {repro.name} with {axis.bounds}, on Python {axis.python}.")
    source = _source(args.repro or args.named, repro, session.config.corpus)
    result = reduce(
        session, bad, good, None, output, match=args.match, flaky=args.flaky, seconds=args.time_limit, source=source
    )
    for each in filter(None, (result, result.one_pass)):
        _show(terminal, each)
    terminal.show(
        f"\n{result.original_lines:,} to {count(result.lines, 'line')} in {count(result.runs, 'run')}.", "bold"
    )
    for end, record in ((axis.bad, result.record), (axis.good, result.passing)):
        if end is not None and record:
            terminal.show(f"On {axis.points[end].label}: {record.description}")
    for note in result.notes:
        terminal.show(note)
    terminal.document(result.document)
    return 0
