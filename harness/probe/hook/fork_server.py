"""Makes a script's imports once, and then forks for each run of it. Runs on the Python under test.

sitecustomize calls `serve` before the interpreter has opened the script. Only a fork returns from that call, so it runs
the script as any process would: in the real `__main__`, with no frame of ours below it, and on into finalization.

probe/fork_server.py gives the orders, one byte each, through a named pipe, and reads lines in answer from another.

    L   run the statements in the file `statements`  ->  `nothing N` if the Nth loaded no module, and then `ready`. Or
        `unfit N` if the Nth left something that a fork would lack. The server then runs the script itself.
    F   fork                                         ->  `forked PID`, and later `ended STATUS CPU`
    S   run the script itself

Like sitecustomize, this loads no module that a bare start would not.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LOOKS_AT_THREADS, SECONDS_BETWEEN_LOOKS = 50, 0.004
IMPORT_MACHINERY = ("importlib", "importlib._bootstrap", "_frozen_importlib")


def serve(folder: str) -> None:
    orders, answers = os.open(f"{folder}/orders", os.O_RDONLY), os.open(f"{folder}/answers", os.O_WRONLY)

    def answer(*words: object) -> None:
        os.write(answers, (" ".join(map(str, words)) + "\n").encode())

    try:
        _obey(folder, orders, answer)
    except OSError:  # the script must not run here, after a fork has run it
        os._exit(1)
    os.close(orders)
    os.close(answers)


def _obey(folder: str, orders: int, answer: "Any") -> None:
    """Returns in the process that is to run the script."""
    while True:
        order = os.read(orders, 1)
        if order == b"L":
            unfit = _load(f"{folder}/statements", answer)
            if unfit is not None:
                answer("unfit", unfit)
                return
            answer("ready")
        elif order == b"F":
            pid = os.fork()
            if pid == 0:
                os.setsid()
                sys.meta_path.insert(0, _LateImports(f"{folder}/late"))
                return
            answer("forked", pid)
            before = _childrens_cpu()
            _, status = os.waitpid(pid, 0)  # `wait4` would import a module
            code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
            answer("ended", code, _childrens_cpu() - before)
        elif order == b"S":
            return
        else:
            os._exit(1)


def _childrens_cpu() -> int:
    """In nanoseconds."""
    times = os.times()
    return int((times.children_user + times.children_system) * 1e9)


def _load(path: str, answer: "Any") -> "int | None":
    """The number of the first statement after which no fork would be like a fresh process."""
    with open(path, encoding="utf-8") as file:
        statements = file.read().split("\n")
    beside_the_script = os.path.dirname(os.path.realpath(sys.argv[0]))
    sys.path.insert(0, beside_the_script)  # as the interpreter will, once this has returned
    try:
        for number, statement in enumerate(statements):
            known = set(sys.modules)
            try:
                exec(statement, {"__name__": "__main__", "os": os, "load_late": _load_late})
            except BaseException:  # the script will meet it again, and report it
                return number
            if _has_own_module(known) or _has_children() or _has_threads():
                return number
            if known == set(sys.modules):
                answer("nothing", number)
    finally:
        if beside_the_script in sys.path:
            sys.path.remove(beside_the_script)
    return None


def _load_late(importer: str, name: str) -> None:
    if importer in sys.modules:
        try:  # noqa: SIM105 - importing contextlib would change what the script starts with
            __import__(name)
        except ImportError:  # the importer did without it too
            pass


def _has_own_module(known: "set[str]") -> bool:
    """One of the repro's files, which the next run may have changed."""
    here = os.getcwd() + "/"
    for name in set(sys.modules) - known:
        try:
            path = object.__getattribute__(sys.modules[name], "__dict__").get("__file__")  # which wakes no lazy module
        except (AttributeError, KeyError):
            continue
        if isinstance(path, str) and os.path.abspath(path).startswith(here) and os.path.exists(path):
            return True
    return False


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _has_threads() -> bool:
    """A fork has only the thread that made it. But OpenBLAS, for one, ends its own first and starts them again."""

    def is_alone() -> bool:
        return len(os.listdir("/proc/self/task")) == 1

    if is_alone():
        return False
    pid = os.fork()
    if pid == 0:
        os._exit(0)
    os.waitpid(pid, 0)
    for _ in range(LOOKS_AT_THREADS):  # one that has been joined is listed until its tracer has seen it go
        if is_alone():
            return False
        sys.modules["time"].sleep(SECONDS_BETWEEN_LOOKS)  # which zipimport has loaded
    return True


class _LateImports:
    """Notes what a library's functions import only when they are called. It finds no module itself."""

    def __init__(self, path: str) -> None:
        self._path = path

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        frame: Any = sys._getframe(1)
        while frame and frame.f_globals.get("__name__") in IMPORT_MACHINERY:
            frame = frame.f_back
        importer = frame.f_globals.get("__name__") if frame else None
        while frame and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        is_for_the_script = frame and frame.f_globals.get("__name__") == "__main__"  # and not for another import
        if is_for_the_script and importer != "__main__":
            notes = os.open(self._path, os.O_WRONLY | os.O_APPEND)
            os.write(notes, f"{importer} {name}\n".encode(errors="replace"))
            os.close(notes)
