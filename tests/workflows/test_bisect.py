"""`bisect`, end to end, with real uv and tiny wheels."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.project import PYTHON, pairs
from tests.support.wheels import ABORT, CLEAN, RAISE, SEGFAULT, make_history, make_wheel

WINDOW = [CLEAN, CLEAN, CLEAN, ABORT, ABORT, ABORT, CLEAN, CLEAN]
BOTH_EDGES = [("3.0", "4.0"), ("7.0", "6.0")]


def every(nth, counter):
    """Fails on each `nth` run: flaky, but the same each time."""
    return f"import os\nwith open({str(counter)!r}, 'ab', 0) as f: f.write(b'x'); f.tell() % {nth} or os.abort()"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--good", "v1.0", "--bad", "6"], BOTH_EDGES[:1]),
        (["--good", "8.0", "--bad", "4.0"], BOTH_EDGES[1:]),
        (["--bad", "5.0"], BOTH_EDGES),
        (["--good", "2.0"], BOTH_EDGES),
        ([], BOTH_EDGES),
    ],
)
def test_each_way_of_asking(project, words, expected):
    make_history(project.wheels, WINDOW)
    answer = project.bisect(*words)
    assert pairs(answer) == expected
    for change in answer["changes"]:
        assert (change["untested"], change["confidence"]) == ([], None)
        assert "assuming determinism" in change["sentence"]
        for version in (change["good"], change["bad"]):
            assert sum(sum(p["counts"].values()) for p in answer["probes"] if p["version"] == version) >= 3


def test_a_search_starts_from_stored_results_but_confirms_with_real_runs(project):
    make_history(project.wheels, WINDOW)
    project.matrix()
    probes = project.bisect("--good", "1.0", "--bad", "6.0")["probes"]
    assert {probe["version"] for probe in probes if not probe["cached"]} == {"3.0", "4.0"}


def test_an_edge_that_does_not_exist_is_open(project):
    make_history(project.wheels, [RAISE, ABORT, ABORT])
    older, newer = project.bisect("--bad", "3.0")["changes"]
    assert (older["good"], older["bad"], older["untested"]) == (None, "2.0", ["1.0"])
    assert "ValueError: planted" in older["reason"]
    assert (newer["good"], newer["reason"]) == (None, "3.0 is the newest build there is")


def test_skips_that_hide_the_culprit_give_an_interval(project):
    make_history(project.wheels, [CLEAN, CLEAN, SEGFAULT, RAISE, ABORT, ABORT])
    make_wheel(project.wheels, "4.5", tag="cp27-cp27m-win32")
    make_wheel(project.wheels, "4.6", requires=["absent"])
    (change,) = project.bisect("--good", "1.0", "--bad", "6.0")["changes"]
    assert (change["good"], change["bad"], change["untested"]) == ("2.0", "5.0", ["3.0", "4.0", "4.5", "4.6"])


@pytest.mark.parametrize(
    ("bodies", "words", "expected"),
    [
        ([RAISE, "{}[0]", ABORT, ABORT], [], ("2.0", "3.0", [])),
        ([CLEAN, "{}[0]", RAISE, RAISE], [], ("1.0", "3.0", ["2.0"])),
        (
            [CLEAN, f"print('clue', flush=True); {SEGFAULT}", RAISE, "exit('clue')"],
            ["--match", "cl.e"],
            ("1.0", "2.0", []),
        ),
    ],
    ids=["errors are good if the good end is one", "an error needs its signature", "match overrides"],
)
def test_what_counts_as_the_same_bug(project, bodies, words, expected):
    make_history(project.wheels, bodies)
    (change,) = project.bisect("--good", "1.0", "--bad", "4.0", *words)["changes"]
    assert (change["good"], change["bad"], change["untested"]) == expected


def test_a_signature_that_drifts_is_reported_and_not_skipped(project):
    make_history(project.wheels, [CLEAN, ABORT, "import ctypes; ctypes.pythonapi.Py_FatalError(b'new')"])
    (change,) = project.bisect("--good", "1.0", "--bad", "3.0")["changes"]
    assert change["bad"] == "2.0"
    assert any("signature drifts" in note for note in change["notes"])


@pytest.mark.parametrize(
    ("bodies", "message"),
    [
        ([ABORT, ABORT], "toy 1.0 also fails"),
        ([SEGFAULT, ABORT], "toy 1.0 fails in another way"),
        ([ABORT, CLEAN], "ran clean 61 times. The good end does fail: are the two swapped?"),
    ],
)
def test_ends_that_are_not_as_claimed_stop_the_search(project, bodies, message):
    make_history(project.wheels, bodies)
    answer = project.bisect("--good", "1.0", "--bad", "2.0", status=1)
    assert (answer["changes"], answer["bug_report"]) == ([], None)
    assert message in answer["answer"]


@pytest.mark.parametrize("guilty", ["toy", "dep"])
def test_the_final_pair_is_confirmed_with_all_else_equal(project, index, guilty):
    for name, others in (("toy", ["dep"]), ("dep", [])):
        make_history(project.wheels, [CLEAN, ABORT if name == guilty else CLEAN], name=name, requires=others)
        index.uploaded |= {f"{name}-1.0": "2020-01-01", f"{name}-2.0": "2021-01-01"}
    project.write("bug.py", "import dep, toy\ndep.run()\ntoy.run()\n")
    answer = project.bisect("--good", "2020-06-30", "--bad", "2021-01-01", status=int(guilty == "dep"))
    assert pairs(answer) == [("1.0", "2.0")] * (guilty == "toy")
    assert ("The build is not the cause" in answer["answer"] and "dep 1.0 (good) vs 2.0" in answer["answer"]) == (
        guilty == "dep"
    )
    assert ",1.0,clean" in (project.folder / "reports/compatibility.csv").read_text()


def test_what_cannot_be_held_equal_is_listed(project):
    for version, body in (("1.0", CLEAN), ("2.0", ABORT)):
        make_wheel(project.wheels, version, body, requires=[f"dep=={version}"])
        make_wheel(project.wheels, version, name="dep")
    (change,) = project.bisect("--good", "1.0", "--bad", "2.0")["changes"]
    assert "These differ too: dep 1.0 (good) vs 2.0 (bad)." in change["notes"][0]


def test_a_flaky_bug_is_noticed_and_answered_with_a_confidence(project):
    make_history(project.wheels, [CLEAN, CLEAN, *(every(n, project.folder / f"count{n}") for n in (15, 9, 3))])
    answer = project.bisect("--good", "1.0", "--bad", "5.0")
    assert pairs(answer) == [("2.0", "3.0")]
    assert answer["changes"][0]["confidence"] >= 0.99


def test_a_rare_failure_beside_a_steady_one_is_caught_by_sampling(project):
    make_history(project.wheels, [CLEAN, every(3, project.folder / "count"), ABORT])
    assert pairs(project.bisect("--good", "1.0", "--bad", "3.0", "--confidence", "0.8")) == [("1.0", "2.0")]


def test_a_good_end_that_fails_now_and_then_leaves_no_culprit(project):
    make_history(project.wheels, [every(12, project.folder / "count"), ABORT])
    answer = project.bisect("--good", "1.0", "--bad", "2.0", "--flaky", status=1)
    assert answer["changes"] == []
    assert "toy 1.0 also fails in 1 of" in answer["answer"]


def test_a_confidence_that_was_not_reached_is_said(project):
    make_history(project.wheels, ["import time; time.sleep(0.1)", ABORT])
    answer = project.bisect("--good", "1.0", "--bad", "2.0", "--flaky", "--time-limit", "0.1", status=1)
    assert answer["changes"][0]["confidence"] < 0.99
    assert "NOT reached" in answer["answer"]


def test_prereleases_are_mentioned_or_searched_and_yanked_builds_labelled(project, index):
    for version, body in {"1.0": CLEAN, "2.0a1": CLEAN, "2.0rc1": ABORT, "2.0": ABORT}.items():
        make_wheel(project.wheels, version, body)
    index.yanked = {"2.0"}
    (change,) = project.bisect("--good", "1.0", "--bad", "2.0")["changes"]
    assert "broke in toy 2.0 (yanked)" in change["sentence"]
    assert "2 pre-releases between these two could narrow the answer: add --pre." in change["notes"]
    assert pairs(project.bisect("--good", "1.0", "--bad", "2.0", "--pre")) == [("2.0a1", "2.0rc1")]
    assert pairs(project.bisect("--good", "1.0", "--bad", "2.0rc1")) == [("2.0a1", "2.0rc1")]


def test_a_family_is_one_history_across_a_rename(project):
    make_wheel(project.wheels, "20230101.1", name="old", files={"toy/__init__.py": "def run(): pass"})
    make_wheel(project.wheels, "20240101.2", name="old", files={"toy/__init__.py": "def run(): pass"})
    make_wheel(project.wheels, "1.0", ABORT, files={"toy/commit.txt": "ab" * 20})
    commits = "repository: 'https://example.org/toy', commit-file: toy/commit.txt, refs: {ref: 'v{version}'}"
    project.write("matrix.yaml", f"families:\n  toys: {{packages: [old, toy], {commits}}}\n")
    (change,) = project.bisect("--good", "20230101.1", "--bad", "1.0")["changes"]
    assert (change["good_package"], change["good_date"], change["bad"]) == ("old", "2024-01-01", "1.0")
    assert (change["compare"], change["exact"]) == (f"https://example.org/toy/compare/v20240101.2...{'ab' * 20}", True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--good", "1.1", "--bad", "2.0"], "--good: toy has no build 1.1. Nearest: 1.0. Valid: 1.0, 2.0, 3.0."),
        (["--good", "2", "--bad", "v2.0"], "the same build"),
        (
            ["--good", "1.0", "--bad", "3.0"],
            f"its wheels are for: cp27. Builds with wheels for Python {PYTHON}: 1.0, 2.0.",
        ),
        (["--good", "2020-13-01"], "is not a date"),
        (["--bad", "2020-01-01"], "These builds have no dates"),
        (["--match", "("], "is not a regular expression"),
        (["--package", "torch-mlir"], "bisecting torch-mlir takes nightlies (--nightly) or local wheels"),
    ],
)
def test_bad_bounds_list_what_exists(project, words, message):
    make_history(project.wheels, [CLEAN, ABORT])
    make_wheel(project.wheels, "3.0", tag="cp27-cp27m-win32")
    assert message in project.run(*project.bisect_words(*words), status=2).stderr


@pytest.mark.parametrize("comment", ['it\'s "$HOME" `x` ```\\n 100%!', "tab\tand\x1b escape"])
def test_the_bug_reports_command_shows_the_failure_in_an_empty_folder(project, tmp_path, comment):
    make_history(project.wheels, [CLEAN, RAISE])
    project.write("it's a bug.py", f"import toy  # {comment}\ntoy.run()\n")
    answer = project.bisect("--good", "1.0", "--bad", "2.0", "--repro", "it's a bug.py")
    (command,) = re.findall(r"^`{3,}sh\n(.*)\n`", (project.folder / answer["bug_report"]).read_text(), re.MULTILINE)
    empty = tmp_path / "empty"
    empty.mkdir()
    env = project.env | {"PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}", "UV_OFFLINE": "1"}
    env["UV_CACHE_DIR"] = str(tmp_path / "uv")
    pasted = subprocess.run(command, shell=True, cwd=empty, env=env, capture_output=True, text=True)
    assert (pasted.returncode, pasted.stdout) == (1, "exit status 1\n")
    assert "ValueError: planted" in pasted.stderr
    assert (empty / "it's a bug.py").read_bytes() == (project.folder / "it's a bug.py").read_bytes()


def test_the_printed_header_makes_a_script_part_of_the_corpus(project):
    make_history(project.wheels, [CLEAN, "raise OSError('a (b) \"c\"')", "raise OSError('a (b) \"c\"')", CLEAN])
    header = project.bisect("--bad", "2.0")["header"]
    assert 'builds = ["toy>=2.0,<=3.0"]' in header
    project.write("repros/new.py", header + "\nimport toy\ntoy.run()\n")
    project.write("matrix.yaml", f"pythons: {PYTHON}\nprofiles:\n  default: {{builds: toy}}\n")
    assert "0 surprises in 4 cells" in project.run("check", *project.sources).stdout
