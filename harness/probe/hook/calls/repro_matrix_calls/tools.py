"""Calls of the tools as processes, which is also what `compile_str` and `compile_file` come to."""

from __future__ import annotations

import json
import os
import signal
import sys
from typing import Any

from .notes import MOST_BYTES, Notes

_START = "import sys; sys.path.insert(0, sys.argv[1]); from repro_matrix_calls.tools import main; main(*sys.argv[2:])"


def watch_processes(notes: Notes, subprocess: Any) -> None:
    """A tool is started by way of `main`, which alone can see what comes down its pipe."""
    start = subprocess.Popen.__init__

    def watched(self: Any, args: Any, *others: Any, **options: Any) -> None:
        is_plain = isinstance(args, (list, tuple)) and args and not (options.get("shell") or options.get("executable"))
        words = [os.fsdecode(word) for word in args] if is_plain else [""]
        tool = os.path.basename(words[0])
        if tool not in notes.orders["tools"]:
            start(self, args, *others, **options)
            return
        if tool == notes.orders["compiler"]:
            words = [words[0], *notes.edited(words[1:])]
        if notes.are_wanted:
            here = os.path.dirname(os.path.dirname(__file__))
            words = [sys.executable, "-I", "-S", "-B", "-c", _START, here, json.dumps(notes.orders), *words]
        start(self, words, *others, **options)
        self.args = args
        if tool == notes.orders["compiler"]:
            _watch_ending(notes, self)

    subprocess.Popen.__init__ = watched


def _watch_ending(notes: Notes, process: Any) -> None:
    wait = process.wait

    def waited(timeout: float | None = None) -> Any:
        status = wait(timeout)
        if status:
            notes.say_it_failed()
        return status

    process.wait = waited


def main(orders: str, *words: str) -> None:
    """Notes a tool's arguments and its input, runs it, and ends as it did."""
    import subprocess

    notes = Notes(orders)
    files = {path: _kept(notes, path) for path in map(_path_in, words[1:]) if _is_data(path)}
    reads_a_pipe = not files or any(word == "-" or word.endswith("=-") for word in words)
    piped = sys.stdin.buffer.read() if reads_a_pipe else None
    call = notes.begin("tool", words=words, files=files, piped=notes.keep(piped) if piped else None)
    # The tool may be a launcher in Python, which would note the same call again.
    env = {**os.environ, "REPRO_MATRIX_CALLS": json.dumps({**notes.orders, "folder": None})}
    status = subprocess.run(words, input=piped, env=env, close_fds=False).returncode
    notes.end(call, failed=status != 0)
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status)


def _path_in(word: str) -> str:
    """Of `a.mlir`, `--flag=a.mlir`, `--input=@a.npy` or `--input=2xf32=@a.bin`."""
    return word.rpartition("=")[2].lstrip("@") if word.startswith(("-", "@")) or "=@" in word else word


def _is_data(path: str) -> bool:
    """Not a program of the environment, such as the linker."""
    return os.path.isfile(path) and not (os.access(path, os.X_OK) and "." not in os.path.basename(path))


def _kept(notes: Notes, path: str) -> str | None:
    with open(path, "rb") as file:
        return notes.keep(file.read(MOST_BYTES + 1))
