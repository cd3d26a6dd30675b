from harness.report.changes import compare
from tests.support.records import record, stored

BEFORE = {"1": "clean", "2": "hang", "3": "hang", "4": "clean", "5": "fatal", "6": "clean"}
AFTER = {"1": "segfault", "2": "clean", "3": "fatal", "4": "unavailable", "5": "fatal", "6": "clean"}


def folder(project, name, outcomes):
    stored(project.folder / name, [record(*cell) for cell in outcomes.items()])
    return name


def test_diff_names_each_transition_everywhere(project):
    words = ["diff", folder(project, "old", BEFORE), folder(project, "new", AFTER)]
    listed = project.json(*words, status=1)
    kinds = ["regressed", "fixed", "changed", "untestable"]
    assert [[change["new"]["version"] for change in listed[kind]] for kind in kinds] == [["1"], ["2"], ["3"], ["4"]]
    assert "bug, toy 1, Python 3.11.7: clean -> segfault" in project.run(*words, status=1).stdout
    assert (
        "### Newly untestable\n\n- bug, toy 4" in project.run(*words, "--markdown", "--reports", "out", status=1).stdout
    )
    assert "1 regressed, 1 fixed, 1 changed" in (project.folder / "out/index.html").read_text()
    assert "0 regressed" in project.run("diff", "new", "new").stdout
    assert "no results folder" in project.run("diff", "old", "absent", status=2).stderr


def test_a_new_build_is_compared_with_the_one_before_it(project):
    old = folder(project, "old", {"2": "clean"})
    project.run("diff", old, folder(project, "backfill", {"1": "hang", "2": "clean", "3": "clean"}))
    assert "clean on 2 -> hang" in project.run("diff", old, folder(project, "new", {"3": "hang"}), status=1).stdout


def test_a_pass_is_no_fix_of_a_flaky_failure_of_another_script_or_on_another_python():
    failures = [
        record("1", "hang", counts={"hang": 1, "clean": 3}),
        record("2", "hang", code_digest="old"),
        record("3", "hang", "3.11.2"),
    ]
    kinds = compare(failures, [record(version, "clean") for version in "123"]).kinds
    assert (len(kinds["fixed"]), len(kinds["changed"])) == (0, 3)
