"""`triage`, end to end, with real uv and tiny wheels."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.probing import deny_landlock
from tests.support.project import PYTHON, Project, eventually, pairs
from tests.support.wheels import ABORT, CLEAN, RAISE, make_history, make_wheel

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
def folder(tmp_path):
    project = Project(tmp_path / "project")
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


ENDS = ("--package", "toy", "--good", "1.0", "--bad", "2.0", "--python", PYTHON)


def test_mlir_is_reduced_to_the_operation_that_crashes(folder):
    crashes = f"import sys\nif 'toy.bad' in open(sys.argv[-1]).read():\n {ABORT}"
    make_history(folder.wheels, [CLEAN, crashes], tools=["toy-compile"])
    folder.write("matrix.yaml", MATRIX.replace("modules: toy", "offers: toy-compile"))
    folder.write("ops.mlir", '// RUN: toy-compile %s\n"toy.good"() : () -> ()\n"toy.bad"() : () -> ()\n')
    found = triage(folder, "ops.mlir")
    assert pairs(found)[0] == ("1.0", "2.0")
    assert (folder.folder / found["reduced"]["file"]).read_text().endswith('%s\n"toy.bad"() : () -> ()\n')


def test_a_shell_script_loses_the_commands_that_do_not_matter(folder):
    make_history(folder.wheels, [CLEAN, ABORT], tools=["toy-run"])
    folder.write("matrix.yaml", MATRIX.replace("modules: toy", "offers: toy-run"))
    folder.write("steps.sh", "echo start\ntoy-run\necho done\n")
    found = triage(folder, "steps.sh")
    assert pairs(found)[0] == ("1.0", "2.0") and (folder.folder / found["reduced"]["file"]).read_text() == "toy-run\n"


def test_a_file_of_tests_is_reduced_to_the_one_that_fails(folder):
    make_history(folder.wheels, [CLEAN, ABORT])
    own_pytest = {f"pytest/{file.name}": file.read_text() for file in Path(pytest.__file__).parent.glob("*.py")}
    own_pytest["own.pth"] = str(Path(pytest.__file__).parents[1])  # where the rest of it is
    make_wheel(folder.wheels, "9.0", name="pytest", files=own_pytest)
    folder.write("test_toy.py", "import toy\ndef test_run():\n    toy.run()\ndef test_fine():\n    pass\n")
    found = triage(folder, "test_toy.py", *ENDS, "--env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
    text = (folder.folder / found["reduced"]["file"]).read_text()
    assert pairs(found) == [("1.0", "2.0")] and "test_run" in text and "test_fine" not in text


def test_an_interrupted_triage_goes_on_from_its_smallest_version(folder):
    waits = "import os, time\nif 'early' not in dir() and os.path.exists({!r}): open('mark', 'w'); time.sleep(99)\n"
    hold = folder.write("hold", "")
    make_history(folder.wheels, [CLEAN, waits.format(str(hold)) + ABORT])
    folder.write("slow.py", "import toy\ntoy.early = 1\ntoy.run()\n" + "print(1)\n" * 8)
    words = ["triage", "slow.py", *ENDS, "--stacks=never", "-j1", *folder.sources]
    with folder.start(*words) as process:
        eventually(lambda: list(folder.folder.glob("tmp/*/work/mark")))
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=30)
    reduced = folder.folder / "reports/reduced/slow.py"
    assert process.returncode == 130 and "early" in reduced.read_text() and reduced.read_text().count("print") < 8
    hold.unlink()
    assert "Going on from" in folder.run(*words).stderr and reduced.read_text() == "import toy\ntoy.run()\n"


def test_two_bugs_with_one_file_name_get_a_reduced_file_and_a_report_each(folder):
    make_history(folder.wheels, [CLEAN, ABORT])
    paths = set()
    for name, call in {"a": "import toy\ntoy.run()\n", "b": "from toy import run\nrun()\n"}.items():
        folder.write(f"{name}/crash.py", call)
        found = triage(folder, f"{name}/crash.py", *ENDS)
        paths |= {(found["reduced"]["file"], call), (found["bug_report"], call)}
    assert len(paths) == 4 and all(call in (folder.folder / path).read_text() for path, call in paths)


def test_where_nothing_can_be_confined_the_reduction_is_skipped_with_the_way_to_ask_for_it(folder):
    make_history(folder.wheels, [CLEAN, ABORT])
    shown = folder.run("triage", "long.py", *ENDS, "--stacks=never", *folder.sources, preexec_fn=deny_landlock).stdout
    assert "no Landlock" in shown and "repro-matrix reduce long.py --package toy --bad 2.0 --good 1.0" in shown
    assert "Bug report" in shown and not (folder.folder / "reports/reduced").exists()
    assert "--confine" in folder.run("probe", "long.py", "--confine", status=2, preexec_fn=deny_landlock).stderr
