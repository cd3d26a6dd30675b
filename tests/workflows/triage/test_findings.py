from harness.model.bisections import Change
from harness.workflows.triage.findings import nowhere, other_pythons, to_pin
from tests.support.records import record

BROKE = Change("1.0", "2.0", good_package="toy")
FIXED = Change("3.0", "2.0", direction="fixed", good_package="toy")


def test_the_pin_is_the_fix_only_if_that_ran_clean_on_this_python_and_is_not_yanked():
    def pinned(fix):
        run = to_pin([BROKE, FIXED], [record("1.0", "clean"), record("2.0", "fatal"), fix], "3.11.7")
        return run.version

    assert pinned(record("3.0", "clean")) == "3.0"
    for fix in (record("3.0", "error"), record("3.0", "clean", yanked=True), record("3.0", "clean", "3.12.1")):
        assert pinned(fix) == "1.0"


def test_a_repro_that_never_ran_is_not_said_to_pass():
    runs = [record("1.0", "error", refusal=True, signature="unknown flag"), record("2.0", "unavailable")]
    said = nowhere("bug", runs, fails_at_home=False, out_of_time=False)
    assert said == "bug did not reach its code on any build, so nothing is known: unknown flag."


def test_the_interpreter_is_suspected_only_where_the_same_build_passes():
    failure = record("2.0", "error", "3.13.0")
    assert other_pythons(failure, [record("1.0", "clean")]) is None
    assert other_pythons(failure, [record("2.0", "clean")]).endswith("toy==2.0 --good 3.11.7 --bad 3.13.0")
