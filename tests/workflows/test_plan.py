from harness.model.builds import Build, Family
from harness.model.repros import Cell, Expectation, Repro
from harness.workflows.plan import in_running_order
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


def test_cells_that_are_expected_to_hang_start_first():
    repro = Repro("bug", "bug.py", "", "", expectations=(Expectation(("toy==2",), ("hang",), python="<3.12"),))
    places = [("1", "3.11"), ("2", "3.11"), ("2", "3.13"), ("3", "/some/venv")]
    cells = [Cell(repro, python, Build("toy", version), Family("toy", ("toy",)), 30) for version, python in places]
    assert in_running_order(cells, []) == [cells[1], cells[0], *cells[2:]]
