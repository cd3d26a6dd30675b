import pytest

from harness.axes import folders, locks
from harness.axes.question import Question
from tests.support.project import PYTHON, pairs


def make_trees(project, first_bad, numbers):
    project.write(
        "matrix.yaml", f"pythons: {PYTHON}\nfamilies:\n  toy: {{packages: toy, offers: toy-opt, tree: {{}}}}\n"
    )
    project.write("input.mlir", "// RUN: toy-opt %s\n")
    for number in numbers:
        body = "kill -SEGV $$" if number >= first_bad else "true"
        project.write(f"trees/build-{number}/bin/toy-opt", f"#!/bin/sh\n{body}\n").chmod(0o755)


def test_the_folders_beside_the_ends_are_searched_in_natural_order(project):
    make_trees(project, 10, range(7, 13))
    project.write("trees/build-9-notes/readme", "no tree")
    words = ["bisect", "input.mlir", "--stacks=never", *project.sources]
    answer = project.json(*words, "--good", "trees/build-7", "--bad", "trees/build-12")
    assert (pairs(answer), answer["changes"][0]["untested"]) == ([("trees/build-9", "trees/build-10")], [])
    assert answer["header"] is None and f"{project.folder}/trees" not in project.stored_text()

    project.write("trees/build-10/bin/toy-opt", "#!/bin/sh\n: rebuilt\n")
    window = project.json(*words, "--bad", "trees/build-12")
    assert pairs(window) == [("trees/build-10", "trees/build-11"), (None, "trees/build-12")]


@pytest.mark.parametrize(
    ("good", "bad", "axis"),
    [
        ("one", "two", folders),
        (None, "two", folders),
        ("one", "missing/tree", folders),
        ("venv", "other-venv", locks),
        ("venv", "two", locks),
        ("prefix", "two", locks),
        ("old.txt", "two", locks),
        ("1.0", "2.0", None),
    ],
)
def test_a_virtual_environment_is_still_a_lock(tmp_path, monkeypatch, good, bad, axis):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prefix/lib/python3.11/site-packages/toy-1.0.dist-info").mkdir(parents=True)
    for name in ("one/x", "two/x", "1.0/x", "venv/pyvenv.cfg", "other-venv/pyvenv.cfg", "old.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert next((each for each in (folders, locks) if each.is_asked(Question(good, bad))), None) is axis
