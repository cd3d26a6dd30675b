"""Options that several commands take, and the objects made from them."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from harness.cli.repro_options import add_env, add_staging, staging_of
from harness.cli.values import EXTRA, FOLDER, LINK, PYTHON, SECONDS, SIZE, between
from harness.environments.existing import Existing
from harness.model.errors import BadInput
from harness.model.settings import Choices, Config, Options
from harness.model.snapshots import Snapshot
from harness.probe.confining import why_not
from harness.report.files import check_folder, is_current, write_reports
from harness.report.terminal import Terminal
from harness.runner.capacity import Capacity
from harness.runner.measurer import Measurer
from harness.store.results import Results
from harness.system import machine
from harness.workflows.session import Session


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
        help="never takes no stacks; once and always both take every failure's",
    )
    add("--confine", action="store_true", help="let the repro change no file of yours, and keep it off the network")
    add("--yes", action="store_true", help="run the code of an issue's URL without asking")
    add_config(parser)
    add_cache(parser)
    add_json(parser)


def add_existing(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--python", type=PYTHON, metavar="3.11|PATH", help="default: the python on PATH")
    add_env(parser)
    add_running(parser)


def add_measuring(parser: ArgumentParser) -> None:
    add_staging(parser)
    add_env(parser)
    add = parser.add_argument_group("wheels").add_argument
    add(
        "--with",
        dest="extras",
        type=EXTRA,
        action="append",
        default=[],
        metavar="REQUIREMENT|.",
        help="install this too",
    )
    add("--deps", choices=["dated", "today"], default="dated", help="resolve as of the build's date (default), or now")
    add("--like", type=Path, metavar="VENV|LOCKFILE", help="install the repro's other packages as they are there")
    add("--find-links", type=LINK, action="append", default=[], metavar="DIR|URL", help="more wheels")
    add("--no-index", action="store_true", help="use no package index")
    add("--pre", action="store_true", help="include pre-releases")
    add("--nightly", action="store_true", help="read the families' nightly pages too; implies --pre")
    add("--archive", type=FOLDER, metavar="DIR", help="keep every measured wheel here, and use those already here")
    add("--offline", action="store_true", help="use only the cache, the archive and local folders")
    add("--fresh", action="store_true", help="resolve and measure again, reusing no record")
    add_running(parser)
    add_folders(parser)


def running_options(args: Namespace) -> Options:
    if args.confine and (why := why_not()):
        raise BadInput(f"--confine: {why}. Nothing was run.")
    return Options(args.cache_dir, args.cache_budget, args.memory, args.jobs, stacks=args.stacks, confine=args.confine)


def open_results(folder: Path, terminal: Terminal, *, must_exist: bool = False) -> Results:
    results = Results.existing(folder) if must_exist else Results(folder)
    for warning in results.warnings:
        terminal.warn(warning)
    return results


def open_session(
    args: Namespace,
    config: Config,
    *,
    nightly: bool = False,
    only_new: bool = False,
    patterns: tuple[str, ...] = (),
    good: str | None = None,
    writes_reports: bool = True,
) -> Session:
    if writes_reports:
        check_folder(args.reports)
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
    choices = Choices(
        budget=args.timeout,
        extras=tuple(args.extras),
        pre=args.pre or nightly,
        nightly=nightly,
        patterns=patterns,
        env=tuple(args.env),
        like=args.like and snapshot(args.like),
        staging=replace(staging_of(args, good), reports=args.reports, offline=args.offline, yes=args.yes),
        dated=args.deps == "dated",
    )
    return Session.open(config, options, choices, open_results(args.results, terminal), terminal)


def snapshot(path: Path) -> Snapshot:
    from harness.config.lockfiles import read_snapshot  # few runs need it

    return read_snapshot(path)


def open_existing(args: Namespace, python: str | None) -> tuple[Existing, Measurer]:
    options = running_options(args)
    here = Existing(python, machine.cache_dir(options.cache_dir), args.env)
    return here, Measurer.within(here, options, Capacity.of_machine(options.jobs))


def update_reports(session: Session, folder: Path) -> None:
    if not is_current(session.results, folder):
        write_reports(session.results, folder, families=session.config.families)
    session.terminal.say(f"Report: {folder / 'index.html'}")
