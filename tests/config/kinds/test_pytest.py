import pytest

from tests.support.probing import run_file

TESTS = """import os, pytest
def test_passes(): pass
def test_aborts(): os.write(2, b"Assertion `planted' failed."); os.abort()
def test_skips(): pytest.skip()
@pytest.mark.xfail
def test_known(): assert 1 == 2
def test_too_new(): os.nothing
"""


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("", ("fatal", "Assertion `planted' failed.", False)),
        ("test_passes", ("clean", None, False)),
        ("test_skips", ("unavailable", None, False)),
        ("test_absent", ("unavailable", None, False)),
        ("test_known", ("error", "AssertionError: assert 1 == 2", False)),
        ("test_too_new", ("error", "AttributeError: module 'os' has no attribute 'nothing'", True)),
    ],
)
def test_only_a_test_that_ran_gives_a_verdict(tmp_path, test, expected):
    verdict = run_file(tmp_path / "bug.py", TESTS, test=test)
    assert (verdict.outcome, verdict.signature, verdict.refusal) == expected


@pytest.mark.parametrize(
    ("text", "obstacle"),
    [
        ("import pytest\n", "no test"),
        ("import absent_module\ndef test_it(): pass\n", "not installed"),
        ("import pytest\npytest.importorskip('absent_module')\ndef test_it(): pass\n", "no test"),
        (
            "import unittest\nclass T(unittest.TestCase):\n @unittest.skip('')\n def test(self): pass\nunittest.main()",
            "no test",
        ),
    ],
)
def test_a_file_in_which_nothing_ran_is_not_clean(tmp_path, text, obstacle):
    assert run_file(tmp_path / "test_bug.py", text).obstacle == obstacle


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("def test_it(): pass\ntest_it()\n", "script"),
        ("print(1)\n", "script"),
        ("import pytest\ndef test_it(): pass\nif __name__ == '__main__': pytest.main([__file__])\n", "pytest"),
        ("def test_it(): pass\ncrash()\n", "script"),
        ("np.random.seed(0)\nmodel = load()\ndef test_it(): pass\nprint('loaded')\n", "pytest"),
        ("import pytest\ndef test_it(): pass\nprepare()\n", "pytest"),
        ("class TestIt:\n def test_it(self): pass\n", "pytest"),
    ],
)
def test_a_file_that_runs_itself_is_a_script(load, text, form):
    assert load(text, "test_bug.py").form == form


@pytest.mark.parametrize(
    "text",
    [
        "def test_helper(): pass\nos.abort()\n",
        "os.abort()\ndef test_helper(): pass\n",
        "def test_helper(): pass\nm = f()\n",
    ],
)
def test_a_script_stays_one_though_a_function_is_named_like_a_test(load, text):
    repro = load(text, "crash.py")
    assert repro.form == "script"
    assert "does not call test_helper" in repro.notices[0]


@pytest.mark.parametrize(
    ("options", "body", "reason"),
    [
        ("-v", "def test_it(): pytest.skip()", "all were skipped"),
        ("-q --no-such-option", "def test_it(): pass", "pytest did not start: error: unrecognized arguments"),
        ("", "def test_it(benchmark_of_a_plugin): pass", "lacks a fixture"),
    ],
)
def test_what_ran_is_known_whatever_pytest_is_told_to_print(tmp_path, options, body, reason):
    (tmp_path / "pytest.ini").write_text(f"[pytest]\naddopts = {options}\n")
    verdict = run_file(tmp_path / "test_bug.py", f"import pytest\n{body}\n")
    assert verdict.outcome == "unavailable" and reason in verdict.reason


def test_a_silent_abort_is_the_same_after_any_number_of_tests(tmp_path):
    text = """import os, sys
def test_sees_nothing_of_the_harness(): assert not {"PYTHONPATH", "PYTEST_PLUGINS"} & set(os.environ)
def test_aborts(): os.abort()
"""
    assert run_file(tmp_path / "test_bug.py", text, test="test_sees_nothing_of_the_harness").outcome == "clean"
    assert run_file(tmp_path / "test_bug.py", text).detail == "SIGABRT"
