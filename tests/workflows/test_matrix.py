"""`matrix`, end to end, with real uv and tiny wheels."""

import csv

from harness import load_records
from tests.support.project import PYTHON, outcomes
from tests.support.wheels import ABORT, CLEAN, DEADLOCK, RAISE, SEGFAULT, make_history, make_wheel


def test_every_outcome_reaches_the_table_the_records_and_the_dataframe(project):
    make_history(project.wheels, [CLEAN, DEADLOCK, ABORT, SEGFAULT, RAISE, CLEAN])
    make_wheel(project.wheels, "7.0", tag="cp27-cp27m-win32")
    make_wheel(project.wheels, "8.0", requires=["absent"])
    expected = ["clean", "hang", "fatal", "segfault", "error", "clean", "unavailable", "unavailable"]
    shown = project.run(*project.matrix_words())
    assert "Plan: 8 cells" in shown.stderr
    assert f"toy 2.0 to 4.0 hang on Python {PYTHON}, and die with a fatal error on Python {PYTHON}, and" in shown.stdout
    with (project.folder / "reports/compatibility.csv").open() as table:
        assert [row[PYTHON] for row in csv.DictReader(table)] == expected
    frame = load_records(project.folder / "results")
    assert list(frame["outcome"]) == expected
    assert list(frame["reason"].str.partition(":")[0][-2:]) == ["no wheel", "dependencies cannot be resolved"]
    assert frame["installed"][0] == {"toy": "1.0"}


def test_workarounds_are_measured_where_the_repro_fails(project):
    make_history(project.wheels, [CLEAN, ABORT])
    header = '# /// script\n# [tool.repro-matrix.workarounds]\n# skip = "Do less"\n# hope = "Hope"\n# ///\n'
    project.write("bug.py", header + "import sys, toy\n'skip' in sys.argv or toy.run()\n")
    measured = project.json(*project.matrix_words("--workarounds"))
    assert outcomes(measured["cells"]) == ["clean", "fatal"]
    found = [(cell["version"], cell["workaround"], cell["outcome"]) for cell in measured["workarounds"]]
    assert found == [("2.0", "skip", "clean"), ("2.0", "hope", "fatal")]
