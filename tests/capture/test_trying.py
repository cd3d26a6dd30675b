from dataclasses import replace
from math import inf

from harness.capture.trying import Subject, Trying
from harness.model.builds import Build
from harness.model.families import Family, Toolchain
from harness.model.repros import Cell, Repro
from harness.model.workarounds import FlagChange
from tests.support.records import record

FAMILY = Family("toy", ("toy",), toolchain=Toolchain("toy-compile", "toy-run", *"abcdef"))
REPRO = Repro("bug", "bug.mlir", "", "", command=("toy-compile", "%s"), form="lit")
SPIN, CLEAN = record("2.0", "hang", proof="budget"), record("1.0", "clean", timings=(0.9,))
SUBJECT = Subject(Cell(REPRO, "3.11", Build("toy", "2.0"), FAMILY, 30), SPIN, CLEAN)
HELPS, OTHER = FlagChange(("--helps",)), FlagChange(("--other",))


def trying(asked, kept, *, seconds_if_unchanged=inf, deadline=inf, cached=False, most_verdicts=9):
    def measure(cell, runs):
        flag = " ".join(word for word in cell.repro.command if word.startswith("--"))
        asked.append((flag, cell.budget, runs))
        seconds = {"--helps": 1, "--other": inf, "": seconds_if_unchanged}[flag]
        made = replace(CLEAN if seconds < cell.budget else SPIN, variant=cell.variant)
        return made.with_counts({made.outcome: min(runs, most_verdicts)}).as_cached(cached)

    return Trying(measure, kept.append, lambda _: None, 1, deadline)


def test_a_spin_is_tried_with_a_short_budget_and_what_is_claimed_has_the_whole_one():
    asked = []
    tries = trying(asked, [])
    assert tries.likely(SUBJECT, [OTHER, HELPS]) == [HELPS]
    assert tries.confirmed(SUBJECT, [HELPS], 2, with_unchanged=True) == [HELPS]
    assert asked == [("--other", 4, 1), ("--helps", 4, 1), ("", 30, 1), ("--helps", 30, 2)]
    assert tries.still_running == {OTHER}


def test_no_change_helps_if_the_repro_only_outlasts_the_short_budget():
    assert trying([], [], seconds_if_unchanged=10).confirmed(SUBJECT, [HELPS], 2, with_unchanged=True) is None


def test_runs_with_no_verdict_confirm_nothing():
    assert trying([], [], most_verdicts=1).confirmed(SUBJECT, [HELPS], 2, with_unchanged=False) == []


def test_a_flaky_bug_must_stay_away_for_longer_than_luck_explains():
    assert SUBJECT.runs_to_be_sure == 1
    assert replace(SUBJECT, rate=0.5).runs_to_be_sure == 10
    assert replace(SUBJECT, failure=SPIN.with_counts({"hang": 1, "clean": 3})).runs_to_be_sure == 25


def test_with_no_good_build_each_try_has_the_whole_budget():
    assert replace(SUBJECT, passing=None).budget == 30


def test_a_stored_try_is_not_stored_again():
    kept = []
    assert trying([], kept, cached=True).likely(SUBJECT, [OTHER, HELPS]) == [HELPS]
    assert kept == []


def test_nothing_starts_after_the_deadline_and_what_was_not_confirmed_is_no_workaround():
    asked = []
    tries = trying(asked, [], deadline=0)
    assert tries.confirmed(SUBJECT, [HELPS], 2, with_unchanged=True) == []
    assert (asked, tries.left_out) == ([], {HELPS})
