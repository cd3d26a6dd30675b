import pytest

from harness.judge import baseline_among, judge_for, known_judge
from harness.model.judging import Judging, Threshold
from harness.model.repros import Expectation, Repro
from tests.support.lines import ending, play
from tests.support.records import record

HEADER = (Expectation(("toy",), ("hang",), phase="exit"), Expectation(("toy",), ("error",), unrelated=True))


@pytest.mark.parametrize(
    ("seen", "meaning"),
    [
        (record("1", "hang", phase="exit"), "bad"),
        (record("1", "hang"), "skipped"),
        (record("1", "error"), "skipped"),
        (record("1", "clean"), "good"),
    ],
)
def test_a_header_says_which_failure_is_the_bug(seen, meaning):
    assert known_judge(Repro("bug", "bug.py", "", "", expectations=HEADER)).rule(seen).meaning == meaning


def test_with_no_header_an_error_is_the_bug_only_where_nothing_crashes():
    repro, error = Repro("bug", "bug.py", "", ""), record("1", "error")
    assert known_judge(repro, [error]).shows_bug(error)
    assert not known_judge(repro, [error, record("2", "fatal")]).shows_bug(error)


@pytest.mark.parametrize(
    ("seen", "meaning"),
    [
        (record("1", "clean", stdout="right"), "good"),
        (record("1", "clean", stdout="garbage"), "bad"),
        (record("1", "segfault"), "bad"),
        (record("1", "fatal"), "skipped"),
    ],
)
def test_a_bug_that_exits_0_may_also_fail_as_its_header_says(seen, meaning):
    header = {"expectations": (Expectation(("toy",), ("clean", "segfault")),), "judging": Judging(good_if="right")}
    assert known_judge(Repro("bug", "bug.py", "", "", **header)).rule(seen).meaning == meaning


@pytest.mark.parametrize(
    ("row", "match", "expected"),
    [("VxAA", None, (1, 2, ())), (".xVV", None, (0, 2, (1,))), (".SVS", "seg.ault", (0, 1, ()))],
    ids=["errors are good if the good end is one", "an error needs its signature", "match overrides"],
)
def test_what_counts_as_the_same_bug(row, match, expected):
    (edge,) = play(row, 0, 3, judge_for(match)).edges
    assert (edge.good, edge.bad, edge.untested) == expected


def test_a_pattern_makes_one_bug_of_two_outcomes():
    judge = judge_for("cl.e").with_bad_end([ending("V", stderr="clue")])
    assert judge.shows_bug(ending("S", stdout="clue")) and not judge.shows_bug(ending("V"))


def test_a_refusal_is_the_bug_only_if_allowed_and_then_tentatively():
    assert judge_for().rule(ending("R")).meaning == "skipped"
    ruling = judge_for().allowing_refusals().rule(ending("R"))
    assert ruling.is_bad and ruling.tentative


def test_what_lies_between_settles_only_a_failure_that_differs():
    judge = judge_for().with_bad_end([ending("1")])

    def meanings(letter):
        return [judge.rule(ending(letter), drifted=drifted).meaning for drifted in (None, True, False)]

    assert meanings("1") == ["bad", "bad", "bad"]
    assert meanings("2") == ["bad", "bad", "skipped"]
    assert meanings("S") == ["skipped", "bad", "skipped"]
    assert meanings("x") == ["skipped", "skipped", "skipped"]


def test_a_diagnostic_cures_a_crash_but_not_an_error():
    judge = judge_for().with_bad_end([ending("S")])
    assert judge.rule(ending("P"), after=[ending("S")]).is_good
    assert not judge.rule(ending("P"), after=[ending("x")]).is_good
    assert not judge.rule(ending("P")).is_good


def test_a_crash_is_the_bug_until_the_bad_end_shows_that_it_is_the_output():
    judge, wrong = judge_for(judging=Judging(fail_on="nan")), ending(".", stdout="nan")
    assert (judge.rule(wrong).word, judge.rule(ending("S")).word) == ("wrong", "")
    assert judge.shows_bug(ending("S")) and not judge.with_bad_end([wrong]).shows_bug(ending("S"))


def test_a_header_is_not_overruled_by_the_ends():
    judge = known_judge(Repro("bug", "bug.py", "", "", expectations=HEADER))
    assert judge.with_bad_end([ending("S")]).with_good_end(ending("V")) == judge


def test_the_baseline_is_the_named_build_or_else_the_quickest():
    records = [record("1", "clean", timings=(2.0,)), record("2", "clean", timings=(1.0,)), record("3", "fatal")]

    def baseline(**judging):
        found = baseline_among(Repro("bug", "bug.py", "", "", judging=Judging(**judging)), records)
        return found and found.version

    thrice = Threshold(3, relative=True)
    assert [baseline(slower_than=thrice, good=good) for good in (None, "1", "3")] == ["2", "1", None]
    assert baseline(slower_than=Threshold(3, relative=False)) is None
