"""Sets the stage for one run: a scratch folder, a clean environment and a command."""

from __future__ import annotations

import json
import os
import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Protocol

from harness.model.confinement import Confinement
from harness.model.errors import Unavailable
from harness.model.repros import Repro
from harness.model.suites import Selection
from harness.probe import file_check
from harness.probe.supervised import Supervised
from harness.system.child import scratch_folder

HOOKS = Path(__file__).parent / "hook"
PYTEST_PLUGIN, SUITE_PLUGIN = "repro_matrix_pytest", "repro_matrix_suite"
WATCH_VARIABLE = "REPRO_MATRIX_CALLS"  # holds the orders for hook/calls


@dataclass(frozen=True)
class RunSpec:
    """What to run, where, and within which limits. `tools_on_path` lets a RUN line use the user's PATH.

    `prelude` is read by bash before a shell's commands. A run is stopped, as slow, after `stop_after` seconds.
    The environment's tools are beside its Python and in `tool_folders`, and may be `stand_ins` for the repro's.
    With a `confinement` it changes nothing outside its scratch folder.
    `environment_folders` hold none of the user's files. `site_packages` is known if the harness installed it.
    A run of a suite has the `selection` of its tests. With `forks`, a confined script's process may be one of those.
    """

    repro: Repro
    python: str
    budget: float
    memory_limit: int
    workaround: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    tools_on_path: bool = False
    patterns: tuple[str, ...] = ()
    prelude: str = ""
    stop_after: float | None = None
    tool_folders: tuple[str, ...] = ()
    stand_ins: dict[str, str] = field(default_factory=dict)
    confinement: Confinement | None = None
    environment_folders: tuple[str, ...] = ()
    site_packages: Path | None = None
    selection: Selection | None = None
    forks: Starter | None = None


@dataclass(frozen=True)
class Stage:
    """A run's scratch folder, with the command and the variables that start it there."""

    root: Path
    command: list[str]
    env: dict[str, str]

    @property
    def cwd(self) -> str:
        return str(self.root / "work")

    @property
    def steps(self) -> tuple[int, ...]:
        notes = self.root / "hook" / "steps"
        return tuple(dict.fromkeys(map(int, notes.read_bytes()[:100_000].split(b"\n")[:-1]))) if notes.exists() else ()

    @property
    def tests(self) -> tuple[str, ...]:
        """The distinct notes of hook/repro_matrix_pytest.py."""
        notes = self.root / "pytest" / "tests"
        return tuple(sorted(set(notes.read_text(errors="replace").split()))) if notes.exists() else ()

    @property
    def journal(self) -> Path:
        """That of hook/repro_matrix_suite.py."""
        return self.root / "pytest" / "journal"


class Starter(Protocol):
    """A way to start a run other than as a fresh process."""

    def start(
        self, spec: RunSpec, on_stdout: Callable[[bytes], None], on_stderr: Callable[[bytes], None]
    ) -> AbstractContextManager[tuple[Stage, Supervised]] | None:
        """None if it does not suit the run."""


@contextmanager
def staged(spec: RunSpec, *, track_phase: bool = True) -> Iterator[Stage]:
    with scratch_folder() as root:
        hook = root / "hook"
        for folder in ("work", "home", "tmp", "hook"):
            (root / folder).mkdir()
        write_files(spec.repro, root / "work")
        tools = os.pathsep.join([os.path.dirname(spec.python), *spec.tool_folders])
        env = {"HOME": str(root / "home"), "TMPDIR": str(root / "tmp"), "LANG": "C.UTF-8", **spec.env}
        env["PATH"] = os.pathsep.join([tools, *_provided(spec, tools, root / "bin"), spec.env.get("PATH", os.defpath)])
        if WATCH_VARIABLE in env and not spec.repro.rules.shell:  # a script's control is left as it is
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HOOKS / "calls"), env.get("PYTHONPATH")]))
        command = spec.repro.words(spec.workaround)
        if "pytest" in (spec.repro.tools if spec.repro.rules.shell else spec.repro.rules.packages):
            _add_pytest_plugins(root / "pytest", env, spec.selection)
        if spec.repro.rules.shell:
            for tool in set(spec.repro.needs).intersection(spec.repro.tools):
                _find_tool(tool, tools, spec)
            command[0] = shutil.which("bash") or _find_tool("bash", tools, spec)
            env["BASH_ENV"] = str(hook / "watch.bash")
            (hook / "watch.bash").write_text((HOOKS / "watch.bash").read_text() + spec.prelude)
        elif command[0] != "python":
            command[0] = _find_tool(command[0], tools, spec)
        else:
            command[0] = spec.python
            if track_phase:
                shutil.copy(HOOKS / "sitecustomize.py", hook)
                env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(hook), env.get("PYTHONPATH")]))
                env["REPRO_MATRIX_MARKS"] = ""  # the keeper fills it in
        yield Stage(root, command, env)


def write_files(repro: Repro, folder: Path) -> None:
    for name, content in repro.contents.items():
        _write(folder / name, content)


def _add_pytest_plugins(folder: Path, env: dict[str, str], selection: Selection | None) -> None:
    """Through variables, so that the command is still one that a user can run."""
    _write(folder / f"{PYTEST_PLUGIN}.py", (HOOKS / f"{PYTEST_PLUGIN}.py").read_bytes())
    if selection:
        _write(folder / f"{SUITE_PLUGIN}.py", (HOOKS / f"{SUITE_PLUGIN}.py").read_bytes())
        _write(folder / "selection.json", json.dumps(asdict(selection)).encode())
        _write(folder / "journal", b"")
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(folder)]))
    ours = [SUITE_PLUGIN, PYTEST_PLUGIN] if selection else [PYTEST_PLUGIN]
    env["PYTEST_PLUGINS"] = ",".join(filter(None, [*ours, env.get("PYTEST_PLUGINS")]))


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    if content.startswith((b"#!", b"\x7fELF")):
        path.chmod(0o755)


def _provided(spec: RunSpec, tools: str, folder: Path) -> list[str]:
    """A folder of the programs that a repro takes for granted, if the environment may lack any."""
    programs = {name: [_find_tool(name, tools, spec)] for name in spec.stand_ins if name in spec.repro.tools}
    if "FileCheck" in spec.repro.tools:
        programs["FileCheck"] = file_check.command(tools.split(os.pathsep))
    if spec.repro.rules.shell and not os.path.exists(Path(spec.python).with_name("python")):
        programs["python"] = [spec.python]
    for name, words in programs.items():
        _write(folder / name, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n'.encode())
    return [str(folder)] if programs else []


def _find_tool(name: str, tools: str, spec: RunSpec) -> str:
    found = shutil.which(name, path=tools) or shutil.which(spec.stand_ins.get(name, name), path=tools)
    if not found and name not in spec.repro.needs:  # one that any machine has
        found = shutil.which(name, path=os.defpath)
    if not found and spec.tools_on_path:
        found = shutil.which(name, path=spec.env.get("PATH"))
    if not found:
        stand_in = f" and no {spec.stand_ins[name]}" if name in spec.stand_ins else ""
        raise Unavailable(f"this environment has no {name}{stand_in}", "no tool")
    return os.path.abspath(found)
