import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.probing import probe, run

DEBIANS_PYTHON = "/usr/bin/python3"


@pytest.mark.skipif(not os.path.exists(DEBIANS_PYTHON), reason="needs the system's Python")
def test_the_systems_python_keeps_its_own_sitecustomize(project):
    code = "import atexit, os, sitecustomize as own; print(own.__file__, flush=True); atexit.register(os.abort)"
    record = probe(project, code, "--python", DEBIANS_PYTHON, "--stacks", "never", status=1)
    assert (record["outcome"], record["phase"]) == ("fatal", "exit")
    if list(Path("/usr/lib").glob("python3*/sitecustomize.py")):
        assert record["stdout"].startswith("/usr/lib/python3")


def test_the_repro_starts_as_it_would_bare(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.folder / "venv"], check=True)
    code = "import sys; print(sorted(sys.modules), len(sys.meta_path), len(sys.path), sys.flags, sys.gettrace())"
    python = project.folder / "venv/bin/python"
    seen = probe(project, code, "--python", python)["stdout"]
    assert (
        seen
        == subprocess.run(
            [python, project.folder / "case.py"], env={"LANG": "C.UTF-8", "HOME": "."}, capture_output=True, text=True
        ).stdout
    )
    record = probe(
        project, "import atexit, os; atexit.register(os.abort)", "--python", python, "--stacks=never", status=1
    )
    assert record["phase"] == "exit"


def test_the_marks_leave_the_repros_own_signals_alone():
    verdict, evidence = run(
        "print(signal.pthread_sigmask(signal.SIG_BLOCK, []), signal.sigpending(), flush=True)\n"
        "for number in (signal.SIGURG, signal.SIGWINCH):\n"
        "    signal.signal(number, lambda *_: print('handled', flush=True))\n"
        "    os.killpg(0, number)\n"
        "os.abort()"
    )
    assert evidence.stdout == "set() set()\nhandled\nhandled\n"
    assert (verdict.outcome, evidence.progress) == ("fatal", "body")


@pytest.mark.parametrize(
    ("code", "progress"),
    [
        ("os.abort()", "body"),
        ("atexit.register(os.abort)", "atexit"),
        ("class Last:\n    __del__ = lambda self, abort=os.abort: abort()\nlast = Last()", "teardown"),
        ("os.wait() if os.fork() else sys.exit()\nos.abort()", "body"),
    ],
)
def test_the_marks_tell_how_far_the_script_itself_got(code, progress):
    assert run(code)[1].progress == progress
