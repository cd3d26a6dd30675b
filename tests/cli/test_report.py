import json

import pytest

from harness.cli import report
from harness.model.errors import BadInput
from tests.support.commands import run_here
from tests.support.records import record, stored


def test_a_baseline_replaces_the_latest_run_as_what_changes_are_since(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored(tmp_path / "old", [record("1", "clean")])
    stored(tmp_path / "results", [record("1", "hang")])
    summary = tmp_path / "reports/summary.md"
    run_here(report)
    assert "regressed" not in summary.read_text()
    run_here(report, "--baseline", "old")
    assert "1 regressed" in summary.read_text()
    with pytest.raises(BadInput, match="no results folder"):
        run_here(report, "--baseline", "absent")


def test_json_has_the_conclusions(tmp_path):
    stored(tmp_path, [record("1", "hang"), record("2", "clean")])
    printed = run_here(report, "--results", tmp_path, "--reports", tmp_path, "--json")
    (found,) = json.loads(printed)["conclusions"]
    assert (found["bug"], found["family"], found["fixed_in"], found["advice"]) == ("bug", "toy", ["2"], ["toy==2"])
    assert found["sentences"] == ["bad on 1: hang on 3.11; fixed in 2"]


def test_a_users_own_page_stops_the_command_with_status_2(project):
    page = project.write("reports/index.html", "<h1>My site</h1>")
    assert "reports/index.html was not written by repro-matrix" in project.run("report", status=2).stderr
    assert (list(page.parent.iterdir()), page.read_text()) == ([page], "<h1>My site</h1>")
