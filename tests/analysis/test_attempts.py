from harness.analysis.attempts import nowhere, other_pythons, what_was_tried
from tests.support.records import record


def test_a_repro_that_never_ran_is_not_said_to_pass():
    runs = [record("1.0", "error", refusal=True, signature="unknown flag"), record("2.0", "unavailable")]
    said = nowhere("bug", runs, fails_at_home=False, out_of_time=False)
    assert said == "bug did not reach its code on any build, so nothing is known: unknown flag."


def test_the_interpreter_is_suspected_only_where_the_same_build_passes():
    failure = record("2.0", "error", "3.13.0")
    assert other_pythons(failure, [record("1.0", "clean")]) is None
    assert other_pythons(failure, [record("2.0", "clean")]).endswith("toy==2.0 --good 3.11.7 --bad 3.13.0")


def test_runs_that_ended_alike_share_a_line_and_a_failure_outweighs_a_pass():
    runs = [record("1", "clean"), record("2", "clean"), record("3", "clean"), record("3", "hang")]
    assert what_was_tried(runs) == [
        "Python 3.11.7, 2 builds of toy (1, 2): clean",
        "Python 3.11.7, 1 build of toy (3): hang (some hang)",
    ]


def test_builds_that_could_not_be_fetched_are_to_be_tried_again():
    runs = [record("1", "clean"), record("2", "inconclusive", reason="the index did not answer")]
    assert nowhere("bug", runs, fails_at_home=False, out_of_time=False) == (
        "Nothing is known of bug yet: 1 of 2 environments could not be fetched or run (the index did not answer). "
        "Try again."
    )
    assert "fails nowhere" in nowhere("bug", [*runs, record("2", "clean")], fails_at_home=False, out_of_time=False)
