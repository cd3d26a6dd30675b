from hypothesis import given
from hypothesis import strategies as st

from harness.search.positions import coarse_to_fine


@given(st.integers(0, 300))
def test_coarse_to_fine_visits_everything_once_and_the_newest_first(size):
    order = list(coarse_to_fine(size))
    assert sorted(order) == list(range(size))
    assert order[:1] == [size - 1][:size]
