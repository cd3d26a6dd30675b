from harness.model.builds import Build
from harness.model.families import Family
from harness.model.repros import Cell, Expectation, Repro
from harness.runner.schedule import in_running_order


def test_cells_that_are_expected_to_hang_start_first():
    repro = Repro("bug", "bug.py", "", "", expectations=(Expectation(("toy==2",), ("hang",), python="<3.12"),))
    places = [("1", "3.11"), ("2", "3.11"), ("2", "3.13"), ("3", "/some/venv")]
    cells = [Cell(repro, python, Build("toy", version), Family("toy", ("toy",)), 30) for version, python in places]
    assert in_running_order(cells, []) == [cells[1], cells[0], *cells[2:]]


def test_of_heavy_cells_that_were_never_timed_those_with_more_requirements_start_first():
    repro, family = Repro("bug", "bug.py", "", "", memory_mb=1500), Family("toy", ("toy",))
    cells = [Cell(repro, "3.11", Build("toy", "1"), family, 30, requirements=some) for some in [("a",), ("a", "b")]]
    assert in_running_order(cells, []) == cells[::-1]
