import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from harness.model.bisections import Bisection, Change
from harness.model.commits import Range, Suspect, Symbols
from harness.model.repros import Repro
from harness.report.bug_report import bug_report, standalone_command
from tests.support.records import record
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


def test_the_unfolded_part_is_short_and_text_stays_text():
    source = "# /// script\n# [tool.repro-matrix.workarounds]\n# calm = 'Less'\n# ///\nimport toy\ntoy.run()\n"
    files = {"bug.calm.py": "SPARE = 1\n", "<b>.txt": "row\n" * 100}
    repro = Repro("bug", "bug.py", source, "", workarounds={"calm": "Less"}, files=files)
    stack = "Thread 1\n" + "\n".join(f"#{n} native_{n}" for n in range(60))
    frames = 'Thread 1:\n> File "bug.py", line 6 in <module>'
    failure = record("2.0", "fatal", signature="<img> @all", stack=stack, python_stack=frames, stderr="noise\n" * 500)
    notes = tuple(f"note {n}" for n in range(20))
    change = Change("1.0", "2.0", sentence="It broke.", compare="https://example.org/a_b...c", notes=notes)
    suspects = tuple(Suspect("llvm", "a" * 40, f"Subject {n}", ("why",)) for n in range(9))
    pinned = Range("https://example.org/llvm", "b" * 40, "c" * 40, exact=True)
    change = replace(change, symbols=Symbols(tuple(f"Py{n}" for n in range(30))), upstream=(pinned,), suspects=suspects)
    bisection = Bisection("bug", "toy", "3.11.7", "It broke.", True, (change,))
    command = standalone_command(repro, failure, "uv run --python 3.11", {}, None)
    text = bug_report(bisection, repro, failure, record("1.0", "clean"), command)
    unfolded = re.sub(r"(?s)<details>.*?</details>\n", "", text)
    assert len([line for line in unfolded.splitlines() if line]) < 45
    assert text.startswith("# Fatal: &lt;img&gt; &#64;all (toy 2.0)") and "<summary>&lt;b&gt;.txt" in text
    assert unfolded.index("in <module>: toy.run()") < unfolded.index("native_0")
    assert "<https://example.org/a_b...c>" in unfolded
    assert all(part in unfolded for part in ("Py3 and 26 more", "upstream llvm (exact)", "not tested", "Subject 2"))
    assert "note 19" in text and "native_30" in text and "SPARE" not in text and "repro-matrix" not in text
