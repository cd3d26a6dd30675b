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
from harness.cli.compiled_methods import CompiledMethods
from harness.cli.stopping import Stopper
from harness.model.errors import BadInput, Inconclusive, Interrupted, Unavailable, suggest
from harness.system.child import check_interrupted, stop_everything

# In the order of --help. noxfile.py repeats them, since it runs before the harness is installed.
COMMAND_GROUPS = {
    "start here": {
        "triage": "from a failing file to its bad versions, a small repro and a bug report",
        "matrix": "where does it break: run repros across Pythons and builds",
        "bisect": "which release broke or fixed it",
        "report": "write the HTML report and the tables from results",
    },
    "look closer at one bug": {
        "reduce": "shrink a repro while it shows the same bug",
        "probe": "run one file in an existing interpreter, installing nothing",
        "upstream": "narrow a bug that several packages share to upstream commits",
    },
    "keep a corpus of known bugs": {
        "init": "start a corpus for your own project",
        "check": "fail if the corpus does not behave as its headers expect",
        "affected": "which known bugs an existing environment has",
    },
    "look after results and disk": {
        "diff": "what changed between two results folders",
        "merge": "join results folders",
        "cache": "show or prune the cache",
    },
}
COMMANDS = {name: summary for group in COMMAND_GROUPS.values() for name, summary in group.items()}
NO_VERDICT = 125  # tells `git bisect run` to skip the commit


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are reported like any other bad input."""

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See {self.prog} --help.".replace(".. ", ". "))


def _overview() -> str:
    lines = ["Run crash and hang reproducers across Pythons and wheels."]
    for heading, group in COMMAND_GROUPS.items():
        lines += ["", f"{heading}:"]
        lines += [f"  {name:<10}{summary}" for name, summary in group.items()]
    return "\n".join(lines)


def _answer_without_a_command(argv: Sequence[str]) -> NoReturn:
    """Prints the help or the version, or says what is wrong."""
    if argv and not argv[0].startswith("-"):
        raise BadInput(f"unknown command '{argv[0]}'." + suggest(argv[0], COMMANDS))
    parser = Parser(
        prog="repro-matrix",
        usage="%(prog)s [-h] [--version] COMMAND ...",
        description=_overview(),
        epilog="repro-matrix COMMAND --help gives a command's options, and examples.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"repro-matrix {__version__}")
    parser.parse_known_args(argv)
    if set(argv) & COMMANDS.keys():
        parser.error("the command comes first, and its options after it")
    parser.error("the following arguments are required: COMMAND")


def _parse(parser: Parser, words: list[str]) -> argparse.Namespace:
    """For a command that runs a repro, the words after `--` are that repro's arguments."""
    for_repro: list[str] = []
    runs_a_repro = parser.get_default("arguments") is not None
    if runs_a_repro and "--" in words and words[0] != "--":
        at = words.index("--")
        words, for_repro = words[:at], words[at + 1 :]
    args, unknown = parser.parse_known_args(words)
    if unknown:
        options = [name for action in parser._actions for name in action.option_strings if name.startswith("--")]
        raise BadInput(f"unknown option or argument '{unknown[0]}'." + suggest(unknown[0].partition("=")[0], options))
    if for_repro:
        args.arguments = [*args.arguments, *for_repro]
    return args


def _dispatch(argv: Sequence[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        _answer_without_a_command(argv)
    name, *words = argv

    gc.disable()  # importing makes many objects and no garbage
    command = import_module(f"harness.cli.{name}")
    gc.freeze()
    gc.enable()

    parser = Parser(
        prog=f"repro-matrix {name}",
        description=COMMANDS[name],
        epilog="examples:" + indent(command.EXAMPLES, "  "),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.configure(parser)
    args = _parse(parser, words)
    check_interrupted()
    return int(command.run(args))


def _complain(error: Exception) -> None:
    from harness.report.terminal import Terminal  # --help and --version do without

    Terminal().error(str(error))


def main(argv: Sequence[str]) -> int:
    try:
        return _dispatch(argv)
    except BadInput as error:
        _complain(error)
        return 2
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (Inconclusive, Unavailable, OSError) as error:
        _complain(error)
        return NO_VERDICT if argv[0] == "probe" else 1


def run() -> NoReturn:
    stopper, methods = Stopper(), CompiledMethods.install()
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
    methods.save()
    stopper.leave(status)
