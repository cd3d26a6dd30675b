from harness.judge import comparisons
from harness.model.builds import Build
from harness.model.families import NO_FAMILY
from harness.model.judging import Judging, Threshold
from harness.model.repros import Cell, Repro
from tests.support.records import record

REPRO = Repro("bug", "bug.py", "", "", judging=Judging(slower_than=Threshold(3, relative=True), good="1"))
SECONDS = {"1": 1.0, "2": 1.1, "3": 5.0}


def cell(version, python="3.11"):
    return Cell(REPRO, python, Build("toy", version), NO_FAMILY, 30)


def run(own):
    return record(own.build.version, "clean", timings=(SECONDS[own.build.version],))


def test_cells_are_run_again_until_each_is_on_one_side():
    measured = [(own, run(own)) for own in map(cell, SECONDS)]
    settled = comparisons.settle(measured, lambda cells: [run(own) for own in cells])
    judges = comparisons.judges_of(settled)
    rulings = [judge.rule(found) for judge, (_, found) in zip(judges, settled, strict=True)]
    assert [ruling.meaning for ruling in rulings] == ["good", "good", "bad"]
    assert [found.runs for _, found in settled] == [3, 3, 3]


def test_a_cell_is_limited_only_by_a_baseline_on_its_own_python():
    limited = comparisons.with_limits([cell("3"), cell("3", "3.12")], [(cell("1"), run(cell("1")))])
    assert [own.stop_after for own in limited] == [7.0, None]
    assert comparisons.is_compared(cell("1"), cell("3")) and not comparisons.is_compared(cell("2"), cell("3"))
