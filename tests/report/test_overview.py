from harness.report.overview import Overview
from tests.support.records import record, stored
from tests.support.wheels import ABORT, make_history


def test_cells_of_an_earlier_script_support_no_conclusion(tmp_path):
    stored(tmp_path, [record("2", "clean", code_digest="old")])
    (topic,) = Overview(stored(tmp_path, [record("1", "hang", code_digest="new")])).by_repro
    assert len(topic.records) == 2
    assert topic.findings["toy"].advice is None


def test_an_edit_that_is_undone_brings_back_the_earlier_evidence(project):
    make_history(project.wheels, ["pass", ABORT, f"import sys\nif 'hard' in sys.argv: {ABORT}"])
    for argument in ("hard", "easy", "hard"):
        project.write("bug.py", f"import sys, toy\nsys.argv.append({argument!r})\ntoy.run()\n")
        project.matrix()
    (found,) = project.json("report")["conclusions"]
    assert (found["bug"], found["family"], found["fixed_in"], found["advice"]) == ("bug", "toy", [], ["toy==1.0"])
