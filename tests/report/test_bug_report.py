import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.wheels import CLEAN, RAISE, make_history


@pytest.mark.parametrize("comment", ['it\'s "$HOME" `x` ```\\n 100%!', "tab\tand\x1b escape"])
def test_the_bug_reports_command_shows_the_failure_in_an_empty_folder(project, tmp_path, comment):
    make_history(project.wheels, [CLEAN, RAISE])
    project.write("it's a bug.py", f"import toy  # {comment}\ntoy.run()\n")
    answer = project.bisect("--good", "1.0", "--bad", "2.0", "--repro", "it's a bug.py")
    (command,) = re.findall(r"^`{3,}sh\n(.*)\n`", (project.folder / answer["bug_report"]).read_text(), re.MULTILINE)
    empty = tmp_path / "empty"
    empty.mkdir()
    env = project.env | {"PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}", "UV_OFFLINE": "1"}
    env["UV_CACHE_DIR"] = str(tmp_path / "uv")
    pasted = subprocess.run(command, shell=True, cwd=empty, env=env, capture_output=True, text=True)
    assert (pasted.returncode, pasted.stdout) == (1, "exit status 1\n")
    assert "ValueError: planted" in pasted.stderr
    assert (empty / "it's a bug.py").read_bytes() == (project.folder / "it's a bug.py").read_bytes()


@pytest.mark.parametrize("size", [10, 100_000])
def test_its_command_brings_every_file_and_step(project, tmp_path, size):
    make_history(project.wheels, [CLEAN, "print('planted'); exit(3)"], tools=["toy-opt"])
    project.write("data/in.bin", b"\0" * size)
    project.write("steps.mlir", "// RUN: cat %S/data/in.bin | wc -c\n// RUN: toy-opt | cat\n")
    report = project.folder / project.bisect("--good", "1.0", "--bad", "2.0", "--repro", "steps.mlir")["bug_report"]
    (command,) = re.findall(r"^`{3,}sh\n(.*)\n`", report.read_text(), re.MULTILINE)
    (empty := tmp_path / "empty").mkdir()
    for archive in report.parent.glob("*.tar.gz"):
        shutil.copy(archive, empty)
    env = project.env | {"PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}", "UV_OFFLINE": "1"}
    env["UV_CACHE_DIR"] = str(tmp_path / "uv")
    pasted = subprocess.run(command, shell=True, cwd=empty, env=env, capture_output=True, text=True)
    assert (pasted.returncode, pasted.stdout) == (3, f"{size}\nplanted\nexit status 3\n")
