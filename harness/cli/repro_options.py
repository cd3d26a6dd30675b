"""The options that say what a repro is made of, and what counts as its bug."""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path

from harness.cli.values import checked
from harness.config.fields import check_judging, check_pattern, check_text, parse_larger, parse_slower
from harness.model.errors import BadInput
from harness.model.judging import Judging
from harness.model.settings import Staging, Variable
from harness.system.text import Scrubber

_SECRET = re.compile("TOKEN|SECRET|PASSW|KEY|CREDENTIAL|AUTH", re.IGNORECASE)


def _variable(text: str) -> Variable:
    """Records keep a value only if it was typed out, and does not look like a secret."""
    name, given, value = text.partition("=")
    if not name.isidentifier() or not (given or name in os.environ):
        raise BadInput(f"'{text}' is neither NAME=VALUE nor the name of a variable that is set.")
    shown = Scrubber({})(text) if given and not _SECRET.search(name) else name
    value = value if given else os.environ[name]
    if name.endswith("PATH"):  # the repro runs in another folder
        value = os.pathsep.join(map(os.path.abspath, filter(None, value.split(os.pathsep))))
    return Variable(name, value, shown)


def add_env(parser: ArgumentParser) -> None:
    variable = checked(_variable)
    parser.add_argument(
        "--env", type=variable, action="append", default=[], metavar="NAME[=VALUE]", help="set a variable"
    )


def add_staging(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the repro").add_argument
    add("--run", metavar="'COMMAND'", help="shell commands, in place of a file")
    add("--file", dest="files", type=Path, action="append", default=[], metavar="PATH", help="take this along too")
    add("--arg", dest="arguments", action="append", default=[], metavar="WORD", help="for the script; or all after --")
    add = parser.add_argument_group("a bug that exits 0").add_argument
    add("--fail-on", type=checked(check_pattern), metavar="REGEX", help="bad if the output matches")
    add("--good-if", type=checked(check_pattern), metavar="REGEX", help="bad unless the output matches")
    add("--expected-output", type=checked(check_text), metavar="TEXT", help="bad unless stdout has this text")
    add("--wrong-output", type=checked(check_text), metavar="TEXT", help="bad if stdout has this text")
    add("--control", type=checked(check_text), metavar="'COMMAND'", help="bad unless this prints what the repro does")
    add("--same-output", action="store_true", help="bad unless stdout is the good build's")
    add("--slower-than", type=checked(parse_slower), metavar="3x|SECONDS", help="a factor is over the good build")
    add("--larger-than", type=checked(parse_larger), metavar="3x|SIZE", help="the same, for peak memory")


def staging_of(args: Namespace, good: str | None = None) -> Staging:
    options = {field.name: getattr(args, field.name) for field in fields(Judging) if field.name != "good"}
    judging = Judging(**options, good=good)
    return Staging(args.run, tuple(args.files), tuple(args.arguments), check_judging(judging))
