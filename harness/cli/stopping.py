"""How the process ends, by a signal or by itself.

A signal raises nothing where it lands. Python drops an exception that is raised in a finalizer, a library may catch
or wrap it, and it can cut a cleanup in half. So a thread hears of the signal, and the others raise `Interrupted` at
their own next check.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

from harness.system.child import stop_everything

UNWIND_SECONDS = 0.5  # for a main thread that reaches no check, as when it waits for a server
FAREWELL = b"\nInterrupted. What was measured is kept; run the command again to resume.\n"


class Stopper:
    """Waits for a signal on a thread of its own, and ends the process. It is made once, on the main thread."""

    def __init__(self) -> None:
        self._received = 0
        self._leaving = threading.Lock()
        self._signals = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            self._signals.append(signal.SIGHUP)
        self._notices, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        for number in self._signals:
            signal.signal(number, lambda *_: None)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        number = 0
        while number not in self._signals:
            number = os.read(self._notices, 1)[0]  # Python writes there the number of each signal that it handles
        self._received = number
        stop_everything()
        time.sleep(UNWIND_SECONDS)
        self._exit(0)

    def leave(self, status: int) -> NoReturn:
        """Ends the process with `status`, unless a signal came or its output has no reader."""
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError as error:
                if isinstance(error, BrokenPipeError):
                    status = 128 + signal.SIGPIPE
        self._exit(status)

    def _exit(self, status: int) -> NoReturn:
        with self._leaving:
            if self._received:
                status = 128 + self._received
                with suppress(OSError):
                    os.write(2, FAREWELL)  # another thread may hold sys.stderr
            os._exit(status)  # a thread may still be waiting on a server
