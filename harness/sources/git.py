"""Calls git. A call reaches no other repository unless it says so, and none ever asks for a password."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from harness.model.errors import Inconclusive
from harness.system.child import Child, scratch_folder
from harness.system.text import Scrubber, clip, one_line

LONGEST_CALL = 3600
# Set under `git bisect run` and in hooks. They would point every call at the user's own repository.
_ELSEWHERE = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
}
_SETTINGS = (
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "fetch.recurseSubmodules=false",
    "gc.auto=0",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    "i18n.logOutputEncoding=UTF-8",
    "maintenance.auto=false",
)
# With these, each hunk's first line names the function or method that it is in.
_LANGUAGES = {"python": "py pyi pyx", "cpp": "c cc cpp cxx cu h hh hpp inc", "rust": "rs"}
_ATTRIBUTES = "".join(f"*.{end} diff={language}\n" for language, ends in _LANGUAGES.items() for end in ends.split())


class GitFailed(Inconclusive):
    """A call of git that ended with an error."""


def environment() -> dict[str, str]:
    """The user's, for anything that runs in a repository of ours."""
    return {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}


def git(
    folder: Path,
    *words: str,
    lines: Iterable[str] = (),
    settings: Iterable[str] = (),
    connect: bool = False,
    listener: Callable[[bytes], None] | None = None,
    watch: Callable[[], None] = lambda: None,
) -> str:
    """What it printed, unless a `listener` takes that. `lines` are its input, and `watch` may raise to stop it."""
    if not (program := shutil.which("git")):
        raise Inconclusive("git is not installed")
    env = environment() | {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
    if not connect:  # or else a partial clone would fetch whatever it lacks, one object at a time
        env["GIT_ALLOW_PROTOCOL"] = "none"
    output = bytearray()
    with scratch_folder() as scratch:
        (scratch / "input").write_text("".join(f"{line}\n" for line in lines))
        (scratch / "attributes").write_text(_ATTRIBUTES)
        chosen = [*_SETTINGS, f"core.attributesFile={scratch / 'attributes'}", *settings]
        command = [program, "--no-replace-objects", "--literal-pathspecs", *(w for s in chosen for w in ("-c", s))]
        with_input = ["/bin/sh", "-c", 'exec "$@" < "$0"', str(scratch / "input"), *command, "-C", str(folder), *words]
        deadline = time.monotonic() + LONGEST_CALL
        with Child(with_input, env, on_stdout=listener or output.extend) as child:
            while child.wait(0.25) is None:
                watch()
                if time.monotonic() > deadline:
                    raise GitFailed(f"git {words[0]} did not finish in {LONGEST_CALL} s")
    if child.status != 0:
        raise GitFailed(_complaint(child.stderr.text, folder) or f"git {words[0]} ended with status {child.status}")
    return output.decode(errors="replace")


def _complaint(stderr: str, folder: Path) -> str:
    errors = [line.partition(": ")[2] for line in stderr.splitlines() if line.startswith(("fatal: ", "error: "))]
    return one_line(clip(Scrubber({str(folder): folder.name})(errors[0] if errors else stderr), 200, 100)).rstrip(".")
