import re
from dataclasses import replace

from harness.model.bisections import Bisection, Change, Step
from harness.model.commits import Range, Suspect, Symbols
from harness.model.repros import Repro
from harness.report.bug_report import bug_report
from harness.report.replay import standalone_command
from tests.report.test_replay import QUOTES, paste
from tests.support.records import record
from tests.support.wheels import CLEAN, RAISE, make_history


def test_the_bug_reports_command_shows_the_failure_in_an_empty_folder(project, tmp_path):
    make_history(project.wheels, [CLEAN, RAISE])
    project.write("it's a bug.py", f"import toy  # {QUOTES}\ntoy.run()\n")
    answer = project.bisect("--good", "1.0", "--bad", "2.0", "--repro", "it's a bug.py")
    (command,) = re.findall(r"^`{3,}sh\n(.*)\n`", (project.folder / answer["bug_report"]).read_text(), re.MULTILINE)
    empty = tmp_path / "empty"
    pasted = paste(command, empty, project.env | {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path / "uv")})
    assert (pasted.returncode, pasted.stdout) == (1, "exit status 1\n")
    assert "ValueError: planted" in pasted.stderr
    assert (empty / "it's a bug.py").read_bytes() == (project.folder / "it's a bug.py").read_bytes()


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


def test_a_slowdown_is_told_by_its_figures():
    trail = (Step("1.0", "clean", 3, "good", figure=1.0), Step("2.0", "slow", 3, "bad", figure=4.0))
    bisection = Bisection("bug", "toy", "3.11.7", "", True, trail=trail, unit="s", limit=2.0)
    repro, slow = Repro("bug", "bug.py", "pass\n", ""), record("2.0", "clean")
    text = bug_report(bisection, repro, slow, record("1.0", "clean"), standalone_command(repro, slow, "", {}, None))
    assert text.startswith("# bug takes too much time (toy 2.0)")
    assert "at most 2 s (1 s on toy 1.0)" in text and "**Actual:** 4 s, on Python 3.11.7" in text
