"""The product as a user gets it, on wheels from the package index."""

import os
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support.project import ROOT, outcomes, pairs

pytestmark = pytest.mark.index


def test_an_installed_wheel_finds_the_real_exit_bug(real_project, tmp_path):
    """On the Pythons at hand: 3.11 hangs, and 3.13 dies of a fatal error."""
    uv, venv = [find_uv_bin(), "--quiet"], tmp_path / "venv"
    subprocess.run([*uv, "build", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run([*uv, "pip", "install", "--python", venv, *tmp_path.glob("*.whl")], check=True)
    installed = {"command": [venv / "bin/repro-matrix"]}

    words = ["--profile", "quick", "--build", "iree-base-compiler>=3.6,<=3.7.0"]
    cells = real_project.json("matrix", *words, **installed)["cells"]
    assert outcomes(cells) == ["hang", "fatal", "clean", "clean"]
    hang, fatal = cells[:2]
    assert (hang["phase"], hang["proof"], fatal["phase"], fatal["exit_status"]) == ("exit", "deadlock", "exit", 1)
    assert "_PyImport_Init" in fatal["signature"]
    if hang["stack"] or os.environ.get("CI"):
        assert "mlirContextDestroy" in hang["stack"] and "PyGILState_Ensure" in hang["stack"]

    answer = real_project.json("bisect", "--good", "3.7.0", "--bad", "3.6.0", **installed)
    assert pairs(answer) == [("3.7.0", "3.6.0")]
    assert answer["changes"][0]["bad_commit"] == hang["commit"]
    assert len(hang["commit"]) == 40

    (trap,) = real_project.json(
        "check", "--repro=resource_reshape", "--build=iree==3.6.0", "--python=3.11", **installed
    )["cells"]
    assert (trap["outcome"], trap["last_pass"]) == ("fatal", "iree-stablehlo-canonicalize")
    assert "dense_resource<scales>" in trap["ir"]


def test_the_release_of_python_that_broke_a_pinned_package_is_found_on_conda_forge(real_project):
    real_project.write("bug.py", "import typing\ntyping.ForwardRef('int')._evaluate({}, {}, frozenset())\n")
    answer = real_project.json("bisect", "--repro=bug.py", "--package=python", "--good=3.12.3", "--bad=3.12.5")
    assert pairs(answer) == [("3.12.3", "3.12.4")]
    assert answer["changes"][0]["compare"].endswith("/cpython/compare/v3.12.3...v3.12.4")
