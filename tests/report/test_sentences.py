import pytest

from harness.report.sentences import plain_sentences, sentences
from tests.support.findings import SYMPTOMS, finding
from tests.support.records import record


def said(found):
    return sentences(found, SYMPTOMS)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (".HH.", ["bad from 2 to 3: hang on 3.11; clean on 1; fixed in 4"]),
        ("H? H", ["bad from 1 to 4: hang on 3.11 (2, 3 not measured); no later build measured clean"]),
        ("H  .", ["bad on 1: hang on 3.11; clean again on 4 (2 builds between with no answer)"]),
        ("H.H.", ["bad on 1: hang on 3.11; fixed in 2", "bad on 3: hang on 3.11; clean on 2; fixed in 4"]),
        ("HE", ["bad on 1: hang on 3.11; 2 fails in another way", "fails in another way (error) on 2"]),
        (". .", ["clean on 1, 3, with Python 3.11"]),
        ("?", ["no answer yet: 1 of 1 environment could not be fetched or run (why). Try again"]),
    ],
)
def test_sentences(row, expected):
    assert said(finding(row)) == expected


def test_a_clean_run_on_a_python_that_never_failed_is_no_fix():
    found = finding("H ", record("2", "clean", python="3.13.0"))
    assert (found.fixed_in, found.windows[0].objection) == ([], "the bug was seen only on other Pythons")


def test_a_fix_is_claimed_only_for_the_pythons_that_ran_clean():
    (sentence,) = said(finding("H.", record("1", "fatal", python="3.13.0")))
    assert sentence == "bad on 1: hang on 3.11, fatal on 3.13; fixed in 2 (for 3.11)"


def test_a_clean_build_that_is_no_fix_says_why():
    (sentence,) = said(finding("H.", record("1", "hang", repro="other")))
    assert sentence == "bad on 1: hang on 3.11; clean again on 2 (not shown for other)"


def test_a_refusal_is_not_called_a_failure_of_the_build():
    assert said(finding("H", record("2", "error", refusal=True, signature="unknown flag"))) == [
        "bad on 1: hang on 3.11; 2 does not accept the repro",
        "does not reach the code on 2: unknown flag",
    ]


def test_plain_sentences_name_the_package_and_the_python():
    found = finding(".HH.E", record("3", "fatal", python="3.13.0", phase="exit"), record("4", "clean", python="3.13.0"))
    assert plain_sentences(found, SYMPTOMS) == [
        "toy 2 to 3 hang on Python 3.11, and die with a fatal error at exit on Python 3.13; clean on 1; fixed in 4",
        "fails in another way (error) on toy 5",
    ]


def test_a_history_with_builds_that_could_not_be_fetched_is_to_be_tried_again():
    assert said(finding(".?")) == [
        "clean on 1, with Python 3.11",
        "no answer yet: 1 of 2 environments could not be fetched or run (why). Try again",
    ]
