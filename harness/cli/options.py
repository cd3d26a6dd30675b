"""Options that several commands take, and the objects made from them."""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from harness.config.fields import check_python, check_requirement, check_url
from harness.environments.existing import Existing
from harness.model.errors import BadInput
from harness.model.settings import Choices, Config, Options
from harness.report.files import is_current, write_reports
from harness.report.terminal import Terminal
from harness.runner.capacity import Capacity
from harness.runner.measurer import Measurer
from harness.sources.locations import as_url
from harness.store.results import Results
from harness.system import machine
from harness.system.files import local_path
from harness.system.text import parse_size
from harness.workflows.session import Session

T = TypeVar("T")


def checked(check: Callable[[str], T]) -> Callable[[str], T]:
    """Has argparse name the option in a check's message."""

    def convert(text: str) -> T:
        try:
            return check(text)
        except BadInput as error:
            raise ArgumentTypeError(str(error)) from None

    return convert


def between(kind: type[int] | type[float], least: float, most: float) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if least <= kind(text) <= most:
                return kind(text)
        except ValueError:
            pass
        noun = "whole number" if kind is int else "number"
        raise ArgumentTypeError(f"'{text}' is not a {noun} from {least:g} to {most:g}")

    return convert


def _link(text: str) -> str:
    path = local_path(as_url(text))
    if path is None:
        return check_url(text)
    if not path.exists():
        raise BadInput(f"there is no folder {text}.")
    return as_url(text)


def _folder(text: str) -> Path:
    path = Path(text).expanduser()
    if blocker := next((part for part in (path, *path.parents) if os.path.isfile(part)), None):
        raise BadInput(f"{blocker} is a file, not a folder.")
    return path


def _variable(text: str) -> tuple[str, str]:
    name, given, value = text.partition("=")
    if not name.isidentifier() or not (given or name in os.environ):
        raise BadInput(f"'{text}' is neither NAME=VALUE nor the name of a variable that is set.")
    value = value if given else os.environ[name]
    if name.endswith("PATH"):  # the repro runs in another folder
        value = os.pathsep.join(map(os.path.abspath, filter(None, value.split(os.pathsep))))
    return name, value


def _python(text: str) -> str:
    try:
        python = os.path.expanduser(check_python(text))
    except BadInput:
        if not os.path.exists(text):
            raise
        python = f"./{text}"
    if "/" in python and os.path.isfile(f"{python}/bin/python"):
        return f"{python}/bin/python"  # an environment stands for its interpreter
    if "/" in python and not os.path.isfile(python):
        raise BadInput(f"there is no interpreter {text}.")
    return python


FOLDER = checked(_folder)
PYTHON = checked(_python)
SIZE = checked(parse_size)
SECONDS = between(float, 0.1, 86_400)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document; all else goes to stderr")


def add_folders(parser: ArgumentParser, *, reports: bool = True) -> None:
    parser.add_argument("--results", type=FOLDER, default="results", metavar="DIR", help="default: results")
    if reports:
        parser.add_argument("--reports", type=FOLDER, default="reports", metavar="DIR", help="default: reports")


def add_cache(parser: ArgumentParser) -> None:
    parser.add_argument("--cache-dir", type=FOLDER, metavar="DIR", help="default: the user's cache folder")
    parser.add_argument("--cache-budget", type=SIZE, metavar="SIZE", help="the cache's size limit (default: 25GB)")


def add_config(parser: ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="default: ./matrix.yaml, or the bundled one")


def add_running(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("running").add_argument
    add("--jobs", "-j", type=between(int, 1, 1024), metavar="N", help="runs at once (default: the cores)")
    add("--timeout", type=SECONDS, metavar="SECONDS", help="each run's budget (default: the repro's, or 30)")
    add("--memory", type=SIZE, metavar="SIZE", help="each run's limit (default: about half of what is free)")
    add(
        "--stacks",
        choices=["once", "always", "never"],
        default="once",
        help="a crash's stack is taken once for each signature and build, always, or never",
    )
    add_config(parser)
    add_cache(parser)
    add_json(parser)


def add_existing(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--python", type=PYTHON, metavar="3.11|PATH", help="default: the python on PATH")
    add(
        "--env", type=checked(_variable), action="append", default=[], metavar="NAME[=VALUE]", help="pass a variable on"
    )
    add_running(parser)


def add_measuring(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("wheels").add_argument
    requirement = checked(check_requirement)
    add(
        "--with",
        dest="extras",
        type=requirement,
        action="append",
        default=[],
        metavar="REQUIREMENT",
        help="install this too",
    )
    add("--find-links", type=checked(_link), action="append", default=[], metavar="DIR|URL", help="more wheels")
    add("--no-index", action="store_true", help="use no package index")
    add("--pre", action="store_true", help="include pre-releases")
    add("--nightly", action="store_true", help="read the families' nightly pages too; implies --pre")
    add("--archive", type=FOLDER, metavar="DIR", help="keep every measured wheel here, and use those already here")
    add("--offline", action="store_true", help="use only the cache, the archive and local folders")
    add("--fresh", action="store_true", help="resolve and measure again, reusing no record")
    add_running(parser)
    add_folders(parser)


def running_options(args: Namespace) -> Options:
    return Options(args.cache_dir, args.cache_budget, args.memory, args.jobs, stacks=args.stacks)


def open_results(folder: Path, terminal: Terminal, *, must_exist: bool = False) -> Results:
    results = Results.existing(folder) if must_exist else Results(folder)
    for warning in results.warnings:
        terminal.warn(warning)
    return results


def open_session(
    args: Namespace, config: Config, *, nightly: bool = False, only_new: bool = False, patterns: tuple[str, ...] = ()
) -> Session:
    terminal = Terminal(json_only=args.json)
    options = replace(
        running_options(args),
        links=tuple(args.find_links),
        no_index=args.no_index,
        offline=args.offline,
        archive=args.archive and args.archive.resolve(),
        fresh=args.fresh,
        only_new=only_new,
    )
    nightly = nightly or args.nightly
    choices = Choices(args.timeout, tuple(args.extras), args.pre or nightly, nightly, patterns)
    return Session.open(config, options, choices, open_results(args.results, terminal), terminal)


def open_existing(args: Namespace) -> tuple[Existing, Measurer]:
    options = running_options(args)
    here = Existing(args.python, machine.cache_dir(options.cache_dir), dict(args.env))
    return here, Measurer.within(here, options, Capacity.of_machine(options.jobs))


def update_reports(session: Session, folder: Path) -> None:
    if not is_current(session.results, folder):
        write_reports(session.results, folder)
    session.terminal.say(f"Report: {folder / 'index.html'}")
