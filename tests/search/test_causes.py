from hypothesis import given
from hypothesis import strategies as st

from harness.search.causes import every_cause, one_cause

ITEMS = [f"{number:02}" for number in range(40)]
SOME = st.sets(st.sampled_from(ITEMS), min_size=1, max_size=5).map(sorted)


@given(SOME)
def test_items_that_are_needed_together_are_found_in_their_order(needed):
    def shows(items):
        assert list(items) == sorted(items)
        return set(needed) <= set(items)

    assert one_cause(ITEMS, shows) == needed
    assert list(every_cause(ITEMS, shows)) == [needed]


@given(SOME)
def test_each_item_that_is_enough_is_found(guilty):
    assert list(every_cause(ITEMS, lambda items: bool(set(guilty) & set(items)))) == [[item] for item in guilty]


def test_one_cause_among_a_thousand_runs_each_item_about_twice():
    sizes = []
    assert one_cause([f"{n:03}" for n in range(1000)], lambda some: sizes.append(len(some)) or "000" in some) == ["000"]
    assert len(sizes) <= 20 and sum(sizes) <= 2000
