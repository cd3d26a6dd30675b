"""The few frames of a stack that are worth showing to a reader."""

from __future__ import annotations

import re

from harness.judge.frames import NativeFrame, threads_in

MOST_PYTHON, MOST_NATIVE, MOST_THREADS = 4, 7, 2
IDLE_FRAMES = 2  # a pool's idle worker has no more than this
LONGEST_NAME = 120
OWN = "> "  # marks a Python frame of the repro itself


def python_excerpt(stack: str, filename: str, script: str) -> str:
    """Of each of the first threads: the innermost frames, and the first in the repro itself, with its line."""
    threads = [part.splitlines() for part in re.split(r"(?m)^Thread .*\n?", stack) if part]
    shown = []
    for number, frames in enumerate(threads[:MOST_THREADS], 1):
        shown.append(f"Python, thread {number}:" if len(threads) > 1 else "Python:")
        own = [frame for frame in frames if frame.startswith(OWN)]
        for frame in dict.fromkeys([*frames[:MOST_PYTHON], *own[:1]]):
            place = re.sub(r'"[^"]*/site-packages/', '"', frame)
            code = _code_at(frame, filename, script)
            shown.append(f"{place}: {code}" if code else place)
    return "\n".join(shown)


def _code_at(frame: str, filename: str, script: str) -> str:
    found = re.search(rf'["/]{re.escape(filename)}", line (\d{{1,9}})', frame)
    if not (found and frame.startswith(OWN)):
        return ""
    lines, number = script.splitlines(), int(found[1])
    return lines[number - 1].strip() if 1 <= number <= len(lines) else ""


def native_excerpt(stack: str) -> str:
    """Of the first threads that have any, the innermost frames that are not routine, and the outermost."""
    threads: list[list[str]] = []
    for lines in map(_lines_of, threads_in(stack)):
        is_idle = bool(threads) and len(lines) <= IDLE_FRAMES
        if lines and not is_idle:
            threads.append(lines)
    most = MOST_NATIVE if len(threads) == 1 else MOST_NATIVE - 2
    shown = []
    for number, lines in enumerate(threads[:MOST_THREADS], 1):
        shown.append(f"Native, thread {number}:" if len(threads) > 1 else "Native:")
        shown += lines if len(lines) <= most + 1 else [*lines[: most - 1], "  ...", lines[-1]]
    return "\n".join(shown)


def _lines_of(thread: list[NativeFrame]) -> list[str]:
    """A function that recurses is shown once."""
    lines: dict[str, str] = {}
    for frame in thread:
        if not frame.is_routine:
            lines.setdefault(frame.declaration, f"  #{frame.number} {_shortened(frame.function)}")
    return list(lines.values())


def _shortened(function: str) -> str:
    """A template keeps only its first argument's name, which says whose it is."""
    depth, kept = 0, ""
    for part in re.split(r"([<>])", function):
        if depth == 0 or (depth == 1 and part == ">"):
            kept += part
        elif depth == 1 and kept.endswith("<"):
            kept += part.partition(",")[0].strip().replace(" ", "_")
        if part == "<":
            depth += 1
        elif part == ">" and depth > 0:
            depth -= 1
    return kept.partition("(")[0][:LONGEST_NAME]
