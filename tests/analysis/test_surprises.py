import pytest

from harness.analysis.surprises import surprise
from harness.model.repros import Expectation, Repro
from tests.support.records import record


@pytest.mark.parametrize(
    ("seen", "flaky", "found"),
    [
        (record("2.0", "fatal"), False, None),
        (record("3.0", "clean"), False, None),
        (record("2.0", "clean", python="3.12.1"), False, None),
        (record("2.0", "unavailable"), False, None),
        (record("2.0", "clean"), True, None),
        (record("3.0", "fatal"), False, "new failure"),
        (record("2.0", "clean"), False, "known failure has gone"),
        (record("2.0", "hang"), False, "different failure"),
        (record("2.0", "fatal", phase="exit"), False, "different failure"),
        (record("2.0", "fatal", signature="other"), False, "different failure"),
        (record("2.0", "fatal", counts={"fatal": 3, "hang": 1}), True, "different failure"),
        (record("2.0", "fatal", counts={"fatal": 3, "clean": 1}), False, "known failure is now flaky"),
    ],
)
def test_surprises(seen, flaky, found):
    expected = Expectation(("Toy<3",), ("fatal",), "<=3.11", "body", "^some", flaky)
    said = surprise(Repro("bug", "bug.py", "", "", expectations=(expected,)), seen)
    assert (said and said.partition(":")[0]) == found
