import json
from unittest.mock import Mock

import pytest

from harness.judge import judge_for
from harness.model.repros import Repro
from harness.workflows.triage.scout import Scout
from tests.support.lines import ending
from tests.support.wheels import CLEAN, make_history


def test_no_build_is_installed_after_a_syntax_error(quick):
    make_history(quick.wheels, [CLEAN] * 5)
    quick.write("bug.py", "import toy\nif toy.run()\n    pass\n")
    found = json.loads(quick.triage("bug.py", status=1).stdout)
    assert len(found["probes"]) == 1 and "SyntaxError" in found["answer"]


def scout_of(row, imports=()):
    """Its cells are pairs of a position in a row of ENDINGS and a Python. `tried` has those that were run."""
    repro = Repro("bug", "bug.sh", "", "", imports=imports, language="shell")
    scout = Scout(Mock(**{"local.jobs": 2}), Mock(seconds=600), repro)
    scout.fitting = lambda family, builds, python: list(builds)
    scout.cell = lambda family, build, python: Mock(build=build, python=python)

    def measure(cells):
        records = [ending(row[cell.build], str(cell.build), python=cell.python) for cell in cells]
        scout.tried += records
        return records

    scout.measure = measure
    return scout


def test_the_newest_builds_that_refuse_alike_are_not_all_installed():
    row = "R" * 20 + "AB...."
    scout = scout_of(row)
    first_failure = scout.look(Mock(is_python=False), range(len(row)), ["3.11"], judge_for(), described=False)
    assert first_failure.record.version == "20" and len(scout.tried) <= 12


@pytest.mark.parametrize(("imports", "pythons"), [((), {"3.11"}), (("mlir",), {"3.11", "3.12"})])
def test_a_channels_tool_is_tried_on_one_python(imports, pythons):
    scout = scout_of("...", imports)
    family = Mock(is_python=False, channel="conda-forge")
    assert scout.look(family, range(3), ["3.11", "3.12"], judge_for(), described=False) is None
    assert {record.python for record in scout.tried} == pythons
