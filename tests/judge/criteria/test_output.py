import json

from tests.support.probing import probe
from tests.support.wheels import make_history


def test_output_that_differs_between_two_runs_gives_no_answer(project):
    make_history(project.wheels, ["import os; print(os.urandom(8))"] * 2)
    answer = project.bisect("--good", "1.0", "--bad", "2.0", "--same-output", status=1)
    assert (answer["changes"], "differs between two runs" in answer["answer"]) == ([], True)


def test_probe_compares_with_a_saved_run(project):
    code = f"print(open({str(project.write('value', '1'))!r}).read())"
    project.write("good.json", json.dumps(probe(project, code)))
    assert probe(project, code, "--same-output", "--good", "good.json")["taken_as"] == "good"
    project.write("value", "2")
    assert probe(project, code, "--same-output", "--good", "good.json", status=1)["taken_as"] == "bad"
    assert "Give --good" in project.run("probe", "case.py", "--same-output", status=2).stderr
