import pytest

from tests.support.project import pairs
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


@pytest.mark.parametrize("guilty", ["toy", "dep"])
def test_the_final_pair_is_confirmed_with_all_else_equal(project, index, guilty):
    for name, others in (("toy", ["dep"]), ("dep", [])):
        make_history(project.wheels, [CLEAN, ABORT if name == guilty else CLEAN], name=name, requires=others)
        index.uploaded |= {f"{name}-1.0": "2020-01-01", f"{name}-2.0": "2021-01-01"}
    project.write("bug.py", "import dep, toy\ndep.run()\ntoy.run()\n")
    answer = project.bisect("--good", "2020-06-30", "--bad", "2021-01-01")
    assert (pairs(answer), answer["changes"][0]["bad_package"]) == ([("1.0", "2.0")], guilty)
    assert any("The build is not the cause" in note for note in answer["notes"]) == (guilty == "dep")
    assert ",1.0,clean" in (project.folder / "reports/compatibility.csv").read_text()


def test_what_cannot_be_held_equal_is_listed(project):
    for version, body in (("1.0", CLEAN), ("2.0", ABORT)):
        make_wheel(project.wheels, version, body, requires=[f"dep=={version}"])
        make_wheel(project.wheels, version, name="dep")
    project.write("bug.py", "import dep, toy\ntoy.run()\n")
    (change,) = project.bisect("--good", "1.0", "--bad", "2.0")["changes"]
    assert "These differ too: dep 1.0 (good) vs 2.0 (bad)." in change["notes"][0]


@pytest.mark.parametrize(("script", "is_held"), [("import toy", False), ("import dep, toy", True)])
def test_a_dependency_is_held_only_if_the_failing_run_opened_it(project, script, is_held):
    for version, body in (("1.0", CLEAN), ("2.0", ABORT)):
        make_wheel(project.wheels, version, body, requires=["dep<2" if version == "1.0" else "dep"])
        make_wheel(project.wheels, version, name="dep")
    project.write("bug.py", f"{script}\ntoy.run()\n")
    answer = project.bisect("--good", "1.0", "--bad", "2.0")
    assert pairs(answer) == [("1.0", "2.0")]
    assert any(step["held"] for step in answer["trail"]) == is_held
    assert ("opened no file of it: dep 1.0 (good) vs 2.0 (bad)" in answer["changes"][0]["notes"][0]) != is_held


def test_a_dependency_that_has_lost_a_module_is_held_though_no_file_of_it_was_opened(project):
    for version, files in (("1.0", {"dep_extra.py": ""}), ("2.0", {})):
        make_wheel(project.wheels, version, "import dep_extra", requires=["dep<2" if version == "1.0" else "dep"])
        make_wheel(project.wheels, version, name="dep", files=files)
    answer = project.bisect("--good", "1.0", "--bad", "2.0")
    assert [change["bad_package"] for change in answer["changes"]] == ["dep"]
