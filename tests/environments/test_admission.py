import pytest

from harness.environments.admission import Situation, decide


@pytest.mark.parametrize(
    ("now", "decision"),
    [
        (Situation(10, 10, 10, others_building=True), "admit"),
        (Situation(10, 9, 99, others_building=True, any_idle=True), "wait"),
        (Situation(10, 9, 99, usage_is_estimate=True, any_idle=True), "recount"),
        (Situation(10, 9, 99, any_idle=True, any_built=True), "evict"),
        (Situation(10, 9, 99, any_built=True), "wait"),
        (Situation(10, 9, 99), "sweep"),
        (Situation(10, 4, 4), "full"),
    ],
)
def test_the_cheapest_remedy_comes_first(now, decision):
    assert decide(now) == decision
