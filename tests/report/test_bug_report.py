import re
from dataclasses import replace

from harness.model.bisections import Bisection, Change, Step
from harness.model.claims import Claim
from harness.model.commits import Range, Suspect, Symbols
from harness.model.judging import Judging
from harness.model.repros import Repro, Rules
from harness.model.workarounds import FlagChange
from harness.report.bug_report.document import Extras, bug_report, unconfirmed_comment
from harness.report.replay import packed, standalone_command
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
    suspects = tuple(Suspect("llvm", "a" * 40, f"Subject {n}", ("adds a use of Py3",)) for n in range(9))
    pinned = Range("https://example.org/llvm", "b" * 40, "c" * 40, exact=True)
    change = replace(change, symbols=Symbols(tuple(f"Py{n}" for n in range(30))), upstream=(pinned,), suspects=suspects)
    bisection = Bisection("bug", "toy", "3.11.7", "It broke.", True, (change,))
    command = standalone_command(repro, failure, "uv run --python 3.11", {}, None)
    text = bug_report(bisection, repro, failure, record("1.0", "clean"), command)
    unfolded = re.sub(r"(?s)<details>.*?</details>\n", "", text)
    assert len([line for line in unfolded.splitlines() if line]) < 45
    assert text.startswith("# toy.run aborts: &lt;img&gt; &#64;all (toy 2.0)") and "<summary>&lt;b&gt;.txt" in text
    assert unfolded.index("in <module>: toy.run()") < unfolded.index("native_0")
    assert "<https://example.org/a_b...c>" in unfolded
    assert all(
        part in unfolded for part in ("newly imported: Py3\n", "upstream llvm (exact)", "not tested", "Subject 2")
    )
    assert "note 19" in text and "native_30" in text and "SPARE" not in text and "repro-matrix" not in text


def test_a_slowdown_is_told_by_its_figures():
    trail = (Step("1.0", "clean", 3, "good", figure=1.0), Step("2.0", "slow", 3, "bad", figure=4.0))
    bisection = Bisection("bug", "toy", "3.11.7", "", True, trail=trail, unit="s", limit=2.0)
    repro, slow = Repro("bug", "bug.py", "pass\n", ""), record("2.0", "clean")
    text = bug_report(bisection, repro, slow, record("1.0", "clean"), standalone_command(repro, slow, "", {}, None))
    assert text.startswith("# toy takes too much time (toy 2.0)")
    assert "at most 2 s (1 s on toy 1.0)" in text and "**Actual:** 4 s, on Python 3.11.7" in text


WINDOW = Bisection("bug", "toy", "3.11.7", "It broke.", True, (Change("1.0", "2.0", sentence="It broke in 2.0."),))


def report(repro, failure, passing=None, extras=None, bisection=WINDOW, launcher="uv run --python 3.11"):
    archive = "bug.tar.gz" if packed(repro) else None
    command = standalone_command(repro, failure, launcher, {}, archive, direct={"numpy"})
    return bug_report(bisection, repro, failure, passing, command, extras)


def with_input(ir):
    command = "toy-compile in.mlir\n"
    script = Repro("bug", "bug.sh", command, "", form="shell", command=("bash", "%s"), rules=Rules(shell=True))
    return replace(script, files={"in.mlir": ir})


def test_a_wrong_result_shows_both_values_and_its_input_as_mlir():
    repro = with_input("%0 = toy.sub %a, %b : f32\n")
    text = report(repro, record("2.0", "clean", stdout="f32=3\n"), record("1.0", "clean", stdout="f32=-3\n"))
    assert "in.mlir:\n\n```mlir\n%0 = toy.sub" in text and text.index("in.mlir:") < text.index("bug.sh:")
    assert "**Expected,** as on toy 1.0:\n\n```text\nf32=-3\n```" in text
    assert "**Actual,** on toy 2.0, Python 3.11.7, linux-x86_64:\n\n```text\nf32=3\n```" in text


def test_an_output_that_ends_early_is_shown_where_it_ends():
    rows = [f"row {number}\n" for number in range(30)]
    wrong, right = record("2.0", "clean", stdout="".join(rows[:20])), record("1.0", "clean", stdout="".join(rows))
    text = report(with_input(""), wrong, right)
    assert "as on toy 1.0:\n\n```text\nrow 19\nrow 20\n" in text and "x86_64:\n\n```text\nrow 19\n```" in text


def test_advice_for_whoever_ran_the_harness_is_left_out():
    notes = ("2 pre-releases between these two could narrow the answer: add --pre.", "Untested: 1.5 (no wheel).")
    bisection = replace(WINDOW, changes=(replace(WINDOW.changes[0], notes=notes),))
    extras = Extras(remarks=["There was no good build. Read it, or give --good.", "It takes --canonicalize."])
    text = report(with_input(""), record("2.0", "error"), extras=extras, bisection=bisection)
    assert "--pre" not in text and "--good" not in text
    assert "Untested: 1.5" in text and "There was no good build. It takes --canonicalize." in text


def test_a_date_stands_for_many_transitive_pins():
    installed = {"toy": "2.0", "numpy": "1.26.4"} | {f"indirect-{n}": "1" for n in range(30)}
    failure = record("2.0", "error", installed=installed, resolved_as_of="2024-02-05T00:00:00Z")
    launcher = "uv run " + " ".join(f"--with={name}=={version}" for name, version in installed.items())
    for repro in (Repro("bug", "bug.py", "import toy\n", ""), with_input("")):
        text = report(repro, failure, launcher=launcher)
        shown = re.sub(r"(?s)<details><summary>One command.*?</details>", "", text)
        assert "indirect" not in shown and "indirect-29==1" in text
        assert "numpy==1.26.4" in shown and re.search(r"exclude-newer\W+2024-02-05", shown)


def test_weights_are_cut_and_any_report_fits_in_an_issue():
    weights = with_input(f'%w = toy.constant dense<"0x{"3F80" * 5000}">\n')
    text = report(weights, record("2.0", "error", stderr=weights.files["in.mlir"]))
    assert "3F80" * 10 not in text and "The whole file is in bug.tar.gz" in text

    script = Repro("bug", "bug.py", "value = 'it is' + \"it's\"\n" * 1500, "")
    noise = "a line of noise\n" * 7000
    text = report(script, record("2.0", "fatal", stdout=noise, stderr=noise, stack=noise, ir=noise, last_pass="cse"))
    assert len(text) < 65_536 and script.source in text and "It broke in 2.0" in text
    assert "bug.py (1,500 lines)" in text


def test_an_issue_gets_a_comment():
    repro = replace(with_input("%0 = toy.sub %a, %b\n"), issue="issue.md", claim=Claim("toy", "2.0rc1"))
    extras = Extras(pin=["toy==1.0"], reproduces=True, is_smaller=True, workarounds=[FlagChange(("--no-fold",))])
    text = report(repro, record("2.0", "hang", budget=30), extras=extras)
    assert text.startswith("**This reproduces on toy 2.0:** toy hangs on toy.sub\n\n**It broke in 2.0.**")
    assert text.index("**Pin** toy==1.0") < text.index("-no-fold") < text.index("A smaller repro") < text.index("```")

    elsewhere = report(repro, record("3.0", "hang", budget=30), extras=Extras(reproduces=False))
    assert elsewhere.startswith(
        "**This does not reproduce on the release nearest to toy 2.0rc1.** On toy 3.0, Python 3.11.7: toy hangs"
    )
    nowhere = unconfirmed_comment(replace(WINDOW, answer="No build fails."), repro, [record("2.0", "clean")], False)
    assert nowhere.startswith("**This does not reproduce on toy 2.0.** No build fails.")
    renamed = replace(repro, claim=Claim("toy-next", "2.0"))
    assert "reproduce on toy 2.0.**" in unconfirmed_comment(WINDOW, renamed, [record("2.0", "clean")], False)
    exact = unconfirmed_comment(WINDOW, repro, [record("2.0rc1", "clean")], False)
    assert exact.startswith("**This does not reproduce on toy 2.0rc1.**")
    assert "| toy 2.0 | 3.11.7 | exit status 0 |" in nowhere


def test_a_control_is_shown_with_what_it_printed():
    repro = replace(with_input(""), judging=Judging(control="toy-compile --safe in.mlir"))
    text = report(repro, record("2.0", "clean", stdout="3\n", control_output="-3\n"))
    assert "same build:\n\n```bash\ntoy-compile --safe in.mlir\n```\n\n```text\n-3\n```" in text
