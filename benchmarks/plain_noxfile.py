"""The baseline: what one would write without the harness. Copied to a scratch folder and run there."""

import json
import os
import subprocess
from pathlib import Path

import nox

PLAN = json.loads(os.environ["PLAN"])


@nox.session(venv_backend="uv", python=PLAN["pythons"], allow_parallel=True)
@nox.parametrize("version", PLAN["versions"])
def cell(session: nox.Session, version: str) -> None:
    session.install(f"iree-base-compiler=={version}")
    try:
        done = subprocess.run([f"{session.bin}/python", PLAN["repro"]], capture_output=True, timeout=30)
        outcome = "clean" if done.returncode == 0 else "fatal" if b"Fatal Python error" in done.stderr else "error"
    except subprocess.TimeoutExpired:
        outcome = "hang"
    Path("verdicts", f"{version} {session.python}").write_text(outcome)
