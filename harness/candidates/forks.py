"""Starts runs of a script as forks, so that its imports are made once and not for each run.

A fork is much like a fresh process, but not quite: it has another's id from the time of the imports, and the same
random seeds as its siblings. So whoever asks for forks must confirm in a fresh process what they show.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import takewhile

from harness.candidates.preamble import is_import, preamble_of
from harness.probe.fork_server import Fork, ForkServer, Listener
from harness.probe.launch import RunSpec, Stage
from harness.system.child import Capture

LATE, MOST_LATE_IMPORTS = "load_late", 500  # a function of probe/hook/fork_server.py


class Forks:
    """The fork servers of one piece of work. Safe to share between threads.

    A server suits only scripts that begin with all that it has loaded, so one that has lost an import is run without
    it. Up to `most` are kept between runs, within `memory` bytes.
    """

    def __init__(self, most: int, memory: int) -> None:
        self._most, self._memory = most, memory
        self._idle: list[tuple[object, ForkServer]] = []  # the least recently used first
        self._unfit: set[tuple[str, ...]] = set()  # a Python, and a preamble as far as the statement that was unfit
        # For each Python, the statements that import what its libraries otherwise would in the middle of each run.
        self._late: dict[str, dict[str, None]] = {}
        self._without_late: set[str] = set()
        self._is_closed = False
        self._lock = threading.Lock()

    def close(self) -> None:
        self._is_closed = True
        self._trim()

    def start(
        self, spec: RunSpec, on_stdout: Listener, on_stderr: Listener
    ) -> AbstractContextManager[tuple[Stage, Fork]] | None:
        """None if the run has no imports to fork after."""
        whole = preamble_of(spec.repro)
        fit = takewhile(lambda size: (spec.python, *whole[:size]) not in self._unfit, range(1, len(whole) + 1))
        preamble = whole[: max(fit, default=0)]
        if not any(map(is_import, preamble)):
            return None
        return self._forked(spec, preamble, Capture(on_stdout), Capture(on_stderr))

    @contextmanager
    def _forked(
        self, spec: RunSpec, preamble: tuple[str, ...], stdout: Capture, stderr: Capture
    ) -> Iterator[tuple[Stage, Fork]]:
        repro = spec.repro
        key = spec.python, spec.env, spec.confinement, repro.words()
        server, rest = self._take(key, set(repro.texts), preamble) or (ForkServer(spec), list(preamble))
        is_reusable = False
        try:
            if server.loaded:
                server.stage_again(repro)
            with self._lock:
                late = [each for each in self._late.get(spec.python, ()) if each not in server.loaded]
            fork = Fork(server, [*rest, *late], stdout, stderr)
            fork.start()
            yield server.stage, fork
            if fork.unfit:
                self._avoid(spec.python, preamble, fork.unfit)
            is_reusable = fork.end() and server.tidy()
            if is_reusable:
                self._learn(spec.python, server.late_imports())
        finally:
            if is_reusable:
                with self._lock:
                    self._idle.append((key, server))
                self._trim()
            else:
                server.close()

    def _take(self, key: object, files: set[str], preamble: tuple[str, ...]) -> tuple[ForkServer, list[str]] | None:
        """The idle server that has the least left to load, and what that is."""
        with self._lock:
            alike = (server for own, server in reversed(self._idle) if own == key and files <= server.own_files)
            suited = [(server, rest) for server in alike if (rest := _rest_of(preamble, server)) is not None]
            if not suited:
                return None
            server, rest = min(suited, key=lambda pair: len(pair[1]))
            self._idle.remove((key, server))
            return server, rest

    def _trim(self) -> None:
        while True:
            with self._lock:
                fits = len(self._idle) <= self._most and sum(each.memory for _, each in self._idle) <= self._memory
                if not self._idle or (fits and not self._is_closed):
                    return
                _, server = self._idle.pop(0)
            server.close()

    def _avoid(self, python: str, preamble: tuple[str, ...], statement: str) -> None:
        with self._lock:
            if statement in preamble:
                self._unfit.add((python, *preamble[: preamble.index(statement) + 1]))
            else:
                self._without_late.add(python)
                self._late.pop(python, None)

    def _learn(self, python: str, imports: list[tuple[str, str]]) -> None:
        """Such as all that `torch.export` needs, which takes as long to import as torch itself."""
        with self._lock:
            if python in self._without_late:
                return
            late = self._late.setdefault(python, {})
            for importer, name in imports:
                if importer.partition(".")[0] not in sys.stdlib_module_names and len(late) < MOST_LATE_IMPORTS:
                    late[f"{LATE}({importer!r}, {name!r})"] = None


def _rest_of(preamble: tuple[str, ...], server: ForkServer) -> list[str] | None:
    """The imports that the server has yet to make, or None if it has done what the preamble does not.

    An import that loaded nothing, as `import torch.nn` does after `import torch`, is not missed.
    """
    rest = list(preamble)
    for position, statement in enumerate(server.loaded):
        if rest[:1] == [statement]:
            del rest[0]
        elif not (statement.startswith(LATE) or (is_import(statement) and position in server.without_effect)):
            return None
    return rest if all(map(is_import, rest)) else None
