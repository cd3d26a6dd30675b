"""The harness's side of starting a keeper: its pipes, and the one server that forks them all."""

from __future__ import annotations

import atexit
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from harness.model.errors import Inconclusive

KEEPER_FOLDER = str(Path(__file__).parent)
# An import uses bytecode, and a script does not.
START_SERVER = "import sys; sys.path.append(sys.argv[1]); import keeper_server; keeper_server.main()"
# Only those that starting Python and spelling paths take, so that a confined run's keeper has no secret to give away.
VARIABLES = ("LD_LIBRARY_PATH", "LANG", "LC_ALL", "LC_CTYPE")
STOP_SECONDS = 1


class _Server:
    """A running keeper_server.py."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", START_SERVER, KEEPER_FOLDER],
                env={name: os.environ[name] for name in VARIABLES if name in os.environ},
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def fork(self, descriptors: Sequence[int]) -> int:
        answer = b""
        with suppress(ConnectionError):
            socket.send_fds(self._socket, [b"."], descriptors)
            answer = self._socket.recv(32)
        if not answer:
            raise Inconclusive("the process that starts all others was killed")
        if int(answer) < 0:
            raise OSError(-int(answer), os.strerror(-int(answer)))
        return int(answer)

    def stop(self) -> None:
        self._socket.close()
        with suppress(subprocess.TimeoutExpired):  # it still has a keeper, and ends with that
            self.process.wait(STOP_SECONDS)


_server: _Server | None = None
_lock = threading.RLock()


def _fork(descriptors: Sequence[int]) -> int:
    global _server
    with _lock:
        if _server and _server.process.poll() is not None:
            stop_server()
        _server = _server or _Server()
        try:
            return _server.fork(descriptors)
        except BaseException:  # its answer may still come, and be taken for the next one's
            stop_server()
            raise


@atexit.register
def stop_server() -> None:
    """Only now does the children's CPU time count as this process's. A later child starts another server."""
    global _server
    with _lock:
        if _server:
            _server.stop()
        _server = None


class Keeper:
    """A keeper that waits for its job, and this process's ends of its four pipes."""

    def __init__(self) -> None:
        with ExitStack() as theirs, ExitStack() as ours:

            def pipe(reading: ExitStack, writing: ExitStack) -> tuple[int, int]:
                reader, writer = os.pipe()
                reading.callback(os.close, reader)
                writing.callback(os.close, writer)
                return reader, writer

            self.stdout, stdout = pipe(ours, theirs)
            self.stderr, stderr = pipe(ours, theirs)
            self.report, report = pipe(ours, theirs)
            control, self.control = pipe(theirs, ours)
            self.pid = _fork([stdout, stderr, control, report])
            ours.pop_all()

    def close(self) -> None:
        """Waits until it has ended, which closes its report."""
        for descriptor in (self.control, self.stdout, self.stderr):
            os.close(descriptor)
        with open(self.report, "rb") as report:
            report.read()
