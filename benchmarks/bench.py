"""What every benchmark needs: a scratch folder, timed commands, and a row to print."""

from __future__ import annotations

import json
import os
import resource
import shutil
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.environments.interpreters import Interpreters
from harness.system.keepers import stop_server

ROOT = Path(__file__).parents[1]
NOX = [sys.executable, "-m", "nox"]


@dataclass(frozen=True)
class Row:
    """One line of the benchmark's table."""

    work: str
    measured: str
    ratio: str
    target: str
    met: bool


def speedup(work: str, ours: float, theirs: float, rival: str, target: float) -> Row:
    ratio = theirs / ours
    return Row(work, f"{ours:.2f} s; {rival} {theirs:.1f} s", f"{ratio:.1f}x", f"{target:g}x", ratio >= target)


class Bench:
    """A scratch folder with a cache of its own, in which commands are timed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.cache = folder / "cache"
        self.env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        self.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), self.env["PATH"]])
        self.env["UV_CACHE_DIR"] = str(folder / "baseline-cache")

    def python(self, version: str) -> str:
        """The interpreter that the harness would pick, so that its rivals use the same one."""
        return Interpreters.at_hand(self.folder).find(version).base

    def timed(self, *command: str | Path) -> tuple[float, str]:
        os.sync()  # so that no command pays for what an earlier one wrote
        started = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-3000:]}")
        return seconds, done.stdout

    def harness(self, name: str, *words: str) -> tuple[float, Any]:
        """Through nox, as the baseline is."""
        nox = [*NOX, "-f", str(ROOT / "noxfile.py"), "-s", name, "--"]
        seconds, output = self.timed(*nox, *words, "--json", f"--cache-dir={self.cache}")
        return seconds, json.loads(output)

    def wheel(self, name: str, version: int, module: str) -> None:
        with zipfile.ZipFile(self.folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            info = f"{name}-{version}.dist-info"
            wheel.writestr(f"{name}.py", module)
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", "")

    def disk(self, folder: Path, *flags: str) -> int:
        return int(self.timed("du", "-sk", *flags, folder)[1].split()[0]) * 1024

    def remove(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self.folder / name, ignore_errors=True)


def cpu_seconds() -> float:
    """Of this process, and of all that it has waited for."""
    stop_server()
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def require_same(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise SystemExit(f"{what}: the harness found {ours}, and the baseline {theirs}")
