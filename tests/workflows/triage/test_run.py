"""`triage`, end to end, with real uv and tiny wheels."""

import os
import re
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support.project import PYTHON, pairs
from tests.support.wheels import CLEAN, RAISE, make_history, make_wheel

MATRIX = f"""
pythons: {PYTHON}
families:
  toy: {{packages: toy, modules: toy}}
"""
DIES = "import os, sys; sys.stderr.write('Assertion `widget table is corrupt` failed.\\n'); os.abort()"
KNOWN = """# /// script
# [tool.repro-matrix]
# bug = "The widget table is corrupt"
# needs = "toy"
# workarounds.skip = "Do less"
# [[tool.repro-matrix.expect]]
# builds = "toy>=2,<=3"
# outcome = "fatal"
# ///
import toy
toy.run()
"""
LONG = "import json\nimport toy\n\nrows = [1, 2, 3]\nprint(json.dumps(rows))\ntoy.run()\nprint(sum(rows))\n"


@pytest.fixture
def folder(project):
    project.write("matrix.yaml", MATRIX)
    project.write("repros/.keep", "")
    project.write("long.py", LONG)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        project.env.pop(name, None)
    return project


def triage(project, *words, **options):
    return project.json("triage", *words, "--stacks", "never", *project.sources, **options)


def test_a_file_alone_gives_the_window_a_small_script_the_known_bug_and_a_report_that_runs(folder, tmp_path):
    make_history(folder.wheels, [CLEAN, DIES, DIES, CLEAN])
    folder.write("repros/long.py", KNOWN)  # a namesake, whose records must survive
    folder.write("repros/long.skip.py", "import toy\n")
    folder.run(*folder.matrix_words("--repro", "long", "--workarounds"))
    found = triage(folder, "long.py")
    assert (pairs(found), found["pin"]) == ([("1.0", "2.0"), ("4.0", "3.0")], ["toy==4.0"])
    assert found["known"] == ["The widget table is corrupt"]
    assert (folder.folder / found["reduced"]["file"]).read_text().split() == ["import", "toy", "toy.run()"]
    assert (folder.folder / "long.py").read_text() == LONG

    report = (folder.folder / found["bug_report"]).read_text()
    script, command = re.search(r"(?s)```python\n(.*?)```\n\n```shell\n(.*?)\n```", report).groups()
    (empty := tmp_path / "empty").mkdir()
    (empty / "my_long.py").write_text(script)
    env = folder.env | {"PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}", "UV_OFFLINE": "1"}
    pasted = subprocess.run(
        command, shell=True, cwd=empty, env=env | {"UV_CACHE_DIR": str(tmp_path / "uv")}, capture_output=True, text=True
    )
    assert pasted.returncode and "widget table is corrupt" in pasted.stderr

    again = folder.run("triage", "long.py", "--stacks", "never", *folder.sources)
    assert "as an earlier run left it" in again.stderr and "Workaround, measured on long: Do less" in again.stdout


@pytest.mark.parametrize(("body", "told"), [(CLEAN, "fails nowhere"), (RAISE, "fails everywhere")])
def test_a_file_with_no_window_is_told_so_with_what_was_tried(folder, body, told):
    make_history(folder.wheels, [body, body])
    shown = folder.run("triage", "long.py", "--time-limit", "3", "--stacks", "never", *folder.sources, status=1)
    assert told in shown.stdout and "2 builds of toy (1.0, 2.0)" in shown.stdout
    assert not list(folder.folder.glob("reports/bug-*")) and not (folder.folder / "reports/reduced").exists()


def test_the_users_environment_names_the_package_and_the_dependency_that_broke_it(folder):
    folder.write("app.py", "import site_kit\nsite_kit.run()\n")
    assert "stranger's package" in folder.run("triage", "app.py", *folder.sources, status=2).stderr
    make_wheel(folder.wheels, "1.0", "import toy; toy.run()", name="site-kit", requires=["toy"])
    make_history(folder.wheels, [CLEAN, RAISE, CLEAN])
    uv, venv = [find_uv_bin(), "--no-cache", "--quiet"], folder.folder / ".venv"
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run([*uv, "pip", "install", "--python", venv, *folder.sources, "site-kit", "toy==2.0"], check=True)
    found = triage(folder, "app.py")
    assert [(change["bad_package"], change["good"], change["bad"]) for change in found["changes"]] == [
        ("toy", "3.0", "2.0")
    ]
    assert (found["known"], found["pin"][0], found["reduced"]["lines"]) == ([], "toy==3.0", 2)


def test_a_crash_on_every_python_is_reduced_and_reported_with_no_bisection(folder):
    folder.write("plain.py", "import os\nprint(1)\nos.abort()\n")
    found = triage(folder, "plain.py", status=1)
    assert "fails everywhere" in found["answer"] and (found["changes"], found["reduced"]["lines"]) == ([], 2)
    assert "no good build" in (folder.folder / found["bug_report"]).read_text()


def test_a_failure_of_old_builds_alone_is_found_and_said_to_be_old(folder):
    make_history(folder.wheels, [RAISE, *[CLEAN] * 14])
    found = triage(folder, "bug.py")
    assert pairs(found) == [(None, "1.0"), ("2.0", "1.0")]
    assert [note.split()[:3] for note in found["notes"]] == [["No", "older", "build"], ["Only", "old", "builds"]]
