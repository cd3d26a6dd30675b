"""Child processes that cannot outlive the harness or flood its memory."""

from __future__ import annotations

import fcntl
import marshal
import os
import selectors
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from harness.model.errors import Inconclusive, Interrupted
from harness.system.keepers import Keeper, stop_server
from harness.system.scratch import marked_folder

HEAD_BYTES, TAIL_BYTES = 16 * 1024, 128 * 1024
FLOOD_BYTES, WIDE_PIPE_BYTES = 1 << 24, 1 << 20
FREEZE_SECONDS = 10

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
    stop_server()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, which an interruption does not leave behind. One that SIGKILL leaves goes in a later run."""
    _alive.add(token := object())
    try:
        check_interrupted()
        with marked_folder() as folder:
            yield folder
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
        if len(data) - room >= TAIL_BYTES:
            self._tail[:] = memoryview(data)[-TAIL_BYTES:]
        else:
            self._tail += data[room:]
            del self._tail[:-TAIL_BYTES]

    def since(self, total: int) -> str:
        """What is kept of the bytes after the first `total`."""
        kept = self._head + self._tail
        return kept[max(0, len(kept) - (self.total - total)) :].decode(errors="replace")

    @property
    def is_whole(self) -> bool:
        return self.total <= HEAD_BYTES + TAIL_BYTES

    @property
    def text(self) -> str:
        lost = self.total - len(self._head) - len(self._tail)
        gap = f"\n[... {lost:,} bytes left out ...]\n".encode() if lost else b""
        return (self._head + gap + self._tail).decode(errors="replace")


@dataclass(frozen=True)
class Halted:
    """A thread's registers, as ptrace gives them, when it got `signal`. That is 0 if it got none."""

    pid: int
    tid: int
    signal: int
    registers: bytes


class CannotConfine(Inconclusive):
    """This machine cannot confine a run, so it was not started. `why` is the cause alone."""

    def __init__(self, why: str) -> None:
        super().__init__(f"a run cannot be confined here: {why}")
        self.why = why


OnFailure = Callable[[int, list[Halted]], None]


class Child:
    """A command under a keeper, with stdin on /dev/null. Leaving the block kills its whole tree.

    `scratch` is a folder for the keeper to remove if the harness dies. Once it has ended, `usage` has its `wall`
    and `cpu` time and its `delay` in waiting for a core, in nanoseconds, and its largest process's `peak` in bytes.

    With `on_failure` the tree is `traced`, where that is allowed. Each process that crashes or exits with a failing
    status waits at its end, for as long as `on_failure` takes with its status and the states of the thread that
    failed. `overtaken` has each process that exited while its crash waited for the tracer, as tracer.py tells it.

    With `confinement`, the arguments of confinement/cage.py, the tree is confined. `notes` then has what it tried.
    """

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        cwd: str = ".",
        scratch: str = "",
        on_stdout: Callable[[bytes], None] | None = None,
        on_stderr: Callable[[bytes], None] | None = None,
        on_failure: OnFailure | None = None,
        confinement: dict[str, Any] | None = None,
    ) -> None:
        check_interrupted()
        self.stdout, self.stderr = Capture(on_stdout), Capture(on_stderr)
        self.pid: int | None = None
        self.status: int | None = None
        self.usage: dict[str, int] = {}
        self.traced = False
        self.held_seconds = 0.0
        self.overtaken: dict[int, int] = {}
        self.notes: dict[str, list[str]] = {}
        self._mark = 0
        self._read_bytes: Counter[int] = Counter()
        self._on_failure = on_failure
        self._heard, self._awaited = b"", ""
        self._halted: list[Halted] = []
        self._name = Path(command[0]).name
        job = list(command), dict(env), os.getcwd(), cwd, scratch, on_failure is not None, confinement
        self.keeper = Keeper()
        _alive.add(self.keeper)
        with open(self.keeper.control, "wb", closefd=False) as pipe:
            pipe.write(marshal.dumps(job))
        self._selector = selectors.DefaultSelector()
        self._selector.register(self.keeper.stdout, selectors.EVENT_READ, self.stdout.feed)
        self._selector.register(self.keeper.stderr, selectors.EVENT_READ, self.stderr.feed)
        self._selector.register(self.keeper.report, selectors.EVENT_READ, self._hear)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._order("quit")
        self._selector.close()
        try:
            self.keeper.close()
        finally:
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
        check_interrupted()  # a signal to the whole job may be what ended it
        return self.status

    def last_mark(self) -> int:
        """Which of the keeper's marks the command has sent so far, counting from 1. None gives 0."""
        self._order_and_await("mark", "mark")
        return self._mark

    def begin_anew(self) -> None:
        """For a confined command that makes one run after another: forgets the marks, the notes and the copies."""
        self._order_and_await("anew", "anew")
        self.notes, self.overtaken = {}, {}

    def freeze(self) -> list[Halted]:
        """Stops every thread of a traced tree. One that is stuck in the kernel is left out."""
        self._halted = []
        self._order_and_await("freeze", "frozen")
        return self._halted

    def release(self) -> None:
        """Ends the tracing of a frozen tree, so that a debugger can attach."""
        self._order_and_await("release", "released")

    def _order(self, order: str) -> None:
        with suppress(BrokenPipeError):
            os.write(self.keeper.control, f"{order}\n".encode())

    def _order_and_await(self, order: str, answer: str) -> None:
        self._awaited = answer
        self._order(order)
        deadline = time.monotonic() + FREEZE_SECONDS
        while self._awaited and self.status is None and time.monotonic() < deadline:
            check_interrupted()
            self._read(0.1)

    def _read(self, timeout: float) -> bool:
        # Output comes first: whoever hears of a failure must have its last words.
        ready = sorted(self._selector.select(timeout), key=lambda event: event[0].fd == self.keeper.report)
        for key, _ in ready:
            if data := os.read(key.fd, 1 << 18):
                key.data(data)
                self._widen_if_flooded(key.fd, len(data))
            else:
                self._selector.unregister(key.fileobj)
                if key.fd == self.keeper.report and self.status is None:
                    raise Inconclusive(f"the process that supervises {self._name} was killed")
        return bool(ready)

    def _widen_if_flooded(self, pipe: int, size: int) -> None:
        """Through a pipe of the usual size, reading a flood takes four times as long as writing it."""
        before = self._read_bytes[pipe]
        self._read_bytes[pipe] += size
        if before < FLOOD_BYTES <= before + size and sys.platform == "linux":
            with suppress(OSError):  # the user's pipes have all the memory that they may
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, WIDE_PIPE_BYTES)

    def _hear(self, data: bytes) -> None:
        *lines, self._heard = (self._heard + data).split(b"\n")
        for line in lines:
            words = line.decode().split()
            if words[0] == self._awaited:
                self._awaited = ""
            match words:
                case ["pid", pid]:
                    self.pid = int(pid)
                case ["mark", number]:
                    self._mark = int(number)
                case ["traced", flag]:
                    self.traced = flag == "1"
                case ["status", status]:
                    self.status = -self.overtaken.get(self.pid or 0, 0) or int(status)
                case ["errno", number]:
                    raise Inconclusive(f"cannot start {self._name}: {os.strerror(int(number))}")
                case ["unconfined", *why]:
                    raise CannotConfine(" ".join(why))
                case ["note", field, subject]:
                    self.notes.setdefault(field, []).append(os.fsdecode(bytes.fromhex(subject.removeprefix("x"))))
                case ["thread", pid, tid, number, registers]:
                    self._halted.append(Halted(int(pid), int(tid), int(number), bytes.fromhex(registers)))
                case ["held", tid, status]:
                    self._examine(int(tid), int(status))
                case ["overtaken", pid, number]:
                    self.overtaken[int(pid)] = self.overtaken.get(int(pid)) or int(number)
                case ["wall" | "delay" | "cpu" | "peak" as name, number]:
                    self.usage[name] = int(number)

    def _examine(self, tid: int, status: int) -> None:
        assert self._on_failure
        started, threads = time.monotonic(), [thread for thread in self._halted if thread.tid == tid]
        self._halted = [thread for thread in self._halted if thread.tid != tid]
        if threads:
            self._on_failure(status, threads)
        self._order(f"resume {tid}")
        self.held_seconds += time.monotonic() - started


@dataclass(frozen=True)
class Finished:
    """How a command ended, and what it printed.

    `status` is None if the command ran out of time.
    """

    status: int | None
    stdout: str
    stderr: str


def run(
    command: Sequence[str],
    env: Mapping[str, str],
    seconds: float,
    cwd: str = ".",
    scratch: str = "",
    on_stdout: Callable[[bytes], None] | None = None,
    confinement: dict[str, Any] | None = None,
) -> Finished:
    with Child(command, env, cwd, scratch, on_stdout, confinement=confinement) as child:
        return Finished(child.wait(seconds), child.stdout.text, child.stderr.text)
