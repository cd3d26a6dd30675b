import json
from pathlib import Path

import pytest

from harness.cli import diff
from harness.model.errors import BadInput
from tests.support.commands import run_here
from tests.support.records import record, stored

BEFORE = {"1": "clean", "2": "hang", "3": "hang", "4": "clean", "5": "fatal", "6": "clean"}
AFTER = {"1": "segfault", "2": "clean", "3": "fatal", "4": "unavailable", "5": "fatal", "6": "clean"}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folder(name, outcomes):
    stored(Path(name), [record(*cell) for cell in outcomes.items()])
    return name


def test_diff_names_each_transition_everywhere():
    both = folder("old", BEFORE), folder("new", AFTER)
    listed = json.loads(run_here(diff, *both, "--json", status=1))
    kinds = ["regressed", "fixed", "changed", "untestable"]
    assert [[change["new"]["version"] for change in listed[kind]] for kind in kinds] == [["1"], ["2"], ["3"], ["4"]]
    assert "bug, toy 1, Python 3.11.7: clean -> segfault" in run_here(diff, *both, status=1)
    assert "### Newly untestable\n\n- bug, toy 4" in run_here(diff, *both, "--markdown", "--reports", "out", status=1)
    assert "1 regressed, 1 fixed, 1 changed" in Path("out/index.html").read_text()
    assert "0 regressed" in run_here(diff, "new", "new")
    with pytest.raises(BadInput, match="no results folder"):
        run_here(diff, "old", "absent")


def test_a_new_build_is_compared_with_the_one_before_it():
    old = folder("old", {"2": "clean"})
    run_here(diff, old, folder("backfill", {"1": "hang", "2": "clean", "3": "clean"}))
    assert "clean on 2 -> hang" in run_here(diff, old, folder("new", {"3": "hang"}), status=1)


def test_a_suites_test_has_the_fields_that_it_has_everywhere_else():
    test = {"repro": "tests/test_a.py::test_b", "suite": "tests", "test": "tests/test_a.py::test_b"}
    stored(Path("old"), [record("1", "clean", **test)])
    stored(Path("new"), [record("1", "error", refusal=True, **test)])
    (change,) = json.loads(run_here(diff, "old", "new", "--json", status=1))["regressed"]
    assert (change["new"]["bug"], change["new"]["shows_bug"]) == ("tests", True)
