"""With the real pytest, and the plugin that writes the journal."""

import sys

import pytest

from harness.config.suites.reading import load_suite
from harness.model.settings import Staging
from harness.model.suites import Selection
from harness.probe.journal import ABSENT, read_journal
from harness.probe.launch import RunSpec
from harness.probe.supervisor import supervise
from harness.system.text import Scrubber

ENDINGS = """
import os, unittest, pytest
@pytest.fixture
def broken(): raise KeyError("setup")
@pytest.fixture
def messy(): yield; raise OSError("teardown")
def test_fails(): assert 1 == 2
def test_setup(broken): pass
def test_teardown(messy): pass
def test_no_fixture(nothing): pass
def test_skip(): pytest.skip("no GPU")
@pytest.mark.xfail
def test_xfail(): 1 / 0
@pytest.mark.xfail(strict=True)
def test_xpass(): pass
@pytest.mark.xfail(run=False, reason="crashes")
def test_not_run(): os.abort()
@pytest.mark.parametrize("x", [__file__, object(), object()], ids=str)
def test_id(x): pass
class TestOld(unittest.TestCase):
    def test_sub(self):
        with self.subTest(): self.fail("inner")
def test_gives_up(): pytest.xfail("later")
def test_leaves(): os._exit(0)
def test_unreached(): pass
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, items=None, budget=30):
        selection = Selection(items)
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        repro = load_suite(tmp_path / "t", Staging()).repro
        env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        evidence = supervise(
            RunSpec(repro, sys.executable, budget, 10**9, env=env, selection=selection), want_stack=False
        )
        return read_journal(evidence, repro.rules, "t", selection, Scrubber({}))

    return run


def told(process):
    return {
        test.rpartition("::")[2]: ending.verdict.signature or ending.verdict.reason or "clean"
        for test, ending in process.endings.items()
    }


def test_each_way_of_ending_whatever_the_settings_say(run):
    files = {"pytest.ini": "[pytest]\naddopts = -x\nfilterwarnings = error", "t/test_b.py": ENDINGS}
    process = run(files | {"t/test_a.py": "from os import nothing\ndef test_a(): pass"})
    found = told(process)
    assert found.pop("t/test_a.py").startswith("ImportError: cannot import name 'nothing'")
    assert found == {
        "test_fails": "AssertionError: assert 1 == 2",
        "test_setup": "KeyError: 'setup'",
        "test_teardown": "OSError: teardown",
        "test_no_fixture": "no test ran: fixture 'nothing' not found",
        "test_skip": "no test ran: skipped: no GPU",
        "test_xfail": "ZeroDivisionError: division by zero",
        "test_xpass": "clean",
        "test_not_run": "no test ran: xfail: [NOTRUN] crashes",
        "test_id[t/test_b.py]": "clean",
        "test_id[<object object>]": "clean",
        "test_id[<object object>]#2": "clean",
        "test_sub": "AssertionError: inner",
        "test_gives_up": "no test ran: xfail: later",
        "test_leaves": "it ended the process, with exit status 0",
    }
    assert [test for test, ending in process.endings.items() if ending.xfail] == ["t/test_b.py::test_xfail"]
    assert process.died_in == "t/test_b.py::test_leaves" and process.collected[-1] == "t/test_b.py::test_unreached"
    assert process.ending_of("t/test_a.py::test_a").verdict.refusal and process.ending_of("t/test_b.py::x") is ABSENT


def test_only_the_chosen_files_are_imported_and_a_failed_test_hides_no_crash_at_exit(run):
    tests = "import atexit, os\ndef test_a(): 1 / 0\ndef test_b(): atexit.register(os.abort)\ndef test_c(): pass"
    chosen = ("t/test_b.py::test_b", "t/test_b.py::test_a")
    process = run({"t/test_a.py": "import os; os.abort()", "t/test_b.py": tests}, chosen)
    assert tuple(process.endings) == chosen and process.files == ["t/test_b.py"]
    assert (process.at_exit.verdict.outcome, process.at_exit.verdict.phase) == ("fatal", "exit")


@pytest.mark.parametrize(("file", "row"), [("t/conftest.py", "t"), ("t/test_a.py", "t/test_a.py")])
def test_a_crash_on_import_is_the_files_or_the_suites(run, file, row):
    process = run({"t/test_b.py": "def test_b(): pass", file: "import os; os.abort()"})
    assert process.died_in == row and process.endings[row].verdict.outcome == "fatal"


def test_a_shared_fixtures_teardown_fails_those_that_used_it(run):
    tests = "import pytest\n@pytest.fixture(scope='module')\ndef pool(): yield; raise OSError('busy')\n"
    tests += "def test_a(pool): pass\ndef test_b(pool): 1 / 0\ndef test_c(): pass"
    assert list(told(run({"t/test_a.py": tests})).values()) == [
        "OSError: busy",
        "ZeroDivisionError: division by zero",
        "clean",
    ]


def test_the_budget_is_each_tests_own(run):
    tests = "import time, pytest\n@pytest.mark.parametrize('s', [0.6, 0.61, 0.62, 60])\ndef test(s): time.sleep(s)"
    assert list(told(run({"t/test_a.py": tests}, budget=1.5)).values()) == [*["clean"] * 3, "still running after 1.5 s"]
