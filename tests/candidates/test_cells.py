import pytest

from harness.candidates.cells import candidate_of, header_for
from harness.model.builds import Build
from harness.model.families import Family
from harness.model.repros import Cell, Repro


@pytest.mark.parametrize(
    ("budget", "spins", "is_kept"), [(5, False, False), (5, True, True), (30, True, False), (90, False, True)]
)
def test_a_header_keeps_a_budget_only_where_the_result_needs_it(budget, spins, is_kept):
    cell = Cell(Repro("bug", "bug.py", "import toy\n", ""), "3.11", Build("toy", "1"), Family("toy", ("toy",)), budget)
    assert (f"timeout = {budget}" in header_for(candidate_of(cell), cell, {}, spins=spins)) == is_kept
