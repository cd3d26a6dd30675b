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
    assert (row(table, "3.11"), row(table, "3.13"), row(table, "")) == ("CBbBC?", "cbbbc?", "CBbBC?")


def test_a_bug_that_spares_one_python(tmp_path):
    records = [record(version, "segfault", NEW) for version in "1234"] + [record(v, "clean") for v in "13"]
    table = table_of(tmp_path, records)
    assert (row(table, "3.11"), row(table, "3.13")) == ("CcC?", "BBBB")
    assert (table.best("3.11").requirement, table.best("3.13")) == ("toy==3", None)


def test_a_pass_on_a_spared_python_says_nothing_of_the_others(tmp_path):
    records = [record("1", "hang"), record("2", "clean"), record("2", "hang", NEW), record("3", "clean")]
    assert row(table_of(tmp_path, records), "3.13") == "bB?"


def test_no_build_wins_by_being_measured_less_or_by_luck(tmp_path):
    records = [record(v, outcome, repro="a") for v, outcome in {"1": "hang", "2": "clean", "3": "clean"}.items()]
    records += [record("1", "fatal", counts={"fatal": 1, "clean": 1}), record("2", "clean", counts={"clean": 20})]
    table = table_of(tmp_path, [*records, record("3", "clean")])
    assert (row(table, "3.11"), table.best("3.11").requirement) == ("BC?", "toy==2")
