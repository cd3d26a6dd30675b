import pytest

from harness.analysis.examples import run_to_try, wrong_values
from harness.analysis.overview import Overview
from harness.model.judging import Judging
from harness.model.repros import Repro
from tests.support.records import record, stored


def asked(question, folder, records, repros):
    overview = Overview(stored(folder, records, repros))
    return question(overview, overview.by_bug[0])


def test_the_run_to_try_is_of_the_lightest_repro_and_a_build_that_uv_can_install(tmp_path):
    repros = [Repro("a", "a.py", "", "", bug="B", requirements=("torch",)), Repro("bug", "bug.py", "", "", bug="B")]
    records = [record("1", "fatal"), record("2", "hang"), record("2", "fatal", "3.13.0")]
    records += [record("3", "fatal", channel="conda-forge"), record("4", "fatal", repro="a")]
    found = asked(run_to_try, tmp_path, records, repros)
    assert (found.repro, found.version, found.python) == ("bug", "2", "3.11.7")


@pytest.mark.parametrize(
    ("printed", "others", "values"),
    [
        (
            "[FAILED] not the expected (8)\n  expected:\n2xi32=8 4\n  actual:\n2xi32=4 8\n",
            [],
            ("2xi32=8 4", "2xi32=4 8"),
        ),
        ("expected: [1, 2], actual: [2, 1]", [], ("[1, 2]", "[2, 1]")),
        ("it is 0\n", [record("2", "clean", stdout="it is 7\n")], ("it is 7", "it is 0")),
        ("it is 0\n", [], ("output that matches is 7", "it is 0")),
    ],
)
def test_a_wrong_result_has_an_expected_and_an_actual_value(tmp_path, printed, others, values):
    repro = Repro("bug", "bug.py", "", "", judging=Judging(good_if="is 7"))
    found = asked(wrong_values, tmp_path, [record("1", "clean", stdout=printed), *others], [repro])
    assert (found.expected, found.actual) == values
