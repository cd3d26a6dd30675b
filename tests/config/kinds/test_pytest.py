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
        ("", ("fatal", "Assertion `planted' failed.Fatal Python error: Aborted", False)),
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
        ("class TestIt:\n def test_it(self): pass\n", "pytest"),
    ],
)
def test_a_file_that_runs_itself_is_a_script(load, text, form):
    assert load(text, "test_bug.py").form == form
