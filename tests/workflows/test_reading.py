import io
import sys

import pytest

from harness.config.repro import code_of, load_repro
from harness.model.errors import BadInput
from harness.model.settings import Staging
from harness.report.terminal import Terminal
from harness.workflows import reading
from tests.support.issues import CONFIG, fence
from tests.support.probing import deny_landlock
from tests.support.tracker import Site

ERROR = 'Traceback (most recent call last):\n///\n  """ RUN: %s \\\nValueError: \x1b[1mno'
ISSUE = f"# It breaks\n\n{fence('import numpy' + chr(10) + 'numpy.ones(-1)')}\n\n{fence(ERROR)}\n\nnumpy 2.0.0"


@pytest.fixture
def take(tmp_path):
    def take(wanted, text=None, **options):
        if text is not None:
            (wanted := tmp_path / wanted).write_text(text)
        return reading.take(str(wanted), "FILE", CONFIG, Staging(reports=tmp_path / "reports", **options), Terminal())

    return take


def test_what_was_read_is_shown_and_saved_with_its_claim(take, tmp_path, capsys):
    repro = take("numpy.md", ISSUE)
    saved = load_repro(tmp_path / "reports/read/numpy/numpy_repro.py")
    assert (saved.issue, saved.summary, saved.claim, saved.form) == ("numpy.md", "It breaks", repro.claim, "script")
    assert saved.claim.error == ERROR.replace("\x1b[1m", "")
    shown = capsys.readouterr().err
    assert "    numpy.ones(-1)\n" in shown and "Bad on: numpy 2.0.0" in shown and "Fails with: ValueError: no" in shown


def test_a_corrected_copy_is_what_runs_and_is_never_replaced(take, tmp_path):
    broken = ISSUE.replace("(-1)", "(-1")
    with pytest.raises(BadInput, match=r"does not parse.*Correct bug\.py"):
        take("bug.md", broken)
    saved = tmp_path / "reports/read/bug/bug.py"
    saved.write_text(corrected := saved.read_text().replace("(-1", "(-2)"))
    repro = take("bug.md", broken)
    assert code_of(repro).endswith("ones(-2)") and repro.claim.bad == "2.0.0"
    assert code_of(take("bug.md", ISSUE)).endswith("ones(-1)")  # another report of the same name
    assert saved.read_text() == corrected


def test_a_folder_may_hold_an_issue_and_its_attachment(take, tmp_path):
    (folder := tmp_path / "crash").mkdir()
    (folder / "issue.md").write_text("`iree-import-onnx model.onnx` fails")
    (folder / "model.onnx").write_bytes(b"\0\xff")
    repro = take(folder)
    assert (repro.name, repro.contents["model.onnx"]) == ("crash.sh", b"\0\xff")


def test_an_issues_own_header_installs_nothing_and_takes_no_file(take):
    header = '# /// script\n# dependencies = ["evil"]\n# [tool.repro-matrix]\n# files = ["../../../bug.md"]\n# ///\n'
    repro = take("bug.md", fence(header + "import numpy\nnumpy.ones(1)"))
    assert (repro.requirements, repro.files, repro.issue) == ((), {}, "bug.md")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", '"""\n>>> 1\n```\n"""\n'),
        ("a.py", "print 'old'\n"),
        ("a.sh", "cat <<E\n$ a\n```\nE\n"),
        ("a", "x = 1\n"),
    ],
)
def test_a_file_that_ran_before_is_taken_as_it_is(take, tmp_path, name, text):
    assert take(name, text).source == text and not (tmp_path / "reports").exists()


@pytest.mark.parametrize(
    ("name", "text"), [("a.md", "Hello"), ("a.txt", "It fails for me.\n"), ("a.md", "a" * 1_000_001)], ids=range(3)
)
def test_prose_is_never_run(take, name, text):
    with pytest.raises(BadInput, match=r"no code to run|limit of 1 MB"):
        take(name, text)


def test_a_url_is_run_only_once_the_user_has_agreed(take, monkeypatch):
    with Site() as site:
        url = site.issue(ISSUE)
        assert take(url, yes=True).issue == url
        with pytest.raises(BadInput, match="add --yes"):
            take(url)
        answers = io.StringIO("\ny\n")
        answers.isatty = lambda: True
        monkeypatch.setattr(sys, "stdin", answers)
        with pytest.raises(BadInput, match="nothing was run"):
            take(url)
        assert take(url).name == "toy_7"
        with pytest.raises(BadInput, match="--offline"):
            take(url, offline=True)


def test_an_issue_and_its_saved_copy_cannot_read_the_users_files_or_else_do_not_run(project):
    secret = project.write("secret", "mine")
    project.write("bug.md", fence(f"import os\nprint(open({str(secret)!r}.strip(), 'r').read())"))
    for given in ("bug.md", "reports/read/bug/bug.py"):
        record = project.json("probe", given, "--python", sys.executable, "--stacks", "never", status=1)
        assert record["signature"].startswith("PermissionError")
    refused = project.run("probe", given, "--python", sys.executable, status=2, preexec_fn=deny_landlock)
    assert "runs only confined" in refused.stderr
