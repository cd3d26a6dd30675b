"""Tells the supervisor how far the interpreter got, by removing marker files. Runs on the Python under test.

Then it steps out of the way: the repro sees its usual path, environment and sitecustomize.
"""

import atexit
import os
import sys
import threading


def _mark_progress(markers: str) -> None:
    pid, getpid, unlink = os.getpid(), os.getpid, os.unlink
    shutdown = threading._shutdown  # type: ignore[attr-defined]

    def mark(name: str) -> None:
        if getpid() == pid:
            try:  # noqa: SIM105 - importing contextlib would change what the repro starts with
                unlink(markers + name)
            except OSError:
                pass

    def marked_shutdown() -> None:
        mark("/body")
        shutdown()

    # The interpreter calls this first when the script ends. An atexit handler would come after the wait
    # for threads; this one, registered first, runs last.
    threading._shutdown = marked_shutdown  # type: ignore[attr-defined]
    atexit.register(mark, "/atexit")


def _step_aside() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    others = os.environ.pop("PYTHONPATH").partition(os.pathsep)[2]
    if others:
        os.environ["PYTHONPATH"] = others
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this


if "REPRO_MATRIX_MARKERS" in os.environ:
    _mark_progress(os.environ.pop("REPRO_MATRIX_MARKERS"))
    _step_aside()
