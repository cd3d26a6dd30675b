from harness.judge import judge_for
from harness.model.judging import Judging, Threshold
from harness.search.line import Point
from harness.search.positions import Tally
from harness.search.trail import Trail
from tests.support.lines import ending
from tests.support.records import record


def trail_of(row, judge=None):
    """A space is a position that has not run."""
    trail = Trail([Point(letter, letter) for letter in row], judge or judge_for())
    for position, letter in enumerate(row):
        if letter != " ":
            trail.add(position, [ending(letter)])
    return trail


def meanings(trail):
    return [trail.tally(position).meaning for position in range(len(trail.points))]


def test_the_bad_end_changes_what_earlier_records_count_as():
    trail = trail_of(".xA")
    assert meanings(trail) == ["good", "bad", "bad"]
    trail.fix_ends(2, 0)
    assert meanings(trail) == ["good", "skipped", "bad"]
    assert trail.why_untested(1).startswith("with another failure")


def test_a_diagnostic_is_good_only_after_the_crash():
    trail = trail_of("PSP")
    trail.fix_ends(1, None)
    assert meanings(trail) == ["skipped", "bad", "good"]


def test_a_failure_that_differs_counts_until_a_good_position_turns_up_between():
    trail = trail_of("A B")
    trail.fix_ends(2, None)
    (drift,) = trail.settle_drift([[1, 0]], 1)
    assert (drift.look.index, trail.failure(0)) == (1, None)
    trail.add(1, [ending("B")])
    trail.settle_drift([[1, 0]], 1)
    assert trail.failure(0)


def test_a_stored_record_counts_as_one_run_and_as_no_real_one():
    trail = trail_of("  ")
    trail.add(0, [record("1", "clean", counts={"clean": 50}, cached=True)])
    trail.add(1, [record("1", "clean", counts={"clean": 50})])
    assert [(trail.tally(at).passes, trail.real_runs(at)) for at in (0, 1)] == [(1, 0), (50, 50)]


def test_a_request_that_gives_no_verdict_outweighs_earlier_passes_but_not_a_failure():
    trail = trail_of(".A")
    for position in (0, 1):
        trail.add(position, [ending("?")])
    assert meanings(trail) == ["skipped", "bad"]


def test_a_position_that_both_passes_and_fails_makes_the_trail_flaky():
    trail = trail_of(".A")
    assert not trail.flaky
    trail.add(1, [ending(".")])
    assert trail.flaky and trail.tally(1) == Tally(fails=1, passes=1)


def test_asking_about_a_position_does_not_make_it_run():
    trail = trail_of(" ")
    assert (trail.tally(0).untried, trail.why_untested(0), trail.has_run(0)) == (True, "not tried", False)


def test_the_limit_follows_the_baselines_runs():
    trail = trail_of("  ", judge_for(judging=Judging(slower_than=Threshold(3, relative=True))))
    trail.compare_with(0)
    trail.add(0, [record("1", "clean", timings=(1.0,))])
    assert trail.judge.criterion.scale.limit == 3
    trail.add(0, [record("1", "clean", timings=(2.0, 2.0))])
    assert trail.judge.criterion.scale.limit == 6
