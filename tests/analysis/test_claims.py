from harness.analysis.claims import about_newest
from harness.judge import judge_for
from tests.support.records import record


def test_a_diagnostic_in_place_of_a_crash_on_the_newest_build_is_told_as_that():
    crash, refusal = record("1.0", "segfault"), record("2.0", "error", diagnostic=True, refusal=True)
    told = about_newest(refusal, crash, judge_for().with_bad_end([crash]), "toy 2.0")
    assert told == "It gives a diagnostic in place of that on toy 2.0: some error"
