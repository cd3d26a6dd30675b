"""The few frames of a stack that tell one bug from another. Pure."""

from __future__ import annotations

import re

MOST_PYTHON, MOST_NATIVE, MOST_THREADS = 4, 7, 2
_NATIVE = re.compile(r"#(\d+) (.*?)(?: \(([^()]*)\))?")
# Frames with no name, and those of waiting, dying, starting and interpreting, which are alike in every bug.
_ROUTINE = re.compile(
    r"\?\?|_Z[A-Z]|_*(GI_)?_*(futex|pthread_|lll_|new_sem|sem_|do_futex|libc_|syscall|internal_syscall|raise|abort|clone"
    r"|assert_fail|restore_rt|run_exit_handlers|exit$|start$|start_thread|wait4|os_waitpid)|PyCOND_|<signal|fatal_error"
    r"|_?PyEval_(Eval|Vector)|_?PyRun_|run_(mod|eval)|pyrun_|pymain_|Py_(RunMain|BytesMain|X?DECREF)"
    r"|_?PyObject_(Vectorcall|Call|MakeTpCall)|\w+_vectorcall|llvm::sys::|SignalHandler"
)


def telling_python(stack: str, filename: str, script: str) -> str:
    """Of each of the first threads: the innermost frames, and the first in the repro itself, with its line."""
    lines, shown = script.splitlines(), []
    threads = [frames for part in re.split(r"(?m)^Thread .*\n?", stack) if (frames := part.splitlines())]
    for number, frames in enumerate(threads[:MOST_THREADS], 1):
        own = next((frame for frame in frames if frame.startswith("> ")), None)
        shown += [f"Python, thread {number}:" if len(threads) > 1 else "Python:"]
        for frame in dict.fromkeys([*frames[:MOST_PYTHON], *filter(None, [own])]):
            at = re.search(rf'["/]{re.escape(filename)}", line (\d{{1,9}})', frame) if frame.startswith("> ") else None
            code = lines[int(at[1]) - 1].strip() if at and 0 < int(at[1]) <= len(lines) else ""
            shown.append(re.sub(r'"[^"]*/site-packages/', '"', frame) + (f": {code}" if code else ""))
    return "\n".join(shown)


def telling_native(stack: str) -> str:
    """Of the first threads that have any, the innermost frames that are named and no routine, and the outermost."""
    threads = [frames for part in re.split(r"(?m)^Thread \d+$", stack) if (frames := _named(part))]
    threads[1:] = [frames for frames in threads[1:] if len(frames) > 2]  # a pool's idle worker has one or two
    shown = []
    for number, frames in enumerate(threads[:MOST_THREADS], 1):
        most = MOST_NATIVE if len(threads) == 1 else MOST_NATIVE - 2
        if len(frames) > most + 1:
            frames = [*frames[: most - 1], "  ...", frames[-1]]
        shown += [f"Native, thread {number}:" if len(threads) > 1 else "Native:", *frames]
    return "\n".join(shown)


def _named(thread: str) -> list[str]:
    frames: dict[str, str] = {}
    for found in filter(None, map(_NATIVE.fullmatch, thread.splitlines())):
        if not _ROUTINE.match(name := found[2]):
            frames.setdefault(name, f"  #{found[1]} {_shortened(name)}")
    return list(frames.values())


def _shortened(name: str) -> str:
    """With no parameters or return type. A template keeps its first argument's name, which says whose it is."""
    depth, kept = 0, ""
    for part in re.split(r"([<>])", name.replace("(anonymous namespace)::", "")):
        if depth == 0 or (depth == 1 and part == ">"):
            kept += part
        elif depth == 1 and kept.endswith("<"):
            kept += part.partition(",")[0].strip().replace(" ", "_")
        depth = max(0, depth + {"<": 1, ">": -1}.get(part, 0))
    return (kept.partition("(")[0].strip().rpartition(" ")[2] or name)[:120]
