"""Expectations: `check`, the pytest plugin and `affected`."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from uv import find_uv_bin

from harness.model.repros import Expectation, Repro
from harness.workflows.check import surprise
from tests.support.project import PYTHON, outcomes
from tests.support.records import record
from tests.support.wheels import ABORT, CLEAN, make_history

SCRIPT = """# /// script
# [tool.repro-matrix]
# bug = "The planted abort"
# needs = "toy"
# workarounds = {{skip = "Do less", hope = "Hope"}}
# [[tool.repro-matrix.expect]]
# builds = "{builds}"
# outcome = "fatal"
# ///
import sys, toy
"skip" in sys.argv or toy.run()
"""


@pytest.fixture
def corpus(project):
    make_history(project.wheels, [CLEAN, ABORT, CLEAN, CLEAN])
    project.write("matrix.yaml", f"pythons: {PYTHON}\nprofiles:\n  default: {{builds: toy}}\n")
    project.write("repros/planted.py", SCRIPT.format(builds="toy==2.0"))
    project.sources += ["--stacks", "never"]
    return project


@pytest.mark.parametrize(
    ("seen", "flaky", "found"),
    [
        (record("2.0", "fatal"), False, None),
        (record("3.0", "clean"), False, None),
        (record("2.0", "clean", python="3.12.1"), False, None),
        (record("2.0", "unavailable"), False, None),
        (record("2.0", "clean"), True, None),
        (record("3.0", "fatal"), False, "new failure"),
        (record("2.0", "clean"), False, "known failure has gone"),
        (record("2.0", "hang"), False, "different failure"),
        (record("2.0", "fatal", phase="exit"), False, "different failure"),
        (record("2.0", "fatal", signature="other"), False, "different failure"),
        (record("2.0", "fatal", counts={"fatal": 3, "hang": 1}), True, "different failure"),
        (record("2.0", "fatal", counts={"fatal": 3, "clean": 1}), False, "known failure is now flaky"),
    ],
)
def test_surprises(seen, flaky, found):
    expected = Expectation(("Toy<3",), ("fatal",), "<=3.11", "body", "^some", flaky)
    said = surprise(Repro("bug", "bug.py", "", "", expectations=(expected,)), seen)
    assert (said and said.partition(":")[0]) == found


def test_a_wrong_expectation_fails_the_check_and_changes_no_verdict(corpus):
    assert corpus.json("check", *corpus.sources)["surprises"] == []
    corpus.write("repros/planted.py", SCRIPT.format(builds="toy==3.0"))
    checked = corpus.json("check", *corpus.sources, status=1)
    assert outcomes(checked["cells"]) == ["clean", "fatal", "clean", "clean"]
    assert [found["version"] for found in checked["surprises"]] == ["2.0", "3.0"]


def test_a_malformed_header_does_not_hide_the_rest(corpus):
    corpus.write("repros/broken.py", "\n# /// script\n# dependencies = [\n# ///\n")
    shown = corpus.run("check", *corpus.sources, status=2)
    assert "repros/broken.py:3: the header is not valid TOML" in shown.stderr
    assert "0 surprises in 4 cells" in shown.stdout


def test_pytest_collects_one_test_for_each_cell(corpus):
    corpus.write("repros/planted.py", SCRIPT.format(builds="toy>=2.0,<4"))
    words = ["-p", "harness.pytest_plugin", "repros/planted.py", "--junit-xml=out.xml", "-k", "not 4.0"]
    corpus.run(*words, f"--matrix={' '.join(corpus.sources)}", command=[sys.executable, "-m", "pytest"], status=1)
    cases = ElementTree.parse(corpus.folder / "out.xml").iter("testcase")
    failed = {case.get("name"): case.find("failure") is not None for case in cases}
    assert failed == {f"toy-1.0-py{PYTHON}": False, f"toy-2.0-py{PYTHON}": False, f"toy-3.0-py{PYTHON}": True}


def test_affected_names_the_bug_the_way_out_and_what_works(corpus):
    def affected(version, **options):
        uv, venv = [find_uv_bin(), "--no-cache", "--quiet"], corpus.folder / f"venv-{version}"
        subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
        for wheel in corpus.wheels.glob(f"toy-{version}-*"):
            subprocess.run([*uv, "pip", "install", "--no-index", "--python", venv, wheel], check=True)
        return corpus.json("affected", "--python", venv, "--stacks", "never", **options)

    corpus.run("matrix", *corpus.sources)
    (bug,) = affected("2.0")["bugs"]
    assert (bug["bug"], bug["nearest"]) == ("The planted abort", "toy==3.0")
    assert bug["workarounds"] == {"planted": {"skip": "Do less"}}
    assert bug["failed_workarounds"] == {"planted": {"hope": "fatal"}}
    assert affected("3.0")["bugs"] == []
    assert list(affected("none", status=1)["skipped"]) == ["planted"]
