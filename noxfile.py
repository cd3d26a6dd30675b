"""`nox -s NAME -- ARGS` is `repro-matrix NAME ARGS`, run from an environment in .nox/ that is made once."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nox

ROOT = Path(__file__).resolve().parent
# As `repro-matrix --help` has them, and in its order.
COMMANDS = {
    "triage": "From a failing file to its bad versions, a small repro and a bug report.",
    "matrix": "Where does it break: run repros across Pythons and builds.",
    "bisect": "Which release broke or fixed it.",
    "report": "Write the HTML report and the tables from results.",
    "reduce": "Shrink a repro while it shows the same bug.",
    "probe": "Run one file in an existing interpreter, installing nothing.",
    "upstream": "Narrow a bug that several packages share to upstream commits.",
    "init": "Start a corpus for your own project.",
    "check": "Fail if the corpus does not behave as its headers expect.",
    "affected": "Which known bugs an existing environment has.",
    "diff": "What changed between two results folders.",
    "merge": "Join results folders.",
    "cache": "Show or prune the cache.",
}

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "tests"]


def tools(session: nox.Session, extra: str = "") -> Path:
    """The bin folder of an environment with the harness in it, rebuilt when pyproject.toml changes."""
    venv = ROOT / ".nox" / (extra or "harness")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = venv / "installed"
    venv.parent.mkdir(exist_ok=True)
    with (venv.parent / "setup.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (stamp.exists() and stamp.read_text() == wanted and (venv / "bin/python").exists()):
            session.log(f"Installing the harness in {venv}")
            if not install(venv, f"{ROOT}[{extra}]" if extra else str(ROOT), lock.fileno()):
                session.error("Could not install the harness. It needs Python 3.11 or newer, or uv to fetch one.")
            stamp.write_text(wanted)
    return venv / "bin"


def install(venv: Path, project: str, lock: int) -> bool:
    """With uv where it works, and else with pip, which may know of an index that uv does not."""
    python = str(venv / "bin/python")
    base = sys.executable if sys.version_info >= (3, 11) else ">=3.11"
    shutil.rmtree(venv, ignore_errors=True)  # first, since it has a uv of its own that may be on PATH
    uv = shutil.which("uv") or shutil.which("uv", path=os.path.dirname(sys.executable))
    with_pip = [[sys.executable, "-m", "venv", str(venv)], [python, "-m", "pip", "install", "-q", "-e", project]]
    ways = [with_pip]
    if uv:
        create = [uv, "venv", "-q", "--no-project", "-p", base, str(venv)]
        ways.insert(0, [create, [uv, "pip", "install", "-q", "-p", python, "-e", project]])
    for steps in ways:
        shutil.rmtree(venv, ignore_errors=True)
        # The installer shares the lock, so that it is not raced by the next run if nox is killed.
        if all(subprocess.run(step, stdout=sys.stderr, pass_fds=[lock]).returncode == 0 for step in steps):
            return True
    return False


def become(session: nox.Session, folder: Path | str, *command: str | Path) -> None:
    """Replaces nox, which would turn every failing status into 1 and orphan its child on SIGTERM."""
    os.chdir(folder)
    sys.stdout.flush()
    os.execv(command[0], [*map(str, command), *session.posargs])


def add_command(name: str, summary: str) -> None:
    def command(session: nox.Session) -> None:
        extra = "dask" if any(word.startswith("--scheduler") for word in session.posargs) else ""
        become(session, session.invoked_from, tools(session, extra) / "python", "-I", "-m", "harness", name)

    command.__doc__ = summary
    nox.session(name=name)(command)


for command_name, command_summary in COMMANDS.items():
    add_command(command_name, command_summary)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests. Arguments go to pytest."""
    session.run(
        tools(session, "dev") / "pytest", *(session.posargs or ["-n", "4", "--dist", "worksteal"]), external=True
    )


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff, strict mypy and import-linter."""
    folder = tools(session, "dev")
    for tool, *arguments in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]):
        session.run(folder / tool, *arguments, external=True)


@nox.session
def bench(session: nox.Session) -> None:
    """Measure speed and disk beside a plain noxfile. Name rows to run only those."""
    become(session, ROOT, tools(session, "dev") / "python", "-m", "benchmarks")


@nox.session
def docs(session: nox.Session) -> None:
    """Write the tables of the README, docs/corpus.md and docs/onnx.md from results/."""
    become(session, ROOT, tools(session) / "python", "docs/corpus_tables.py")
