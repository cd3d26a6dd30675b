from tests.support.project import pairs
from tests.support.wheels import ABORT, CLEAN, every, make_history


def test_a_flaky_bug_is_noticed_and_answered_with_a_confidence(project):
    make_history(project.wheels, [CLEAN, CLEAN, *(every(n, project.folder / f"count{n}") for n in (15, 9, 3))])
    answer = project.bisect("--good", "1.0", "--bad", "5.0")
    assert pairs(answer) == [("2.0", "3.0")]
    assert answer["changes"][0]["confidence"] >= 0.99


def test_a_rare_failure_beside_a_steady_one_is_caught_by_sampling(project):
    make_history(project.wheels, [CLEAN, every(3, project.folder / "count"), ABORT])
    assert pairs(project.bisect("--good", "1.0", "--bad", "3.0", "--confidence", "0.8")) == [("1.0", "2.0")]
