import pytest

from tests.support.wheels import ABORT, CLEAN, SEGFAULT, every, make_history


@pytest.mark.parametrize(
    ("bodies", "message"),
    [
        ([ABORT, ABORT], "toy 1.0 also fails"),
        ([SEGFAULT, ABORT], "toy 1.0 fails in another way"),
        ([ABORT, CLEAN], "ran clean 61 times. The good end does fail: are the two swapped?"),
    ],
)
def test_ends_that_are_not_as_claimed_stop_the_search(project, bodies, message):
    make_history(project.wheels, bodies)
    answer = project.bisect("--good", "1.0", "--bad", "2.0", status=1)
    assert (answer["changes"], answer["bug_report"]) == ([], None)
    assert message in answer["answer"]


def test_a_good_end_that_fails_now_and_then_leaves_no_culprit(project):
    make_history(project.wheels, [every(12, project.folder / "count"), ABORT])
    answer = project.bisect("--good", "1.0", "--bad", "2.0", "--flaky", status=1)
    assert answer["changes"] == []
    assert "toy 1.0 also fails in 1 of" in answer["answer"]
