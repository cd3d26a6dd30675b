from hypothesis import given
from hypothesis import strategies as st

from harness.search.subsets import chain

NAMES = st.sampled_from("abcdefg")


@given(st.dictionaries(NAMES, st.sets(NAMES, max_size=2)))
def test_every_prefix_holds_all_that_it_needs(needs):
    groups, so_far = chain("abcdefg", needs), set()
    assert sorted(name for group in groups for name in group) == list("abcdefg")
    for group in groups:
        so_far |= group
        assert all(needs.get(name, set()) <= so_far for name in so_far)


def test_only_those_that_need_each_other_move_together():
    assert chain("abc", {"a": {"b"}, "b": {"a"}, "c": {"a"}}) == [{"a", "b"}, {"c"}]
