from itertools import cycle
from pathlib import Path

import pytest

from harness.config.repro import read_repro
from harness.model.judging import Judging
from harness.model.records import Evidence, Verdict
from harness.model.repros import Repro
from harness.model.settings import Staging
from harness.runner.comparing import compare_run


def agreement(printed, further, outcome="clean", **judging):
    """`further` are what the runs after the first print, in turn."""
    repro, outputs = Repro("bug", "bug.py", "", "", judging=Judging(**judging)), cycle(further)
    return compare_run(repro, Evidence(stdout=printed), lambda _: (Verdict(outcome), Evidence(stdout=next(outputs))))


@pytest.mark.parametrize(
    ("printed", "controls", "expected"),
    [
        ("[1 2]", ["[1 2]"], "same"),
        ("[1 3]", ["[1 2]"], "different"),
        ("b\na", ["a\nb"], "different"),  # the control's order is steady
        ("b\na", ["a\nb", "a\nb", "b\na"], "same"),
        ("7 in 0.9 s", ["7 in 0.5 s", "7 in 0.6 s"], "same"),
        ("0.9", ["0.5", "0.6"], "unknown"),
        ("", [""], "unknown"),
    ],
)
def test_a_control_decides_apart_from_what_varies_in_it(printed, controls, expected):
    assert agreement(printed, controls, control="ref").agreement == expected


def test_a_control_that_fails_gives_no_answer():
    compared = agreement("1", ["2"], "segfault", control="ref")
    assert compared.agreement == "unknown" and "the control ended in segfault" in compared.why_not


@pytest.mark.parametrize(("further", "expected"), [(["b\na"], "different"), (["b\na", "a\nb"], "same")])
def test_rows_in_another_order_are_right_only_if_the_order_varies(further, expected):
    assert agreement("b\na", further, expected_output="a\nb").agreement == expected


def test_a_record_is_of_one_right_output_and_a_claim_states_one():
    def read(header="", **judging):
        return read_repro(Path("bug.py"), f"{header}print(1)\n", Staging(judging=Judging(**judging)))

    assert len({read().code_digest, read(control="a").code_digest, read(expected_output="a").code_digest}) == 3
    claim = '# /// script\n# [tool.repro-matrix.claim]\n# expected = "2"\n{}# ///\n'
    assert read(claim.format("")).judging == Judging(expected_output="2")
    assert read(claim.format(""), fail_on="1").judging == Judging(fail_on="1")
    assert read(claim.format('# error = "KeyError"\n')).judging == Judging()
