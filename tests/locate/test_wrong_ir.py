"""The searches on a made-up pipeline, whose modules say what a hand-over of them does."""

from dataclasses import dataclass, replace
from math import inf
from types import SimpleNamespace

import pytest

from harness.axes.passes import End
from harness.judge.hand_overs import NOT_FINISHED, HandOverJudge
from harness.locate.hand_overs import MOST_HAND_OVERS, HandOvers
from harness.locate.wrong_ir import AFTER_THE_PASSES, IN_READING, find_wrong_ir
from harness.model.builds import Build
from harness.model.families import NO_FAMILY
from harness.model.judging import Judging
from harness.model.repros import Cell, Repro
from harness.model.steps import read_steps
from harness.pipelines.edits import MODULE_FILE
from harness.pipelines.pipeline import Pass, Pipeline, Stop
from harness.pipelines.tools import NotPrinted
from harness.search.line import Limits
from tests.support.bisecting import ignore
from tests.support.records import record

REPRO = Repro("bug", "bug.mlir", "", "", command=("toy-opt", "%s"), form="lit")
GOOD, BAD = (Cell(REPRO, "3.11", Build("toy", version), NO_FAMILY, 5) for version in ("1.0", "2.0"))
WRONG = {"signature": "6 does not match", "exit_status": 1}
# Right, wrong, the compiler fails in the very words of the bug, and the program fails in other words. T spins.
RUNS = {
    ".": record("1.0", "clean", timings=(0.1,)),
    "T": record("1.0", "hang", proof="budget"),
    "x": record("1.0", "error", **WRONG),
    "c": record("1.0", "error", **WRONG, matched=(NOT_FINISHED,)),
    "o": record("1.0", "error", signature="no such buffer", exit_status=1),
}
STOPPED = record("1.0", "inconclusive", cut_short="slow", timings=(2,))


@dataclass(frozen=True)
class Row(Pipeline):
    row: str = ""

    def stops(self):
        passes = [None, *(Pass(f"p{number}", nesting=("builtin.module",)) for number in range(1, len(self.row)))]
        return [Stop(str(n), (), lambda n=n: f"{self.row[n]}{n}", each) for n, each in enumerate(passes)]


def find(row, *, differing=None, bridged=".", deadline=inf, widths=None, waits=None):
    """Only the passes that are `differing` do something else in the good build. With None, none runs alone."""

    bug = "T" if "T" in row else "x"

    def run(requests):
        if widths is not None:
            widths.append(len(requests))
        for number, (cell, _) in enumerate(requests):
            module = cell.repro.files.get(MODULE_FILE, bug if cell.build == BAD.build else ".")
            letter = bridged if module.endswith("'") else module[0]
            if letter == "T":
                waits.append(cell.stop_after or cell.budget)
            made = STOPPED if letter == "T" and cell.stop_after else RUNS[letter]
            yield number, [replace(made, variant=cell.variant)]

    def opt(is_good):
        def run_opt(flags, module):
            if not flags:
                return module
            if differing is None:
                raise NotPrinted("it fails")
            number = int(flags[0].rstrip(")").rpartition("p")[2])
            differs = is_good and (number in differing or module.endswith("'"))
            return f"{row[number]}{number}" + "'" * differs

        return SimpleNamespace(cell=GOOD if is_good else BAD, opt="toy-opt", run_opt=run_opt, for_a_module=tuple)

    session = SimpleNamespace(
        measurer=SimpleNamespace(known=ignore, tried_before=ignore),
        local=SimpleNamespace(run=run, jobs=2),
        results=SimpleNamespace(add=lambda record: record),
        terminal=SimpleNamespace(say=ignore),
    )
    steps, failure = read_steps(REPRO, NO_FAMILY), replace(RUNS[bug], version="2.0")
    searches = HandOvers(session, HandOverJudge.of(Judging(), failure), Limits(), deadline)
    pipeline = Row(steps, steps.compiles[0], opt(False), opt(True), row=row)
    location = find_wrong_ir(searches, [pipeline], End(GOOD, RUNS["."]), End(BAD, failure), ())
    return replace(location, hand_overs=len(searches.tried))


@pytest.mark.parametrize("first_wrong", range(1, 40, 3))
def test_halving_finds_any_pass(first_wrong):
    location = find("." * first_wrong + "x" * (40 - first_wrong))
    assert location.passes == (f"p{first_wrong}",)
    assert location.hand_overs <= 6


@pytest.mark.parametrize("skipped", "co")
def test_a_module_that_fails_in_a_way_of_its_own_is_never_the_first_wrong_one(skipped):
    assert find(f"..{skipped * 2}xx").passes == ("p2", "p3", "p4")
    assert find(f".{skipped}..xx").passes == ("p4",)


def test_a_stretch_of_skipped_modules_is_tried_two_at_a_time():
    widths = []
    location = find("." + "c" * 10 + "x", widths=widths)
    assert (len(location.passes), location.hand_overs) == (11, 12)
    assert widths.count(2) >= 5


def test_a_program_that_spins_has_the_whole_budget_only_after_the_pass_that_is_named():
    waits = []
    assert find("..." + "T" * 30, waits=waits).passes == ("p3",)
    assert waits.count(BAD.budget) == 1 and waits.count(2) >= 3


def test_passes_that_do_the_same_in_both_builds_are_cleared():
    assert find("..cccx", differing={3}).passes == ("p3",)
    assert find("..cccx", differing={3, 5}).passes == ("p3", "p5")


def test_none_is_cleared_if_all_do_the_same_or_the_difference_does_not_cure_the_bug():
    assert find("..ccx", differing=set()).passes == ("p2", "p3", "p4")
    assert find("..ccx", differing={3}, bridged="x").passes == ("p2", "p3", "p4")


@pytest.mark.parametrize(("row", "why"), [("....", AFTER_THE_PASSES), ("xxxx", IN_READING), ("cccc", "none of")])
def test_a_bug_that_no_pass_brings_names_none(row, why):
    location = find(row)
    assert location.passes == () and why in location.why_no_pass


def test_a_range_with_no_wrong_module_at_its_end_says_that_the_bug_may_lie_beyond():
    location = find("..cc")
    assert location.passes == ("p2", "p3") and "may also lie after the passes" in location.notes[-1]


def test_a_search_of_skipped_modules_stops_at_its_limit_with_the_range_that_it_has():
    location = find("." * 150 + "c" * 140 + "x" * 10)
    assert location.hand_overs == MOST_HAND_OVERS
    assert {"p150", "p290"} <= set(location.passes) and "stopped at its limit" in location.notes[0]


def test_a_search_that_has_no_time_says_so():
    assert "time" in find("..xx", deadline=0).why_no_pass
