"""The Python frames of a process, which py-spy reads from its memory without attaching or running anything in it."""

from __future__ import annotations

import json
import os
import re
import shutil
import sysconfig
from typing import Any

from harness.probe.cores import mappings_of
from harness.system.child import run

MAX_FRAMES, MAX_THREADS, SECONDS = 40, 12, 20
OWN = "> "  # in place of the indent, on a line of the repro's own files
_INTERPRETER = re.compile(r"/(lib)?python[\d.]*t?(\.so[\d.]*)?$")
_LIBRARY = re.compile(r".*/(?:site-packages|dist-packages|lib/python3[\d.]*t?)/")


def python_frames(pid: int, cwd: str, crashed: int | None = None) -> str | None:
    """Innermost first, as faulthandler prints them. The thread that `crashed` leads, or else the main one.

    None where the interpreter has no frames, as late in its finalization.
    """
    spy = shutil.which("py-spy", path=sysconfig.get_path("scripts")) or shutil.which("py-spy")
    if not spy or not any(_INTERPRETER.search(mapping.name) for mapping in mappings_of(pid)):
        return None
    printed: list[bytes] = []
    command = [spy, "dump", "--nonblocking", "--full-filenames", "--json", "--pid", str(pid)]
    if run(command, {}, SECONDS, on_stdout=printed.append).status != 0:
        return None
    threads = [thread for thread in json.loads(b"".join(printed)) if thread["frames"]]
    threads.sort(key=lambda thread: (not _crashed(thread, crashed), thread["thread_name"] != "MainThread"))
    blocks = [
        "\n".join([_title(number, thread, crashed), *_lines(thread["frames"], cwd)])
        for number, thread in enumerate(threads[:MAX_THREADS], 1)
    ]
    return "\n".join(blocks) or None


def _crashed(thread: dict[str, Any], tid: int | None) -> bool:
    return tid is not None and thread["os_thread_id"] == tid


def _title(number: int, thread: dict[str, Any], crashed: int | None) -> str:
    remarks = [thread["thread_name"], "crashed" if _crashed(thread, crashed) else None]
    return f"Thread {number}: {', '.join(filter(None, remarks))}".rstrip()


def _lines(frames: list[dict[str, Any]], cwd: str) -> list[str]:
    lines = [_line(frame, cwd) for frame in frames]
    if len(lines) <= MAX_FRAMES:
        return lines
    inner, outer = lines[: MAX_FRAMES // 2], lines[MAX_FRAMES // 2 :]
    own = list(dict.fromkeys(line for line in outer if line.startswith(OWN)))[-MAX_FRAMES // 2 :]
    return [*inner, f"  ... {len(outer) - len(own)} frames left out", *own]


def _line(frame: dict[str, Any], cwd: str) -> str:
    name = frame["filename"]
    path = os.path.normpath(os.path.join(cwd, name))
    is_own = path.startswith(cwd + os.sep) and os.path.isfile(path)
    shown = os.path.relpath(path, cwd) if is_own else _LIBRARY.sub("", name)
    return f'{OWN if is_own else "  "}File "{shown}", line {frame["line"]} in {frame["name"]}'
