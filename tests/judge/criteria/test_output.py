import json

from harness.judge import judge_for
from harness.model.judging import Judging
from tests.support.probing import probe
from tests.support.records import record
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


def test_rows_that_come_in_any_order_are_compared_sorted():
    def printing(outputs, rows, runs=2):
        return record("1", "clean", outputs=tuple(outputs), sorted_outputs=(rows,), counts={"clean": runs})

    judge = judge_for(judging=Judging(same_output=True))
    varying, steady = judge.with_baseline(printing("ab", "rows")), judge.with_baseline(printing("a", "rows"))
    assert [varying.rule(printing("c", rows)).meaning for rows in ("rows", "other")] == ["good", "bad"]
    assert steady.rule(printing("c", "rows")).wants_more and steady.rule(printing("c", "rows", runs=8)).is_bad
