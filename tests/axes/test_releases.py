import pytest

from tests.support.project import PYTHON, pairs
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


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


def test_variants_are_searched_apart(project):
    for number in range(4):
        make_wheel(project.wheels, f"1.{number}+cpu")
        make_wheel(project.wheels, f"1.{number}+cu121", ABORT if number > 1 else CLEAN)
    assert pairs(project.bisect("--good", "1.0+cu121", "--bad", "1.3+cu121")) == [("1.1+cu121", "1.2+cu121")]
    shown = project.run(*project.bisect_words("--good", "1.0+cpu", "--bad", "1.3+cu121"), status=2)
    assert "different variants" in shown.stderr
    project.matrix()
    assert [found["fixed_in"] for found in project.json("report")["conclusions"]] == [[], []]


def test_a_dependency_that_broke_an_old_release_is_found_unasked(project, index):
    make_history(project.wheels, ["import dep; dep.run()"] * 2, requires=["dep"])
    make_history(project.wheels, [CLEAN, CLEAN, ABORT, ABORT], name="dep")
    index.uploaded |= {"toy-1.0": "2020-02-01", "toy-2.0": "2020-03-01"}
    index.uploaded |= {f"dep-{number}.0": f"{2019 + number}-01-01" for number in range(1, 5)}
    answer = project.bisect("--good", "1.0", "--bad", "2.0")
    assert [(c["bad_package"], c["good"], c["bad"]) for c in answer["changes"]] == [("dep", "2.0", "3.0")]
    assert "fails with today's" in answer["notes"][0]
    cells = [project.matrix("--deps", deps, build="toy==2.0")[0] for deps in ("dated", "today")]
    assert [(cell["outcome"], cell["installed"]["dep"]) for cell in cells] == [("clean", "1.0"), ("fatal", "4.0")]
