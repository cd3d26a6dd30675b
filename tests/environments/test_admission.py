import pytest

from harness.environments.admission import Situation, decide


@pytest.mark.parametrize(
    ("now", "decision"),
    [
        (Situation(10, 10, 10, 20, recount_is_due=True, others_building=True), "admit"),
        (Situation(10, 9, 99, 20, recount_is_due=True, any_idle=True), "recount"),
        (Situation(10, 4, 99, 20, others_building=True, any_idle=True), "wait"),
        (Situation(10, 9, 99, 20, others_building=True, usage_is_estimate=True, any_idle=True), "evict"),
        (Situation(10, 9, 99, 20, others_building=True, usage_is_estimate=True), "wait"),
        (Situation(10, 9, 99, 20, usage_is_estimate=True, any_to_be_idle=True), "recount"),
        (Situation(10, 4, 99, 20, any_idle=True, any_to_be_idle=True), "evict"),
        (Situation(10, 9, 99, 20, any_to_be_idle=True), "wait"),
        (Situation(10, 9, 99, 20), "sweep"),
        (Situation(10, 9, 99, 20, any_wheel_in_use=True), "admit"),
        (Situation(10, 4, 4, 20, any_wheel_in_use=True), "full"),
    ],
)
def test_the_cheapest_remedy_comes_first(now, decision):
    assert decide(now) == decision
