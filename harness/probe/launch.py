"""Sets the stage for one run: a scratch folder, a clean environment and a command."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from harness.model.errors import Unavailable
from harness.model.records import Progress
from harness.model.repros import Repro
from harness.system.child import scratch_folder

HOOK = Path(__file__).parent / "hook" / "sitecustomize.py"
MARKERS: tuple[Progress, ...] = ("body", "atexit")


@dataclass(frozen=True)
class Trial:
    """What to run, where, and within which limits. `tools_on_path` lets a RUN line use the user's PATH."""

    repro: Repro
    python: str
    budget: float
    memory_limit: int
    workaround: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    tools_on_path: bool = False
    patterns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Stage:
    root: Path
    command: list[str]
    env: dict[str, str]

    @property
    def cwd(self) -> str:
        return str(self.root / "work")

    @property
    def progress(self) -> Progress:
        return next((name for name in MARKERS if (self.root / "hook" / name).exists()), "teardown")


@contextmanager
def staged(trial: Trial, *, track_phase: bool = True) -> Iterator[Stage]:
    with scratch_folder() as root:
        for folder in ("work", "home", "tmp", "hook"):
            (root / folder).mkdir()
        (root / "work" / trial.repro.filename).write_bytes(trial.repro.content)
        for marker in MARKERS:
            (root / "hook" / marker).touch()
        tools = os.path.dirname(trial.python)
        env = {"HOME": str(root / "home"), "TMPDIR": str(root / "tmp"), "LANG": "C.UTF-8", **trial.env}
        env["PATH"] = os.pathsep.join([tools, trial.env.get("PATH", os.defpath)])
        command = trial.repro.words(trial.workaround)
        if trial.repro.command:
            command[0] = _find_tool(command[0], tools, trial)
        else:
            command[0] = trial.python
            if track_phase:
                shutil.copy(HOOK, root / "hook")
                env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root / "hook"), env.get("PYTHONPATH")]))
                env["REPRO_MATRIX_MARKERS"] = str(root / "hook")
        yield Stage(root, command, env)


def _find_tool(name: str, tools: str, trial: Trial) -> str:
    found = shutil.which(name, path=tools)
    if not found and trial.tools_on_path:
        found = shutil.which(name, path=trial.env.get("PATH"))
    if not found:
        raise Unavailable(f"this environment has no {name}", "no tool")
    return os.path.abspath(found)
