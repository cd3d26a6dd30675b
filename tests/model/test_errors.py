from harness.model.errors import suggest


def test_the_nearest_choice_is_offered_only_if_it_is_near():
    assert suggest("quik", ["full", "quick"]) == " Nearest: quick. Valid: full, quick."
    assert suggest("banana", ["full", "quick"]) == " Valid: full, quick."
