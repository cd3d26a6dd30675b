import pytest

from harness.config.header import Expect
from tests.support.records import record

PYTHONS = ["3.11.2", "3.11.7", "3.13.0", "3.13.0t"]


@pytest.mark.parametrize(
    ("wanted", "covered"),
    [
        (">=3.11.4", PYTHONS[1:]),
        ("<=3.11", PYTHONS[:2]),
        ("3.11.2", PYTHONS[:1]),
        (">3.11", PYTHONS[2:]),
        ("3.13t", PYTHONS[3:]),
    ],
)
def test_an_expectation_can_name_a_patch_release_or_free_threading(wanted, covered):
    expected = Expect(builds="toy", outcome="hang", python=wanted).load()
    assert [python for python in PYTHONS if expected.covers(record("1", "hang", python))] == covered
