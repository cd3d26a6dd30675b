"""What a triage's bisection runs, and what it spares."""

import json
from unittest.mock import patch

from tests.support.project import pairs
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


def counted(project, bodies, **details):
    """A history whose runs each leave their version in a file. Gives a function that takes those out."""
    log = project.write("runs.txt", "")
    note = f"open({str(log)!r}, 'a').write(VERSION + ' ')\n"
    make_history(project.wheels, [note + body for body in bodies], **details)

    def take():
        versions = log.read_text().split()
        log.write_text("")
        return versions

    return take


def test_asked_again_it_makes_no_run_and_gives_the_same_answer(quick):
    runs = counted(quick, [CLEAN, ABORT, ABORT, CLEAN])
    first = json.loads(quick.triage("bug.py", "--bad", "3.0").stdout)
    made = runs()
    assert made[0] == "3.0" and [made.count(version) for version in ("1.0", "2.0", "3.0", "4.0")] == [3, 3, 3, 3]
    again = json.loads(quick.triage("bug.py", "--bad", "3.0").stdout)
    assert runs() == [] and again["changes"] == first["changes"]
    quick.triage("bug.py", "--bad", "3.0", "--fresh")
    assert sorted(runs()) == sorted(made)


def test_with_both_ends_the_first_finding_follows_one_run(quick):
    counted(quick, [CLEAN, ABORT])
    shown = quick.triage("bug.py", "--good", "1.0", "--bad", "2.0").stderr
    before, finding, _ = shown.partition("So far it matches no known bug.")
    assert finding and "Fails on toy 2.0" in before and "toy 1.0" not in before
    assert "toy has no build 0.5" in quick.triage("bug.py", "--good", "0.5", "--bad", "2.0", status=2).stderr


def test_a_build_that_was_stopped_early_gets_no_verdict(quick, monkeypatch):
    monkeypatch.setattr("harness.search.spins.short_budget", lambda *_: 0.25)
    runs = counted(quick, [CLEAN, *["while True: pass"] * 4])
    words = "bug.py", "--good", "1.0", "--bad", "5.0", "--timeout", "0.5"
    found = json.loads(quick.triage(*words).stdout)
    assert pairs(found) == [("1.0", "2.0")]
    steps = {step["version"]: step["label"] for step in found["trail"]}
    assert steps == {"1.0": "clean", "2.0": "hang", "3.0": "probably hangs: stopped after 0.25 s", "5.0": "hang"}
    assert ",3.0," not in (quick.folder / "reports/compatibility.csv").read_text()
    runs()
    assert pairs(json.loads(quick.triage(*words).stdout)) == pairs(found) and runs() == []


COMPILER = """
import os, sys
if "--mlir-print-ir-before-all" in sys.argv:
    print("// -----// IR Dump Before Pass (guilty) //----- //\\nfunc @f\\n", file=sys.stderr)
os.abort()
"""


def test_a_compilers_pass_is_sought_after_the_first_finding_and_only_once(quick):
    runs = counted(quick, ["import sys; sys.exit('x.mlir:1:1: error: no such type')", COMPILER], tools=["toy-opt"])
    quick.write("case.mlir", "// RUN: toy-opt %s\nmodule {}\n")
    words = "triage", "case.mlir", "--package", "toy", "--bad", "2.0", "--json", *quick.sources
    with patch("harness.workflows.triage.run._look_closer", lambda _, __, found, *rest: found):
        shown = quick.run(*words, status=1)
        assert shown.stderr.index("So far it matches no known bug") < shown.stderr.index("to see in which pass")
        (bad,) = (probe for probe in json.loads(shown.stdout)["probes"] if probe["version"] == "2.0")
        assert (bad["last_pass"], bad["counts"]) == ("guilty", {"fatal": 1})
        assert runs().count("2.0") == 2
        quick.run(*words, status=1)
        assert runs() == []


def test_a_package_that_explains_nothing_gives_way_to_the_next(quick):
    """It is kit that raises, at what zoo 2.0 hands it."""
    make_wheel(quick.wheels, "1.0", "import zoo\nassert zoo.VERSION == '1.0'", name="kit")
    make_history(quick.wheels, [CLEAN, CLEAN], name="zoo")
    quick.write("bug.py", "import kit, zoo\nkit.run()\n")
    done = quick.triage("bug.py")
    found = json.loads(done.stdout)
    assert "No build of kit is good" in done.stderr
    assert (pairs(found)[0], found["pin"][0]) == (("1.0", "2.0"), "zoo==1.0")


def test_after_many_builds_with_none_good_the_other_packages_are_only_named(quick, monkeypatch):
    monkeypatch.setattr("harness.workflows.triage.window.MOST_BEFORE_ANOTHER_PACKAGE", 1)
    make_wheel(quick.wheels, "1.0", "import zoo\nassert zoo.VERSION == '1.0'", name="kit")
    make_history(quick.wheels, [CLEAN, CLEAN], name="zoo")
    quick.write("bug.py", "import kit, zoo\nkit.run()\n")
    assert "the search did not go on to zoo" in quick.triage("bug.py", status=1).stderr
