import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.model.builds import Build
from harness.report.conclusions import conclude, python_ranges
from tests.support.records import record

OUTCOME = {".": "clean", "H": "hang", "E": "error", "?": "inconclusive"}


def finding(row, *more, yanked=()):
    """One character for each of the builds 1, 2, ...; a space is a build that was not run."""
    records = [record(str(n), OUTCOME[mark], reason="why") for n, mark in enumerate(row, 1) if mark != " "]
    history = [Build("toy", str(n), yanked=n in yanked) for n in range(1, len(row) + 1)]
    return conclude("toy", [*records, *more], history, lambda each: each.outcome in ("hang", "fatal"))


@pytest.mark.parametrize(
    ("row", "sentences"),
    [
        (".HH.", ["bad from 2 to 3: hang on 3.11; clean on 1; fixed in 4"]),
        ("H? H", ["bad from 1 to 4: hang on 3.11 (2, 3 not measured); no later build measured clean"]),
        ("H  .", ["bad on 1: hang on 3.11; clean again on 4 (2 builds between with no answer)"]),
        ("H.H.", ["bad on 1: hang on 3.11; fixed in 2", "bad on 3: hang on 3.11; clean on 2; fixed in 4"]),
        ("HE", ["bad on 1: hang on 3.11; 2 fails in another way", "fails in another way (error) on 2"]),
        (". .", ["clean on 1, 3, with Python 3.11"]),
        ("?", ["unknown, because no cell reached a verdict: why"]),
    ],
)
def test_sentences(row, sentences):
    assert finding(row).sentences == sentences


def test_a_clean_run_on_a_python_that_never_failed_is_no_fix():
    found = finding("H ", record("2", "clean", python="3.13.0"))
    assert found.sentences == ["bad on 1: hang on 3.11; no later build measured clean"]
    assert found.advice is None


def test_a_fix_is_claimed_only_for_the_pythons_that_ran_clean():
    (sentence,) = finding("H.", record("1", "fatal", python="3.13.0")).sentences
    assert sentence == "bad on 1: hang on 3.11, fatal on 3.13; fixed in 2 (for 3.11)"


def test_advice_prefers_a_build_that_was_run_on_every_affected_python():
    advice = finding("H..", record("1", "fatal", python="3.12.1"), record("2", "clean", python="3.12.1")).advice
    assert (advice.requirement, advice.pythons) == ("toy==2", "3.11-3.12")


@given(st.text(".HE? ", min_size=1, max_size=9).filter(str.strip), st.sets(st.integers(1, 9)))
def test_advice_rests_on_a_clean_run_and_is_never_yanked(row, yanked):
    advice = finding(row, yanked=yanked).advice
    usable = [str(n) for n, mark in enumerate(row, 1) if mark == "." and n not in yanked and "H" in row]
    assert ([advice.build.version] if advice else []) == usable[-1:]


def test_a_range_of_pythons_spans_only_those_in_it():
    assert python_ranges(["3.13.0", "3.9.1", "3.10.2", "3.11.0", "3.13.0t"]) == "3.9-3.11 and 3.13 and 3.13t"


def fixes(*records, history=(), held=()):
    found = conclude("toy", records, history, lambda each: each.outcome == "fatal", held)
    return [build.version for build in found.fixed_in], found.advice and found.advice.requirements


def test_a_plain_fix_is_claimed_with_the_whole_environment_that_ran():
    runs = [record("2", "clean", f"3.{n}.0", installed={"toy": "2", "a": "1", "b": str(n)}) for n in (9, 10)]
    pins = ["toy==2", "a==1", 'b==10; python_version == "3.10"', 'b==9; python_version == "3.9"']
    assert fixes(record("1", "fatal", "3.9.0"), record("1", "fatal", "3.10.0"), *runs) == (["2"], pins)


def test_a_pass_counts_only_for_the_runs_behind_it():
    rare = record("1", "fatal", counts={"fatal": 1, "clean": 9})
    assert fixes(rare, record("2", "clean")) == ([], None)
    assert fixes(rare, record("2", "clean", counts={"clean": 30})) == (["2"], ["toy==2"])
    assert fixes(record("1", "fatal", "3.11.2"), record("2", "clean", "3.11.7")) == ([], None)


def test_a_bug_is_not_fixed_while_one_of_its_repros_or_pythons_shows_it():
    assert fixes(record("1", "fatal"), record("1", "fatal", repro="other"), record("2", "clean"))[0] == []
    newer_python = [record(version, "fatal", "3.13.0") for version in "13"]
    assert fixes(record("1", "fatal"), record("2", "clean"), *newer_python)[0] == []


def test_neither_an_earlier_release_nor_another_package_nor_a_refusal_is_the_fix():
    backport, earlier = record("1.2.9", "fatal", released="2024-05"), record("1.3.0", "clean", released="2024-03")
    assert fixes(backport, earlier)[0] == []
    assert fixes(record("1", "fatal"), record("2", "clean"), held=[record("1", "clean", held=True)])[0] == []
    assert fixes(record("1", "fatal"), record("2", "error", refusal=True)) == ([], None)
    assert fixes(record("1", "fatal"), record("2", "error", diagnostic=True)) == (["2"], None)
