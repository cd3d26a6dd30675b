import pytest

from harness.search.criteria import asked
from harness.workflows.reduce.sameness import SameBug
from tests.support.records import record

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
    criterion = asked().with_bad_end([original])
    answers = [SameBug(criterion, (original,), passing).is_shown_by(candidate) for passing in (CLEAN, None)]
    assert answers == [with_good, without]


def test_the_good_build_may_only_object_as_it_did_to_the_original():
    polite, other = (
        record("2", "error", signature=text, diagnostic=True) for text in ("error: no i0", "error: syntax")
    )
    bugs = [SameBug(asked().with_bad_end([trap()]), (trap(),), passing) for passing in (CLEAN, polite)]
    assert [[bug.is_accepted(each) for each in (CLEAN, polite, other, trap())] for bug in bugs] == [
        [True, False, False, False],
        [True, True, False, False],
    ]
