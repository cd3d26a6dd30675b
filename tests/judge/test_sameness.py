import pytest

from harness.judge import judge_for
from harness.judge.sameness import SameBug, is_own_check, is_silent, spells_out
from harness.model.judging import Judging
from tests.support.records import changed, record

TRACEBACK = 'Traceback (most recent call last):\n  File "f.py", line 1, in <module>\n    x\nNameError: x\n'
CLEAN = record("2", "clean")


def trap(message="no iteration, see dense_resource<a> : tensor<4xf32>", **fields):
    return record("1", "fatal", **{"signature": message, "detail": message, "signal": "SIGTRAP"} | fields)


def raised(headline, line):
    return record("1", "error", signature=headline, detail=f"{headline} at {line}", exception=headline.split(":")[0])


@pytest.mark.parametrize(
    ("original", "candidate", "with_good", "without"),
    [
        (trap(), trap(), True, True),
        (trap(), trap("no iteration, see dense_resource<b> : tensor<2x2xi8>"), True, False),
        (trap(), trap("something else"), False, False),
        (trap(), trap(phase="exit"), False, False),
        (trap(), trap(signal="SIGABRT"), False, False),
        (trap(), trap(stderr=TRACEBACK), False, False),
        (trap(), CLEAN, False, False),
        (raised("ValueError: 3 of 4", "f(a)"), raised("ValueError: 3 of 4", "f([1])"), True, True),
        (raised("ValueError: 3 of 4", "f(a)"), raised("ValueError: 1 of 2", "f(a)"), True, False),
        (raised("AssertionError", "assert f('a')  # why"), raised("AssertionError", 'assert f("a")'), True, True),
        (raised("AssertionError", "assert f(a)"), raised("AssertionError", "assert g(b)"), False, False),
    ],
)
def test_a_candidate_must_fail_as_the_original_and_more_so_with_no_good_build(original, candidate, with_good, without):
    judge = judge_for().with_bad_end([original])
    answers = [SameBug(judge, (original,), passing).is_shown_by(candidate) for passing in (CLEAN, None)]
    assert answers == [with_good, without]


def test_the_good_build_may_only_object_as_it_did_to_the_original():
    polite, other = (
        record("2", "error", signature=text, diagnostic=True) for text in ("error: no i0", "error: syntax")
    )
    bugs = [SameBug(judge_for().with_bad_end([trap()]), (trap(),), passing) for passing in (CLEAN, polite)]
    assert [[bug.is_accepted(each) for each in (CLEAN, polite, other, trap())] for bug in bugs] == [
        [True, False, False, False],
        [True, True, False, False],
    ]


def test_a_good_end_is_clean_or_ends_in_an_error_that_is_not_the_bug():
    bug = SameBug(judge_for().with_bad_end([trap()]), (trap(),), None)
    ends = [CLEAN, record("2", "error", diagnostic=True), record("2", "error", refusal=True), record("2", "segfault")]
    assert [bug.is_good_end(end) for end in ends] == [True, True, False, False]


def test_a_failure_is_silent_if_it_has_no_words_of_its_own():
    assert [is_silent(each) for each in (trap("SIGTRAP"), record("1", "hang"), trap())] == [True, True, False]


def test_the_repros_own_check_is_told_from_the_builds_error():
    def error(file, line, exception):
        text = f'Traceback (most recent call last):\n  File "{file}", line 1, in f\n    {line}\n{exception}: x\n'
        return record("1", "error", stderr=text)

    assert is_own_check(error("bug.py", "raise ValueError('x')", "ValueError"))
    assert is_own_check(error("<env>/numpy/testing.py", "raise AssertionError(x)", "AssertionError"))
    assert not is_own_check(error("<env>/toy.py", "raise ValueError('x')", "ValueError"))
    assert not is_own_check(trap())


def test_a_candidate_cannot_meet_an_expected_output_by_printing_it_or_nothing():
    judging = Judging(expected_output="[('x', 999), ('y', 1)]")
    assert spells_out(['print([("y", 1), ("x", 999)])'], judging) and not spells_out(["print(rows(999))"], judging)
    assert spells_out(["print('all fine')"], Judging(good_if="^all fine$"))
    wrong = record("2", "clean", agreement="different", stdout="[('x', 500)]")
    bug = SameBug(judge_for(judging=judging), (wrong,), record("1", "clean", agreement="same"))
    assert [bug.is_shown_by(changed(wrong, stdout=text)) for text in ("[('x', 7)]", "")] == [True, False]


def test_with_a_control_and_no_good_build_both_outputs_must_stay():
    wrong = record("2", "clean", agreement="different", stdout="8", control_output="7")
    bug = SameBug(judge_for(judging=Judging(control="ref")), (wrong,), None)
    assert bug.is_shown_by(wrong) and not bug.is_shown_by(changed(wrong, stdout="fast"))
