"""Runs a command that starts no process, such as `report` or `diff`, in the test's own."""

from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

from harness.cli.main import Parser


def run_here(command, *words, status=0):
    """`command` is its module. Returns what it printed to stdout."""
    parser = Parser()
    command.configure(parser)
    with redirect_stdout(StringIO()) as printed, redirect_stderr(StringIO()):
        assert command.run(parser.parse_args(list(map(str, words)))) == status
    return printed.getvalue()
