"""Real forks of this interpreter, confined, beside fresh runs of the same scripts."""

import sys
from dataclasses import replace

import pytest

from harness.candidates.forks import Forks
from harness.model.confinement import Confinement
from harness.model.repros import Repro
from harness.probe.launch import RunSpec
from harness.probe.supervisor import supervise

TOY = "import os\nPID, MODE = os.getpid(), os.environ.get('MODE')\nprint('imported', flush=True)\n"
TOY += "def late():\n    import toy_late\n    return toy_late.PID\n"
IS_FORK = "import os; print(toy.PID != os.getpid())\n"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "toy.py").write_text(TOY)
    (tmp_path / "toy_late.py").write_text("import os\nPID = os.getpid()\n")
    (tmp_path / "patch.py").write_text("import toy\ntoy.MODE = 'patched'\n")
    (tmp_path / "busy.py").write_text("import _thread, time\n_thread.start_new_thread(time.sleep, (99,))\n")
    (tmp_path / "untidy.py").write_text("import tempfile\nfolder = tempfile.TemporaryDirectory()\n")
    forks = Forks(most=4, memory=10**10)

    def run(text, *, forked=True, budget=5, **files):
        repro = Repro("bug", "bug.py", text, "", files={f"{name}.py": code for name, code in files.items()})
        env, terms = {"PYTHONPATH": str(tmp_path)}, Confinement(sees_reads=True)
        spec = RunSpec(repro, sys.executable, budget, 10**10, env=env, confinement=terms)
        return supervise(replace(spec, forks=forks if forked else None), want_stack=False)

    yield run
    forks.close()


def test_each_fork_ends_as_a_fresh_process_does_whatever_the_one_before_it_did(run, tmp_path):
    def essence(evidence):
        accesses = replace(evidence.accesses, uncompiled=None)  # which a server tells only once
        return evidence.status, evidence.progress, evidence.stdout, evidence.stderr, vars(accesses)

    fixed = str(tmp_path / "fixed")
    bodies = [
        f"print(os.path.exists({fixed!r}), os.listdir()); open({fixed!r}, 'w'); open('out', 'w')",
        "class Fatal:\n    def __del__(self, abort=os.abort): abort()\nkept = Fatal()",
        f"print(os.path.exists({fixed!r}), os.listdir()); open({fixed!r}, 'w'); os.abort()",
        "import json; raise ValueError(__name__)",
    ]
    for body in bodies:
        text = f"import os, toy\n{body}\n"
        assert essence(run(text)) == essence(run(text, forked=False))
    assert run(f"import toy\n{IS_FORK}").stdout == "imported\nTrue\n" and not (tmp_path / "fixed").exists()


def test_one_server_outlasts_a_run_that_is_stopped_but_not_one_that_leaves_a_process(run):
    server = run("import toy\nprint(toy.PID)\n").stdout
    assert run("import toy\nwhile True: pass\n", budget=0.05).stopped == "budget"
    assert run("import toy, os, time\nif not os.fork(): time.sleep(99)\nprint(toy.PID)\n").stdout == server
    assert run("import toy\nprint(toy.PID)\n").stdout != server


def test_an_import_or_a_variable_that_a_script_has_lost_is_lost_to_its_fork(run):
    beginnings = {"import toy, patch": "patched", "os.environ['MODE'] = 'set'\nimport toy": "set", "import toy": "None"}
    for beginning, mode in beginnings.items():
        assert run(f"import os\n{beginning}\nprint(toy.MODE)\n{IS_FORK}").stdout.split() == ["imported", mode, "True"]


def test_an_import_that_starts_a_thread_or_is_of_the_repros_own_file_is_made_by_each_run(run):
    threads = "import toy, busy, _thread, os, time\nprint(len(os.listdir('/proc/self/task')))\n"
    assert [run(threads + IS_FORK).stdout.split()[1:] for _ in range(2)] == [["2", "False"], ["2", "True"]]
    assert [run("import toy, own\n", own=f"print({n})").stdout.split()[1] for n in range(3)] == ["0", "1", "2"]


def test_what_a_library_imports_late_is_imported_ahead_from_the_second_run_on(run):
    text = "import toy\nprint(toy.late() == toy.PID)\n"
    assert [run(text).stdout.split()[1] for _ in range(2)] == ["False", "True"]


def test_a_folder_that_an_import_makes_and_removes_at_exit_is_there_for_each_run_of_one_server(run):
    first, second = (run("import toy, untidy, os\nprint(toy.PID, os.listdir(untidy.folder.name))\n") for _ in range(2))
    assert (first.status, first.stdout) == (second.status, second.stdout) and first.status == 0


def test_a_server_stays_for_a_script_that_has_lost_a_file_or_an_import_without_effect_or_has_gained_one(run):
    first = run("import toy\nfrom toy import late\nprint(toy.PID, toy.MODE)\n", spare="").stdout
    assert run("import toy, os\nprint(toy.PID, toy.MODE, *set(os.listdir()) - {'bug.py'})\n").stdout == first
    assert run("import toy, patch\nprint(toy.PID, toy.MODE)\n").stdout == first.replace("None", "patched")
