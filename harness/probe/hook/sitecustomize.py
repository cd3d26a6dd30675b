"""Tells the supervisor how far the interpreter got. Runs on the Python under test.

The repro must not notice, so this loads no module that a bare start would not, and then steps out of the way: the
repro sees its usual path, environment and sitecustomize.

A mark is a signal to the keeper, which leaves it pending. That is quick and keeps the GIL. Any call on a file would let
other threads run just as the exit begins, and so change how often a race there is lost.
"""

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _mark_progress(script: "list[int]", keeper: int, after_body: int, after_atexit: int) -> None:
    """`script` holds the id of the process that runs it. What that one forks sends no marks."""
    getpid, kill = os.getpid, os.kill
    sent = set()

    def mark(number: int) -> None:
        if number not in sent and getpid() == script[0]:
            sent.add(number)
            try:  # noqa: SIM105 - importing contextlib would change what the repro starts with
                kill(keeper, number)
            except OSError:
                pass

    for stream in (sys.stdout, sys.stderr):
        _after_script(stream, lambda: mark(after_body))
    _before_joining_threads(lambda: mark(after_body))
    _last_at_exit(lambda: mark(after_atexit))


def _after_script(stream: "Any", action: "Callable[[], None]") -> None:
    """When the script ends the interpreter flushes both streams, and then no Python frame is behind the call."""
    flush, main, frame, thread = stream.flush, _thread.get_ident(), sys._getframe, _thread.get_ident

    def watched() -> None:
        if frame().f_back is None and thread() == main:
            action()
            vars(stream).pop("flush", None)
        flush()

    stream.flush = watched


def _before_joining_threads(action: "Callable[[], None]") -> None:
    """For a script that replaced its streams. Importing `threading` here would choose its main thread for it."""

    def wrap(threading: "Any") -> None:
        shutdown = threading._shutdown

        def marked() -> None:
            action()
            shutdown()

        threading._shutdown = marked

    def find_spec(name: str, target: object = None) -> "Any":
        spec = type(finder).find_spec(finder, name, target)
        if name == "threading" and spec:
            vars(finder).pop("find_spec", None)

            def exec_module(module: object) -> None:
                del spec.loader.exec_module
                spec.loader.exec_module(module)
                wrap(module)

            spec.loader.exec_module = exec_module
        return spec

    finder: Any = sys.path_importer_cache.get(os.path.dirname(getattr(os, "__file__", "")))
    if "threading" in sys.modules:
        wrap(sys.modules["threading"])
    elif finder:
        finder.find_spec = find_spec


def _last_at_exit(action: "Callable[[], None]") -> None:
    unlist = "atexit" not in sys.modules and sys.version_info >= (3, 10)  # before that, the module held the handlers
    __import__("atexit").register(action)  # the first to be registered is the last to run
    if unlist:
        del sys.modules["atexit"]


def _step_aside() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    sys.path_importer_cache.pop(here, None)
    others = os.environ.pop("PYTHONPATH").partition(os.pathsep)[2]
    if others:
        os.environ["PYTHONPATH"] = others
    del sys.modules["sitecustomize"]
    __import__("sitecustomize")  # if there is none, `site` takes the error as it would have without us


def _serve_forks(folder: str) -> None:
    """Returns in the process that is to run the script."""
    server: dict[str, Any] = {"__name__": "fork_server"}
    with open(f"{folder}/fork_server.py", "rb") as file:
        exec(compile(file.read(), file.name, "exec"), server)
    server["serve"](folder)


if "REPRO_MATRIX_MARKS" in os.environ:
    _script = [os.getpid()]
    _mark_progress(_script, *map(int, os.environ.pop("REPRO_MATRIX_MARKS").split()))
    try:
        _step_aside()
    finally:
        if "REPRO_MATRIX_FORKS" in os.environ:
            _serve_forks(os.environ.pop("REPRO_MATRIX_FORKS"))
            _script[0] = os.getpid()
