from tests.support.project import pairs
from tests.support.wheels import ABORT, CLEAN, every, make_history, make_wheel


def test_a_search_starts_from_a_matrixs_results_and_passes_over_builds_that_cannot_run(project):
    make_history(project.wheels, [CLEAN, CLEAN, ABORT, ABORT])
    make_wheel(project.wheels, "2.5", tag="cp27-cp27m-win32")
    make_wheel(project.wheels, "2.6", requires=["absent"])
    project.matrix()
    answer = project.bisect("--good", "v1.0", "--bad", "4")
    assert (pairs(answer), answer["changes"][0]["untested"]) == ([("2.0", "3.0")], ["2.5", "2.6"])
    assert {probe["version"] for probe in answer["probes"] if probe["counts"] and not probe["cached"]} == {"2.0", "3.0"}


def test_a_flaky_bug_is_noticed_in_real_runs(project):
    make_history(project.wheels, [CLEAN, every(3, project.folder / "count")])
    answer = project.bisect("--good", "1.0", "--bad", "2.0", "--confidence", "0.6")
    assert pairs(answer) == [("1.0", "2.0")] and answer["changes"][0]["confidence"] >= 0.6


def test_ends_that_are_not_as_claimed_give_no_change_and_no_bug_report(project):
    make_history(project.wheels, [ABORT, ABORT])
    answer = project.bisect("--good", "1.0", "--bad", "2.0", status=1)
    assert (answer["changes"], answer["bug_report"]) == ([], None)
    assert "toy 1.0 also fails" in answer["answer"]
