"""Wheels built from a project's folder."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness.environments.uv_tool import Uv, complaint
from harness.model.builds import Interpreter
from harness.model.digests import digest
from harness.model.errors import Unavailable
from harness.system.child import scratch_folder
from harness.system.files import is_clutter, lock
from harness.system.waits import waiting_for

_NOT_SOURCE = ("node_modules", "build", "dist")


def build_wheel(uv: Uv, source: Path, interpreter: Interpreter, target: Path, *flags: str) -> Path:
    """Runs the project's own build, which may write into `source`."""
    with waiting_for(f"{source.name} to be built"):
        done = uv.with_links("build", "--wheel", "--python", interpreter.base, "--out-dir", target, *flags, source)
    wheel = next(target.glob("*.whl"), None) if done.status == 0 else None
    if wheel is None:
        raise Unavailable(f"does not build: {complaint(done)}", "no build")
    return wheel


def project_wheel(uv: Uv, project: Path, interpreter: Interpreter, cache: Path) -> Path:
    """Built from a copy, again whenever a file has changed. Only the newest is kept."""
    files = sorted(_sources(project))
    state = digest([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    home = cache / "projects" / digest(str(project), interpreter.identity)
    with lock(cache / "in-use" / f"project-{home.name}", f"another build of {project.name}"):
        if wheel := next((home / state).glob("*.whl"), None):
            return wheel
        with scratch_folder() as scratch:
            copy = scratch / (project.name or "project")
            for file in files:
                (copy / file.relative_to(project)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy / file.relative_to(project))
            if (project / ".git").exists():  # some projects take their version from it
                (copy / ".git").symlink_to(project / ".git")
            wheel = build_wheel(uv, copy, interpreter, scratch / "out")
            shutil.rmtree(home, ignore_errors=True)
            (home / "partial").mkdir(parents=True)
            shutil.move(wheel, home / "partial")
            return (home / "partial").rename(home / state) / wheel.name


def _sources(project: Path) -> Iterator[Path]:
    for folder, names, files in os.walk(project):
        names[:] = [name for name in names if _is_source(Path(folder, name), project)]
        yield from (file for name in files if name != ".git" and (file := Path(folder, name)).is_file())


def _is_source(folder: Path, project: Path) -> bool:
    is_output = folder.parent == project and (folder.name in _NOT_SOURCE or folder.name.endswith(".egg-info"))
    return not (is_output or is_clutter(folder))
