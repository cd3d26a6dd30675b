from harness.judge import judge_for
from harness.judge.repeats import Comparison, decide, may_be_bad, take_baseline
from harness.model.judging import Judging, Threshold
from harness.model.records import Evidence, Verdict
from tests.support.records import record

SLOWER = judge_for(judging=Judging(slower_than=Threshold(3, relative=True)))
SAME_OUTPUT = judge_for(judging=Judging(same_output=True))


def timed(*seconds):
    return record("1", "clean", timings=seconds, counts={"clean": len(seconds)}, outputs=("same",))


def test_a_failure_is_decided_by_one_run():
    assert decide(judge_for(), lambda _: record("1", "fatal")).record.runs == 1


def test_a_time_is_taken_in_turn_with_the_baselines_and_stopped_far_past_the_limit():
    log = []

    def run(stop_after):
        log.append(stop_after)
        return timed(9.0)

    def run_baseline():
        log.append("baseline")
        return timed(1.0)

    decision = decide(SLOWER, run, run_baseline)
    assert log == ["baseline", 7.0] * 3
    assert decision.judge.shows_bug(decision.record) and decision.baseline.runs == 3


def test_a_time_at_the_limit_is_given_up_on():
    decision = decide(SLOWER.with_baseline(timed(1.0)), lambda _: timed(3.0))
    assert (decision.record.runs, decision.judge.rule(decision.record).meaning) == (12, "skipped")


def test_a_run_that_measures_nothing_ends_the_repeats():
    runs = iter([timed(1.0), record("1", "inconclusive")])
    assert decide(SLOWER.with_baseline(timed(1.0)), lambda _: next(runs)).record.runs == 1


def test_only_a_figure_takes_its_baseline_along():
    records = {"good": timed(1.0, 1.0, 1.0), "unsure": timed(1.0), "stuck": timed(1.0)}
    for judge, wanted in ((SLOWER, ["good", "unsure"]), (SAME_OUTPUT, ["unsure"])):
        assert Comparison(judge.with_baseline(records["good"]), records, "good", ["stuck"]).wanted() == wanted


def test_a_baseline_gets_the_runs_that_its_criterion_needs_unless_it_fails():
    assert [take_baseline(judge, lambda: timed(1.0)).runs for judge in (SLOWER, SAME_OUTPUT)] == [3, 2]
    assert take_baseline(SLOWER, lambda: record("1", "fatal")).runs == 1


def test_a_pattern_stops_the_repeats_as_a_failure_does():
    clean, judging = Verdict("clean"), Judging(fail_on="nan", good_if="ok")
    assert may_be_bad(Verdict("fatal"), Evidence(), Judging())
    assert may_be_bad(clean, Evidence(matched=("nan",)), judging)
    assert may_be_bad(clean, Evidence(missed=("ok",)), judging)
    assert not may_be_bad(clean, Evidence(matched=("ok",), missed=("nan",)), judging)
