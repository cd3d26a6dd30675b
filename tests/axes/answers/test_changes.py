from harness.model.builds import Build
from tests.support.bisecting import bisect_row, changes_of


def test_an_edge_that_does_not_exist_is_open():
    older, newer = changes_of("VAA", bad="3.0")
    assert (older.good, older.bad, older.untested) == (None, "2.0", ("1.0",))
    assert "ValueError: planted" in older.reason
    assert (newer.good, newer.reason) == (None, "3.0 is the newest build there is")


def test_skips_that_hide_the_culprit_give_an_interval():
    (change,) = changes_of("..SV??AA", "1.0", "8.0")
    assert (change.good, change.bad, change.untested) == ("2.0", "7.0", ("3.0", "4.0", "5.0", "6.0"))
    assert "after toy 2.0 and no later than 7.0, with 4 between them untested" in change.sentence


def test_a_signature_that_drifts_is_reported_and_not_skipped():
    (change,) = changes_of(".AB", "1.0", "3.0")
    assert change.bad == "2.0"
    assert any("signature drifts between 2.0 and 3.0" in note for note in change.notes)


def test_a_confidence_that_was_not_reached_is_said():
    conclusion, _ = bisect_row(".A", "1.0", "2.0", flaky=True, seconds=0)
    assert conclusion.found_changes[0].change.confidence < 0.99
    assert "NOT reached" in conclusion.sentence and not conclusion.answered


def test_a_good_side_that_is_yanked_or_still_fails_is_no_build_to_move_to():
    builds = [Build("toy", "1.0"), Build("toy", "2.0", yanked=True)]
    (change,) = changes_of("SP", "2.0", "1.0", builds=builds)
    assert "was fixed in toy 2.0 (yanked), after 1.0" in change.sentence
    assert [note.split(":")[0].split(",")[0] for note in change.notes] == ["2.0 counts as good", "2.0 is yanked"]
