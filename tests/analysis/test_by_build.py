from harness.analysis.by_build import build_tables
from harness.analysis.overview import Overview
from harness.model.builds import Build
from tests.support.records import record, stored

OLD, NEW = "3.11.7", "3.13.0"


def table_of(folder, records, history=()):
    results = stored(folder, records)
    results.note_history("toy", [Build("toy", version) for version in history])
    return build_tables(Overview(results))["toy"]


def row(table, python):
    """One bug along the builds: B or C if measured bad or clean, b or c if inferred, and ? if unknown."""
    statuses = [table.bugs(build, python)["bug"] for build in table.builds]
    return "".join("?" if s.state == "unknown" else s.state[0].upper() if s.record else s.state[0] for s in statuses)


def test_a_window_that_only_another_python_ran_is_not_bridged(tmp_path):
    records = [record(version, "clean", python) for version in "15" for python in (OLD, NEW)]
    table = table_of(tmp_path, [*records, record("2", "hang"), record("4", "hang")], "123456")
    assert (row(table, "3.11"), row(table, "3.13"), row(table, "")) == ("CBbBC?", "CbbbC?", "CBbBC?")


def test_a_bug_that_spares_one_python(tmp_path):
    records = [record(version, "segfault", NEW) for version in "1234"] + [record(v, "clean") for v in "13"]
    table = table_of(tmp_path, records)
    assert (row(table, "3.11"), row(table, "3.13")) == ("CcC?", "BBBB")


def test_a_pass_on_a_spared_python_says_nothing_of_the_others(tmp_path):
    records = [record("1", "hang"), record("2", "clean"), record("2", "hang", NEW), record("3", "clean")]
    table = table_of(tmp_path, records)
    assert (row(table, "3.13"), row(table, "3.11"), row(table, "")) == ("bB?", "BCC", "BB?")
    assert table.bugs(Build("toy", "3"))["bug"].basis == "ran only where the bug does not show"


def test_a_clean_run_counts_though_no_run_has_failed_on_its_python(tmp_path):
    table = table_of(tmp_path, [record("1", "hang"), record("3", "clean", NEW)], "123")
    assert (row(table, "3.13"), row(table, "")) == ("b?C", "B?C")


def test_too_few_passes_of_a_flaky_bug_are_said_to_be_that(tmp_path):
    table = table_of(tmp_path, [record("1", "fatal", counts={"fatal": 1, "clean": 1}), record("2", "clean", NEW)])
    statuses = [table.bugs(Build("toy", "2"), python)["bug"] for python in ("3.13", "")]
    assert {(status.state, status.basis, status.record.version) for status in statuses} == {
        ("unknown", "too few runs", "2")
    }
