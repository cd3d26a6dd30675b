import pytest

from harness.analysis.symptoms import Symptoms
from harness.model.judging import Judging, Threshold
from harness.model.repros import Repro
from tests.support.records import record


def symptoms_of(records, **judging):
    return Symptoms({"bug": Repro("bug", "bug.py", "", "", judging=Judging(**judging))}, records)


def timed(version, seconds, python="3.11.7", runs=3):
    return record(version, "clean", python, timings=(seconds,) * runs, counts={"clean": runs})


def test_each_python_has_its_own_baseline():
    records = [timed("1", 1), timed("2", 5), timed("1", 5, "3.13.0"), timed("2", 5, "3.13.0")]
    symptoms = symptoms_of(records, slower_than=Threshold(2, relative=True))
    assert list(map(symptoms.word, records)) == ["clean", "slow", "clean", "clean"]
    assert (symptoms.label(records[1]), symptoms.style(records[1])) == ("slow", "wrong")


def test_a_clean_run_that_the_judge_cannot_place_is_no_evidence():
    once = timed("1", 1, runs=1)
    assert symptoms_of([once], slower_than=Threshold(2, relative=False)).as_evidence(once).outcome == "inconclusive"


def test_a_flaky_failure_has_one_word_and_a_label_that_counts():
    flaky = record("1", "hang", counts={"hang": 1, "clean": 3})
    symptoms = symptoms_of([flaky])
    assert (symptoms.word(flaky), symptoms.label(flaky), symptoms.is_bug(flaky)) == ("hang", "hang 1/4", True)


def traceback(file, message):
    return f'Traceback (most recent call last):\n  File "{file}", line 2, in f\n    assert a == b\n{message}\n'


@pytest.mark.parametrize(
    ("word", "fields"),
    [
        ("wrong", {"signature": "[FAILED] result[0]: element at index 0 (4) does not match the expected (8)"}),
        ("wrong", {"signature": "error: CHECK-NEXT: expected string not found in input"}),
        ("wrong", {"signature": 'error: Couldn\'t match "arith.shrsi".'}),
        ("wrong", {"signature": "a warning", "stdout": "[FAILED] result[0]: 4 does not match the expected (8)"}),
        ("wrong", {"stderr": traceback("bug.py", "AssertionError")}),
        ("wrong", {"stderr": traceback("<env>/numpy/testing.py", "AssertionError: \nArrays are not equal")}),
        ("error", {"stderr": traceback("<env>/toy/core.py", "AssertionError: rank must be static")}),
        ("error", {"stderr": traceback("bug.py", "TypeError: no")}),
        ("error", {"signature": "error: failed to legalize operation"}),
    ],
)
def test_a_failed_comparison_is_a_wrong_value_and_any_other_error_is_not(word, fields):
    failure = record("1", "error", **fields)
    shown = symptoms_of([failure]).fields(failure)
    assert (shown["outcome"], shown["symptom"], shown["bug"], shown["shows_bug"]) == ("error", word, "bug", True)


def test_a_script_that_prints_the_bad_pattern_and_exits_1_is_wrong():
    failure = record("1", "error", stdout="got nan")
    assert symptoms_of([failure], fail_on="nan").word(failure) == "wrong"
