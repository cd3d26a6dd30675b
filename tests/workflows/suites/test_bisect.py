"""The commands, on a suite of lit's tests, which needs nothing installed but a tiny wheel."""

import json
import shlex

import pytest

from tests.support.project import PYTHON
from tests.support.wheels import make_wheel

TOOL = """#!/bin/sh
echo "{n} $1" >> "$LOG"
case $1 in
  mul) [ {n} -lt 2 ] || kill -ABRT $$ ;;
  neg|sub) [ {n} -lt 4 ] || {{ echo "error: no result" >&2; exit 1; }} ;;
  --old) [ {n} -lt 4 ] || {{ echo "Unknown command line argument '--old'." >&2; exit 1; }} ;;
  view) [ {n} -ge 3 ] ;;
  coin) [ {n} -lt 4 ] || [ $(($(grep -c "4 coin" "$LOG") % 2)) = 0 ] ;;
esac
"""


@pytest.fixture
def words(project):
    for n in range(5):
        make_wheel(project.wheels, f"1.{n}", files={f"toy-1.{n}.data/scripts/toy-opt": TOOL.format(n=n)})
    for name in ("add", "mul", "neg", "sub", "--old", "view", "coin"):
        project.write(f"t/{name.strip('-')}.mlir", f"// RUN: toy-opt {name}\n")
    log = f"--env=LOG={project.folder / 'log'}"
    return ["--suite", "t", "--python", PYTHON, "--stacks", "never", "--jobs", "1", log, *project.sources]


def test_each_changed_test_gets_its_edge_and_matrix_agrees(project, words):
    answer = project.json("bisect", *words, "--package", "toy", "--good", "1.0")
    assert [(change["good"], change["bad"], *change["tests"]) for change in answer["changes"]] == [
        ("1.1", "1.2", "t/mul.mlir"),
        ("1.3", "1.2", "t/view.mlir"),
        ("1.3", "1.4", "t/neg.mlir", "t/sub.mlir"),
        ("1.3", "1.4", "t/old.mlir"),
    ]
    assert answer["flaky"] == ["t/coin.mlir"] and len(answer["bug_reports"]) == 3
    ran = set((project.folder / "log").read_text().splitlines())
    assert {line for line in ran if line.startswith("1 ")} == {"1 mul"} and "2 add" not in ran
    triage = f"repro-matrix triage t/mul.mlir --package toy --python {PYTHON} --good 1.1 --bad 1.2"
    assert shlex.split(answer["changes"][0]["triage"])[:11] == triage.split()

    done = project.run("matrix", *words, "--build", "toy==1.0", "--build", "toy==1.1", "--build", "toy==1.4")
    assert "the flag --old was removed\n    t/old.mlir" in done.stdout and done.stderr.count("cached") == 2
    assert done.stdout.endswith("nothing fails that passes on 1.0 is toy 1.1.\n")
    cells = json.loads((project.folder / "reports/records.json").read_text())["cells"]
    assert [cell["outcome"] for cell in cells if (cell["repro"], cell["version"]) == ("t/mul.mlir", "1.4")] == ["fatal"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("bisect --package toy", "with --good"),
        ("bisect --package toy --good 1.4", "no build is newer"),
        ("bisect --good 1.0 --flaky", "--flaky is for one repro"),
        ("matrix", "name the builds"),
        ("matrix --build toy --good 9", "not among the builds"),
        ("matrix --build toy --fail-on x", "--fail-on is for one repro"),
        ("matrix --build toy --junit bug.py", "was not written by repro-matrix"),
        ("check --build toy --bisect", "--baseline"),
        ("check --build toy --baseline typo", "no results folder typo"),
    ],
)
def test_bad_input_is_refused(project, words, command, message):
    assert message in project.run(*command.split(), *words, status=2).stderr
