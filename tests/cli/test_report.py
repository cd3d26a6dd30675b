import io
import json

import pytest

from harness.cli import report
from harness.model.errors import BadInput
from tests.support import bugs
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_search_reads_a_long_log_to_its_end_and_writes_nothing(tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    bugs.measure(tmp_path / "results")
    log = "étape terminée\r\n" * 2_000 + bugs.FATAL
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(log.encode(encoding))))
    best = json.loads(run_here(report, "--search", "-", "--json"))["matches"][0]
    assert (best["bug"], best["strong"], best["evidence"][0]) == (bugs.EXIT, True, "message")
    assert [path.name for path in tmp_path.iterdir()] == ["results"]


def test_search_says_why_a_match_is_weak_and_refuses_an_empty_text(tmp_path):
    bugs.measure(tmp_path)
    printed = run_here(report, "--results", tmp_path, "--search", "toy 5.0 hangs at exit after get_from_buffer")
    assert printed.startswith("No strong match") and "but that bug is not in this version" in printed
    with pytest.raises(BadInput, match="needs some text"):
        run_here(report, "--search", " ")
