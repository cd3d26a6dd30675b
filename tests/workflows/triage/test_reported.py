import json
from unittest.mock import Mock, patch

import pytest

from harness.builds.selection import release_named
from harness.model.bisections import Change
from harness.model.builds import Build
from harness.model.judging import Judging
from harness.model.repros import Repeat
from harness.workflows.triage.reported import past_a_yanked_fix
from harness.workflows.triage.scout import Scout
from harness.workflows.triage.start import _pythons
from tests.support.project import pairs
from tests.support.records import record
from tests.support.wheels import ABORT, CLEAN, RAISE, make_history

HISTORY = [Build("toy", version) for version in ("20240226.813", "20240410.859", "3.5.0", "3.6.0", "3.8.0", "3.9.0rc1")]
TOOL = """import sys
if {flag!r} not in sys.argv: sys.exit('Unknown command line argument ' + sys.argv[1])
print(7 if 'slow' in sys.argv else {value})"""


def claiming(**claim):
    lines = "".join(f"# {key} = {json.dumps(value)}\n" for key, value in claim.items())
    return f"# /// script\n# [tool.repro-matrix.claim]\n{lines}# ///\n"


@pytest.mark.parametrize(
    ("written", "release"),
    [
        ("3.6", "3.6.0"),
        ("3.6.0rc20250718", "3.6.0"),
        ("3.9.0rc1", "3.9.0rc1"),
        ("3.7.0.dev5+g12ab", "3.8.0"),
        ("4.0", "3.8.0"),
        ("20240301.820", "20240410.859"),
        ("main", None),
    ],
)
def test_a_version_as_the_reporter_wrote_it_leads_to_a_release(written, release):
    build = release_named(written, HISTORY)
    assert (build and build.version) == release


def test_the_reporters_version_goes_first_then_the_newest_then_the_edges_across_a_renamed_flag(quick):
    builds = [("--old", 7), ("--new", 8), ("--new", 7)]
    make_history(quick.wheels, [TOOL.format(flag=flag, value=value) for flag, value in builds], tools=["toy-run"])
    quick.write("bug.sh", claiming(bad="2.0rc5", control="toy-run --new slow") + "toy-run --new fast\n")
    done = quick.triage("bug.sh")
    found = json.loads(done.stdout)
    assert [probe["version"] for probe in found["probes"][:2]] == ["2.0", "3.0"]
    told = ["Reproduces on toy 2.0", "no known bug", "It passes on toy 3.0, the newest", "broke in toy 2.0"]
    assert sorted(told, key=done.stderr.index) == told
    assert (pairs(found), found["reproduces"]) == ([("1.0", "2.0"), ("3.0", "2.0")], True)
    assert found["claim"]["bad"] == "2.0rc5" and "--new was run as --old where it is refused: 1.0." in found["notes"]


def test_the_claimed_failure_is_sought_beside_a_version_that_fails_in_another_way(quick):
    make_history(quick.wheels, [ABORT, RAISE])
    quick.write("bug.py", claiming(bad="2.0", error="Aborted (core dumped)") + "import toy\ntoy.run()\n")
    done = quick.triage("bug.py", status=1)
    assert "but not as reported" in done.stderr and "Fails on toy 1.0" in done.stderr
    assert json.loads(done.stdout)["reproduces"] is False
    overruled = quick.triage("bug.py", "--bad=2.0", "--match=Error", status=1)
    assert "Fails on toy 2.0" in overruled.stderr and "as reported" not in overruled.stderr


def test_a_claim_that_does_not_reproduce_is_not_met_by_a_far_older_failure(quick):
    make_history(quick.wheels, [ABORT, CLEAN, CLEAN, CLEAN])
    quick.write("bug.py", claiming(bad="4.0", error="Assertion `size > 0' failed.") + "import toy\ntoy.run()\n")
    with patch("harness.search.ends.RETRIES", 1), patch.object(Scout.try_again, "__defaults__", (Repeat(),)):
        done = quick.triage("bug.py", status=1)
    assert "Does not reproduce on toy 4.0" in done.stderr and json.loads(done.stdout)["changes"] == []
    assert "released wheels are mostly built without those" in done.stderr


def test_a_clean_run_does_not_refute_a_report_whose_symptom_was_not_read(quick):
    make_history(quick.wheels, ["print(1)", "print(2)"])
    quick.write("bug.py", claiming(bad="1.0") + "import toy\ntoy.run()\n")
    with patch("harness.search.ends.RETRIES", 1), patch.object(Scout.try_again, "__defaults__", (Repeat(),)):
        done = quick.triage("bug.py", status=1)
    assert "Cannot be confirmed on toy 1.0" in done.stderr and json.loads(done.stdout)["reproduces"] is None
    assert "Its output changes between toy 1.0 and 2.0" in done.stderr


def test_a_third_output_on_the_newest_build_is_not_called_the_same_bug(quick):
    make_history(quick.wheels, ["print(1)", "print('two')"])
    quick.write("bug.py", claiming(bad="1.0", expected="2", actual="1") + "import toy\ntoy.run()\n")
    told = quick.triage("bug.py", status=1).stderr
    assert "It prints something else on toy 2.0" in told and "Not fixed" not in told


def test_a_claimed_error_between_other_errors_is_given_its_versions(quick):
    make_history(quick.wheels, [RAISE, RAISE, "raise TypeError('call this on a subclass')"])
    quick.write("bug.py", claiming(bad="2.0", error="ValueError: planted") + "import toy\ntoy.run()\n")
    assert "This failure was seen from 1.0 to 2.0." in quick.triage("bug.py", status=1).stderr


def test_a_reporters_python_that_is_older_than_all_in_use_comes_last():
    scout = Mock(**{"repro.claim.python": "3.6", "question.python": None, "session.config.pythons": ("3.9", "3.11")})
    scout.pythons.return_value = ["3.6", "3.11", "3.9"]
    assert _pythons(scout, Mock(), [], None) == ["3.11", "3.9", "3.6"]
    scout.pythons.return_value = ["3.6"]
    assert _pythons(scout, Mock(), [], None) == ["3.6"]


@pytest.mark.parametrize(("outcome", "advised"), [("clean", "4"), ("fatal", "2")])
def test_the_release_after_a_yanked_fix_stands_in_for_it_if_it_is_good(outcome, advised):
    builds = [Build("toy", str(number), yanked=number in (2, 3)) for number in range(1, 6)]
    scout = Mock(**{"question.match": None, "repro.judging": Judging(), "releases.return_value": builds})
    scout.session.history.return_value = None, builds
    scout.fitting = lambda family, builds, python: builds[::-1]
    scout.cell = lambda family, build, python: build
    scout.measure = lambda cells: [record(cells[0].version, outcome)]
    first_failure = Mock(**{"cell.family.is_python": False, "record.flaky": False})
    (change,), (run,) = past_a_yanked_fix(scout, first_failure, [Change(good="2", bad="1", direction="fixed")])
    assert (change.good, run.version) == (advised, "4")
