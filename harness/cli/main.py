"""The `repro-matrix` command: picks a subcommand, and turns every way of stopping into an exit status."""

from __future__ import annotations

import argparse
import gc
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from textwrap import indent
from typing import NoReturn

from harness import __version__
from harness.cli.stopping import Stopper
from harness.model.errors import BadInput, Inconclusive, Interrupted, Unavailable, suggest
from harness.system.child import check_interrupted, stop_everything

COMMANDS = {
    "matrix": "where does it break: run repros across Pythons and builds",
    "bisect": "which release broke or fixed it",
    "triage": "from a failing file to its window, a small repro and a bug report",
    "reduce": "shrink a repro while it shows the same bug",
    "upstream": "cross the vendors' windows into one range of upstream commits",
    "report": "write the HTML report and the tables from results",
    "probe": "run one file in an existing interpreter, installing nothing",
    "affected": "which known bugs an existing environment has",
    "check": "fail if the corpus does not behave as its headers expect",
    "diff": "what changed between two results folders",
    "merge": "join results folders",
    "init": "start a corpus for your own project",
    "cache": "show or prune the cache",
}
NO_VERDICT = 125  # tells `git bisect run` to skip the commit


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See {self.prog} --help.".replace(".. ", ". "))


def _dispatch(argv: Sequence[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        if argv and not argv[0].startswith("-"):
            raise BadInput(f"unknown command '{argv[0]}'." + suggest(argv[0], COMMANDS))
        top = Parser(prog="repro-matrix", description="Run crash and hang reproducers across Pythons and wheels.")
        top.add_argument("--version", action="version", version=f"repro-matrix {__version__}")
        commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary)
        top.parse_args(argv)
    gc.disable()  # importing makes many objects and no garbage
    command = import_module(f"harness.cli.{argv[0]}")
    gc.freeze()
    gc.enable()
    parser = Parser(
        prog=f"repro-matrix {argv[0]}",
        description=COMMANDS[argv[0]],
        epilog="examples:" + indent(command.EXAMPLES, "  "),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.configure(parser)
    words, for_script = list(argv[1:]), []
    takes_script = parser.get_default("arguments") is not None
    if takes_script and "--" in words and words[0] != "--":
        words, for_script = words[: words.index("--")], words[words.index("--") + 1 :]
    args, unknown = parser.parse_known_args(words)
    if for_script:
        args.arguments = [*args.arguments, *for_script]
    if unknown:
        options = [name for action in parser._actions for name in action.option_strings if name.startswith("--")]
        raise BadInput(f"unknown option or argument '{unknown[0]}'." + suggest(unknown[0].partition("=")[0], options))
    check_interrupted()
    return int(command.run(args))


def main(argv: Sequence[str]) -> int:
    from harness.report.terminal import Terminal

    try:
        return _dispatch(argv)
    except BadInput as error:
        Terminal().error(str(error))
        return 2
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (Inconclusive, Unavailable, OSError) as error:
        Terminal().error(str(error))
        return NO_VERDICT if argv[0] == "probe" else 1


def run() -> NoReturn:
    stopper = Stopper()
    gc.set_threshold(50_000)  # reading results makes many objects and little garbage
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status = main(sys.argv[1:])
    except SystemExit as early:  # after --help or --version
        status = int(early.code or 0)
    except Interrupted:
        status = 1  # the stopper puts the signal's in its place
    finally:
        stop_everything()
    stopper.leave(status)
