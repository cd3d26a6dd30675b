from harness.analysis.runs import last_run, record_of_step
from harness.model.bisections import Bisection, Step
from tests.support.records import record, stored


def test_the_last_run_is_what_the_latest_command_measured(tmp_path):
    stored(tmp_path, [record("1", "hang", repro="earlier")])
    results = stored(tmp_path, [record("2", "hang"), record("2", "hang"), record("3", "clean", "3.12.1")])
    found = last_run(results.records)
    assert (found.cells, found.repros, found.builds, found.pythons) == (2, ["bug"], "toy 2 and 3", "3.11-3.12")
    assert found.ended == results.records[-1].filing.measured_at


def test_a_step_has_the_evidence_of_its_own_run(tmp_path):
    others = [record("1", "fatal", "3.13.0"), record("1", "clean", workaround="calm"), record("1", "error", held=True)]
    results = stored(tmp_path, [record("1", "hang"), record("1", "clean"), *others])
    results.add_bisection(Bisection("bug", "toy", "3.11.7", "", True))
    results = stored(tmp_path, [record("1", "segfault")])

    def counts(version, **more):
        found = record_of_step(results.records, results.bisections[0], Step(version, "", 1, "bad", **more))
        return found and found.measures.counts

    assert (counts("1"), counts("1", held=True), counts("2")) == ({"hang": 1, "clean": 1}, {"error": 1}, None)
