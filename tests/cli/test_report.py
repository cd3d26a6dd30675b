from tests.support.records import record, stored


def test_a_baseline_replaces_the_latest_run_as_what_changes_are_since(project):
    stored(project.folder / "old", [record("1", "clean")])
    stored(project.folder / "results", [record("1", "hang")])
    summary = project.folder / "reports/summary.md"
    project.run("report")
    assert "regressed" not in summary.read_text()
    project.run("report", "--baseline", "old")
    assert "1 regressed" in summary.read_text()
    assert "no results folder" in project.run("report", "--baseline", "absent", status=2).stderr
