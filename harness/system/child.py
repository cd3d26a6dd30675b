"""Child processes that cannot outlive the harness or flood its memory."""

from __future__ import annotations

import marshal
import os
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from harness.model.errors import Inconclusive, Interrupted

KEEPER = str(Path(__file__).with_name("keeper.py"))
HEAD_BYTES, TAIL_BYTES = 16 * 1024, 128 * 1024

_stopping = threading.Event()
_alive: set[object] = set()  # children and scratch folders


def check_interrupted() -> None:
    if _stopping.is_set():
        raise Interrupted


def pause(seconds: float) -> None:
    _stopping.wait(seconds)
    check_interrupted()


def stop_everything() -> None:
    """Make every thread drop its child, and wait until the children and their folders are gone."""
    _stopping.set()
    deadline = time.monotonic() + 5
    while _alive and time.monotonic() < deadline:
        time.sleep(0.01)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, which an interruption does not leave behind."""
    _alive.add(token := object())
    try:
        check_interrupted()
        with TemporaryDirectory(prefix="repro-matrix-", ignore_cleanup_errors=True) as name:
            yield Path(name)
    finally:
        _alive.discard(token)


class Capture:
    """The start and the end of a stream of any length."""

    def __init__(self, listener: Callable[[bytes], None] | None = None) -> None:
        self.total = 0
        self._head = b""
        self._tail = bytearray()
        self._listener = listener

    def feed(self, data: bytes) -> None:
        if self._listener:
            self._listener(data)
        self.total += len(data)
        room = HEAD_BYTES - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[:-TAIL_BYTES]

    @property
    def is_whole(self) -> bool:
        return self.total <= HEAD_BYTES + TAIL_BYTES

    @property
    def text(self) -> str:
        lost = self.total - len(self._head) - len(self._tail)
        gap = f"\n[... {lost:,} bytes left out ...]\n".encode() if lost else b""
        return (self._head + gap + self._tail).decode(errors="replace")


class Child:
    """A command under a keeper, with stdin on /dev/null. Leaving the block kills its whole tree.

    `scratch` is a folder for the keeper to remove if the harness dies. Once it has ended, `usage` has its `wall`
    and `cpu` time and its `delay` in waiting for a core, in nanoseconds, and its largest process's `peak` in bytes.
    """

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        cwd: str = ".",
        scratch: str = "",
        on_stdout: Callable[[bytes], None] | None = None,
        on_stderr: Callable[[bytes], None] | None = None,
    ) -> None:
        check_interrupted()
        self.stdout, self.stderr = Capture(on_stdout), Capture(on_stderr)
        self.pid: int | None = None
        self.status: int | None = None
        self.usage: dict[str, int] = {}
        self._name = Path(command[0]).name
        control, self._control = os.pipe()
        self._report, report = os.pipe()
        try:
            self.keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", KEEPER, str(control), str(report)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=(control, report),
                start_new_session=True,
            )
        except OSError:
            os.close(self._control)
            os.close(self._report)
            raise
        finally:
            os.close(control)
            os.close(report)
        _alive.add(self.keeper)
        with open(self._control, "wb", closefd=False) as pipe:
            pipe.write(marshal.dumps((list(command), dict(env), cwd, scratch)))
        assert self.keeper.stdout and self.keeper.stderr
        self._selector = selectors.DefaultSelector()
        self._selector.register(self.keeper.stdout, selectors.EVENT_READ, self.stdout.feed)
        self._selector.register(self.keeper.stderr, selectors.EVENT_READ, self.stderr.feed)
        self._selector.register(self._report, selectors.EVENT_READ, self._hear)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(BrokenPipeError):
            os.write(self._control, b"q")
        os.close(self._control)
        self._selector.close()
        try:
            with self.keeper:  # closes its pipes and waits
                pass
        finally:
            os.close(self._report)
            _alive.discard(self.keeper)

    def wait(self, seconds: float) -> int | None:
        """Read output for up to `seconds`. Returns the exit status once the whole tree is gone."""
        deadline = time.monotonic() + seconds
        while self.status is None:
            check_interrupted()
            self._read(max(0.0, min(0.1, deadline - time.monotonic())))
            if time.monotonic() >= deadline:
                break
        if self.status is not None:
            for _ in range(64):  # what the pipes still hold
                if not self._read(0):
                    break
        return self.status

    def _read(self, timeout: float) -> bool:
        ready = self._selector.select(timeout)
        for key, _ in ready:
            if data := os.read(key.fd, 1 << 18):
                key.data(data)
            else:
                self._selector.unregister(key.fileobj)
                if key.fd == self._report and self.status is None:
                    raise Inconclusive(f"the process that supervises {self._name} was killed")
        return bool(ready)

    def _hear(self, data: bytes) -> None:
        for word, number in map(bytes.split, data.splitlines()):
            if word == b"pid":
                self.pid = int(number)
            elif word == b"status":
                self.status = int(number)
            elif word == b"errno":
                raise Inconclusive(f"cannot start {self._name}: {os.strerror(int(number))}")
            else:
                self.usage[word.decode()] = int(number)


@dataclass(frozen=True)
class Finished:
    """`status` is None if the command ran out of time."""

    status: int | None
    stdout: str
    stderr: str


def run(command: Sequence[str], env: Mapping[str, str], seconds: float, cwd: str = ".", scratch: str = "") -> Finished:
    with Child(command, env, cwd, scratch) as child:
        return Finished(child.wait(seconds), child.stdout.text, child.stderr.text)
