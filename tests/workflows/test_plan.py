import pytest

from tests.support.project import PYTHON, outcomes
from tests.support.wheels import make_history


def test_a_script_of_the_standard_library_needs_no_build(project):
    project.write("bug.py", "import os\nos.abort()\n")
    cells = project.json("matrix", "--repro=bug.py", f"--python={PYTHON}", "--stacks=never", "--no-index")["cells"]
    assert (outcomes(cells), cells[0]["package"], cells[0]["installed"]) == (["fatal"], "python", {})


def test_cells_that_are_compared_stay_in_one_shard(project):
    make_history(project.wheels, ["print(1)", "print(2)", "print(2)", "print(1)"])
    shards = [project.matrix("--same-output", f"--shard={n}/2", f"--results=r{n}") for n in (1, 2)]
    assert [[cell["taken_as"] for cell in cells] for cells in shards] == [["good", "bad", "bad", "good"], []]


@pytest.mark.parametrize("command", ["matrix", "check"])
def test_repros_are_given_as_files_too(project, command):
    for name in "abc":
        project.write(f"{name}.py", "pass")
    cells = project.json(command, "a.py", "b.py", "--repro", "c.py", f"--python={PYTHON}", "--no-index")["cells"]
    assert [cell["repro"] for cell in cells] == ["a", "b", "c"]
