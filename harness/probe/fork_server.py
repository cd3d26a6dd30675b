"""A Python that has made a script's imports, and whose forks are runs of that script's versions.

It is one confined child, with one scratch folder, for as long as it lives. Its runs take turns, and each finds the
folder, the keeper and the notes as the imports left them. hook/fork_server.py is its other half, and lists the orders.
"""

from __future__ import annotations

import os
import shutil
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.model.errors import Inconclusive
from harness.model.repros import Repro
from harness.probe.confining import terms_of
from harness.probe.launch import HOOKS, RunSpec, staged, write_files
from harness.probe.sampling import Sampler
from harness.probe.supervised import Keeper
from harness.system.child import Capture, Child, Halted
from harness.system.confinement import COPIES
from harness.system.saved_folder import SavedFolder

POLL_SECONDS, ENDING_SECONDS = 0.004, 2.0
LOAD, FORK, STAY = b"L", b"F", b"S"
MOST_PRINTED = 1_000_000  # bytes, by the imports

Listener = Callable[[bytes], None]


class ForkServer:
    """The server's process and its folder, which was made for a repro with these `own_files`. It holds `memory` bytes.

    It has run the statements that are `loaded`. Those at the positions in `without_effect` loaded no further module.
    """

    def __init__(self, spec: RunSpec) -> None:
        self.loaded: list[str] = []
        self.without_effect: set[int] = set()
        self.memory = 0
        # What the imports did is a part of every run.
        self.notes: dict[str, list[str]] = {}
        self.printed = (bytearray(), bytearray())
        self.run: Fork | None = None
        self.own_files = set(spec.repro.texts)
        self._as_loaded: SavedFolder | None = None
        self._heard = b""
        with ExitStack() as stack:
            self.stage = stack.enter_context(staged(spec))
            self._hook = self.stage.root / "hook"
            shutil.copy(HOOKS / "fork_server.py", self._hook)
            (self._hook / "late").touch()
            self._orders, self._answers = (self._pipe(name, stack) for name in ("orders", "answers"))
            stage = replace(self.stage, env={**self.stage.env, "REPRO_MATRIX_FORKS": str(self._hook)})
            self.child = stack.enter_context(
                Child(
                    stage.command,
                    stage.env,
                    stage.cwd,
                    str(stage.root),
                    lambda data: self._hear_output(0, data),
                    lambda data: self._hear_output(1, data),
                    lambda *_: None,
                    terms_of(spec, stage),
                )
            )
            self.close = stack.pop_all().close

    def _pipe(self, name: str, stack: ExitStack) -> int:
        os.mkfifo(self._hook / name)
        descriptor = os.open(self._hook / name, os.O_RDWR | os.O_NONBLOCK)
        stack.callback(os.close, descriptor)
        return descriptor

    def _hear_output(self, stream: int, data: bytes) -> None:
        if self.run:
            self.run.hear_output(stream, data)

    def order(self, order: bytes) -> None:
        os.write(self._orders, order)

    def answers(self) -> list[list[str]]:
        """Those that have come since the last look."""
        with suppress(BlockingIOError):
            self._heard += os.read(self._answers, 4096)
        *lines, self._heard = self._heard.split(b"\n")
        return [line.decode(errors="replace").split() for line in lines]

    def load(self, statements: Sequence[str]) -> None:
        (self._hook / "statements").write_text("\n".join(statements), encoding="utf-8")
        self.loaded += statements
        self.order(LOAD)

    def settle(self) -> bool:
        """Takes how things stand after the imports as the start of every run. False if that cannot be done."""
        self.child.last_mark()  # all that the keeper said before has then been heard
        if "copied" in self.child.notes or sum(map(len, self.printed)) > MOST_PRINTED:
            return False
        each_runs = {self.stage.root / COPIES, *(Path(self.stage.cwd, name) for name in self.own_files)}
        try:
            self._as_loaded = SavedFolder(self.stage.root, left_alone=[self._hook], left_out=each_runs)
        except OSError:
            return False
        self.notes, self.child.notes = _joined(self.notes, self.child.notes), {}
        return True

    def late_imports(self) -> list[tuple[str, str]]:
        """Each module that a library imported only during the last run, after the name of that library's module."""
        lines = (self._hook / "late").read_text(errors="replace").splitlines()
        (self._hook / "late").write_text("")
        return [(words[0], words[1]) for words in map(str.split, lines) if len(words) == 2]

    def tidy(self) -> bool:
        """Undoes the last run, which may have removed what an import made, as torch's does at exit.

        False if it left a process, or has taken away the folder that the server is in.
        """
        assert self._as_loaded
        processes = Sampler(self.child.keeper.pid).sample().resident
        if list(processes) != [self.child.pid]:
            return False
        self.memory = sum(processes.values())
        try:
            self._as_loaded.restore()
            if not os.path.samefile(f"/proc/{self.child.pid}/cwd", self.stage.cwd):
                return False
        except OSError:
            return False
        self.notes.pop("uncompiled", None)  # they have been compiled since
        self.child.begin_anew()
        return True

    def stage_again(self, repro: Repro) -> None:
        """Python lists a folder again if its time has changed, which a run's accesses would show."""
        assert self._as_loaded
        write_files(repro, Path(self.stage.cwd))
        self._as_loaded.restore_times()


def _joined(first: Mapping[str, list[str]], second: Mapping[str, list[str]]) -> dict[str, list[str]]:
    return {name: [*first.get(name, ()), *second.get(name, ())] for name in {*first, *second}}


@dataclass
class Fork:
    """One run on a server, as the supervisor sees it. It begins with any `statements` that the server has yet to run.

    If one of those is `unfit` to fork after, the server runs the script itself, and is the run's process.
    """

    server: ForkServer
    statements: Sequence[str]
    stdout: Capture
    stderr: Capture
    pid: int | None = None
    status: int | None = None
    usage: dict[str, int] = field(default_factory=dict)
    unfit: str | None = None
    _is_loading: bool = False
    _started: int = 0
    _held_before: float = 0.0

    def start(self) -> None:
        server = self.server
        server.run, self._held_before = self, server.child.held_seconds
        for capture, printed in zip((self.stdout, self.stderr), server.printed, strict=True):
            capture.feed(bytes(printed))
        self._started, self._is_loading = time.monotonic_ns(), bool(self.statements)
        if self.statements:
            server.load(self.statements)
        else:
            server.order(FORK)

    def end(self) -> bool:
        """Kills a fork that is still running. True if the server can make another."""
        child = self.server.child
        if self._is_loading or self.unfit or not self.pid or child.status is not None:
            return False
        if self.wait(0) is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
        return self.wait(ENDING_SECONDS) is not None and child.status is None

    def hear_output(self, stream: int, data: bytes) -> None:
        (self.stdout, self.stderr)[stream].feed(data)
        if self._is_loading and len(self.server.printed[stream]) <= MOST_PRINTED:
            self.server.printed[stream].extend(data)

    def wait(self, seconds: float) -> int | None:
        child, deadline = self.server.child, time.monotonic() + seconds
        while self.status is None:
            has_ended = child.wait(min(seconds, POLL_SECONDS)) is not None
            for answer in self.server.answers():
                self._hear(answer)
            if has_ended and self.status is None:
                if not (self._is_loading or self.unfit):
                    raise Inconclusive("the process that the run was forked from has ended")
                self.pid, self.status, self.usage = child.pid, child.status, child.usage
            if time.monotonic() >= deadline:
                break
        return self.status

    def _hear(self, answer: list[str]) -> None:
        server = self.server
        match answer:
            case ["ready"]:
                if server.settle():
                    server.order(FORK)
                else:
                    self.unfit = self.statements[-1]
                    server.order(STAY)
                self._is_loading = False
            case ["nothing", number]:
                server.without_effect.add(len(server.loaded) - len(self.statements) + int(number))
            case ["unfit", number]:
                self.unfit, self._is_loading = self.statements[int(number)], False
            case ["forked", pid]:
                self.pid = int(pid)
            case ["ended", status, cpu]:
                server.child.last_mark()  # so that its last words and notes have been heard
                self.status = -self.overtaken.get(self.pid or 0, 0) or int(status)
                wall = time.monotonic_ns() - self._started
                self.usage = {"wall": wall, "delay": 0, "cpu": int(cpu)}

    @property
    def notes(self) -> Mapping[str, list[str]]:
        return _joined(self.server.notes, self.server.child.notes)

    @property
    def held_seconds(self) -> float:
        return self.server.child.held_seconds - self._held_before

    @property
    def keeper(self) -> Keeper:
        return self.server.child.keeper

    @property
    def traced(self) -> bool:
        return self.server.child.traced

    @property
    def overtaken(self) -> Mapping[int, int]:
        return self.server.child.overtaken

    def last_mark(self) -> int:
        return self.server.child.last_mark()

    def freeze(self) -> list[Halted]:
        return self.server.child.freeze()

    def release(self) -> None:
        self.server.child.release()
