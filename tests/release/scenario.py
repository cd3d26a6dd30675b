"""A made-up project in which every command has something to say, and the JSON that each one prints there.

A release's `documents/` are what that release printed in this project. To keep another release, copy the newest folder,
add to its matrix.yaml and its repros what the release added, and save `documents()` and the project's results in it.
Its `corpus/` is a project of its own, on which that release's `check` passed with the wheels of `set_up_corpus`.
"""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.histories import History, Submodule, hosting
from tests.support.project import PYTHON
from tests.support.wheels import ABORT, CLEAN, make_wheel, project_files

BODIES = {"1.0": CLEAN, "2.0": ABORT, "3.0": CLEAN}
IMPORTED_SYMBOLS = {"1.0": "PyOld", "2.0": "Py_Initialize", "3.0": "PyOld"}
LONG_SCRIPT = "import toy\n\nprint('ready')\ntoy.run()\n"


def set_up(project, release):
    """Gives the project that release's matrix.yaml and its profile's repros, with their wheels and histories."""
    for name in ("planted.py", "input.mlir"):
        project.write(f"repros/{name}", (release / "repros" / name).read_text())
    project.write("matrix.yaml", (release / "matrix.yaml").read_text().replace("3.11", PYTHON))
    project.write("fails.py", "1/0")
    project.write("long.py", LONG_SCRIPT)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        project.env.pop(name, None)

    commits = _write_histories(project)
    for version, body in BODIES.items():
        files = {"toy/commit.txt": f"built from {commits[version]}", "toy/_core.so": _library(project, version)}
        make_wheel(project.wheels, version, body, tools=["toy-opt"], files=files)
    make_wheel(project.wheels, "1.0", name="friend")

    uv, venv = [find_uv_bin(), "--no-cache", "--quiet"], project.folder / "v"
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    install = ["pip", "install", "--python", venv, *project.sources, "toy==2.0", "friend"]
    subprocess.run([*uv, *install], check=True, env=project.env)


def set_up_corpus(project, release):
    shutil.copytree(release / "corpus", project.folder, dirs_exist_ok=True)
    make_wheel(project.wheels, "1.0", CLEAN, tools=["toy-opt"])
    make_wheel(project.wheels, "2.0", ABORT, tools=["toy-opt"])
    # In place of an index, a wheel that leads to the tests' own pytest.
    files = {f"pytest/{path.name}": path.read_bytes() for path in Path(pytest.__file__).parent.glob("*.py")}
    make_wheel(project.wheels, "9.0", name="pytest", files={**files, "lent.pth": sysconfig.get_path("purelib")})


def documents(project):
    """What each command prints with --json."""
    no_stacks = ["--stacks", "never"]
    words = [*project.sources, *no_stacks]
    project.run("matrix", *words, "--build", "toy==1.0", "--results", "old")
    return {
        "matrix": project.json("matrix", *words),
        "check": project.json("check", *words, status=1),
        "bisect": project.json("bisect", "--good", "1.0", "--bad", "2.0", "--suspects", "--commit", *words),
        "upstream": project.json("upstream", "--repro", "planted", "--suspects", *project.sources),
        "triage": project.json("triage", "long.py", "--good", "1.0", "--bad", "2.0", *words),
        "reduce": project.json("reduce", "long.py", "--package", "toy", "--good", "1.0", "--bad", "2.0", *words),
        "probe": project.json("probe", "fails.py", status=1),
        "affected": project.json("affected", "--python", "./v", *no_stacks),
        "report": project.json("report"),
        "diff": project.json("diff", "old", "results", status=1),
        "merge": project.json("merge", "old", "results", "--results", "merged"),
        "init": project.json("init", ".", "--package", "toy"),
        "cache": project.json("cache"),
    }


def _write_histories(project):
    """The toy pins a fork of `base`, whose third commit is the suspect. Returns each release's commit."""
    host = project.folder.with_name("host")
    project.env |= hosting(host)
    base, fork, toy = (History(host / name) for name in ("base", "fork", "toy"))
    for history in (base, fork):
        history.commit("Start", {"core.c": "int a;\n"}, branch="trunk")
    fork.commit("Carry a patch", {"patch.c": "int b;\n"}, branch="trunk")
    base.commit("Add a file", {"other.c": "int c;\n"}, branch="trunk")
    base.commit("Share the arena", {"core.c": "int a;\nvoid f() { Py_Initialize(); }\n"}, branch="trunk")
    base.commit("Copy the arena", {"core.c": "int a;\n"}, branch="trunk")
    pins = base.write() | fork.write()

    toy.commit("1.0", {**project_files("toy", CLEAN), "base": Submodule(pins["Carry a patch"])}, tag="v1.0")
    toy.commit("2.0", {"body.py": ABORT, "base": Submodule(pins["Share the arena"])}, tag="v2.0")
    toy.commit("3.0", {"body.py": CLEAN, "base": Submodule(pins["Copy the arena"])}, tag="v3.0")
    return toy.write()


def _library(project, version):
    symbol, path = IMPORTED_SYMBOLS[version], project.folder / "tmp/core.so"
    source = f"void {symbol}(void); void f(void) {{ {symbol}(); }}"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", path], input=source, text=True, check=True)
    return path.read_bytes()
