"""Compares a matrix's cells with their baselines, for a bug that is a time, a peak of memory or an output."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

from harness.judge.judge import Judge, baseline_among, judge_for, known_judge
from harness.judge.repeats import Comparison, until_decided
from harness.model.records import UNMEASURED, Record, pool
from harness.model.repros import Cell

Measured = list[tuple[Cell, Record]]


def is_compared(one: Cell, other: Cell) -> bool:
    """Whether judging `other` may take the record of `one`."""
    judging = other.repro.judging
    if not judge_for(judging=judging).criterion.relative or _group(one) != _group(other):
        return False
    return judging.good is None or judging.names_as_good(one.build.version)


def judges_of(measured: Measured) -> list[Judge]:
    """The judge of each cell, which knows that cell's baseline."""
    judges = {number: each.judge for each in _comparisons(measured) for number in each.records}
    return [judges[number] for number in range(len(measured))]


def with_limits(cells: list[Cell], baselines: Measured) -> list[Cell]:
    """The cells, each to be stopped once it is far past what its baseline took."""
    unmeasured = [(cell, Record("", "", None, None, UNMEASURED)) for cell in cells]
    limited = []
    for cell, judge in zip(cells, judges_of([*unmeasured, *baselines]), strict=False):
        stop_after = judge.criterion.scale.stop_after
        limited.append(replace(cell, stop_after=stop_after) if stop_after else cell)
    return limited


def settle(measured: Measured, run_again: Callable[[list[Cell]], list[Record]]) -> Measured:
    """The same cells, with as many more runs as their judges need."""
    measured = list(measured)
    stuck: set[int] = set()
    for wanted in until_decided(lambda: _comparisons(measured, stuck)):
        cells = [replace(measured[number][0], stop_after=stop_after) for number, stop_after in wanted.items()]
        for number, record in zip(wanted, run_again(cells), strict=True):
            cell, earlier = measured[number]
            measured[number] = cell, pool([earlier, record]).as_cached(False)
            if not record.measures.timings:
                stuck.add(number)
    return measured


def _comparisons(measured: Measured, stuck: Collection[int] = ()) -> list[Comparison[int]]:
    """A cell's key is its place in `measured`."""
    groups: dict[object, dict[int, Record]] = defaultdict(dict)
    for number, (cell, record) in enumerate(measured):
        groups[_group(cell)][number] = record
    comparisons = []
    for records in groups.values():
        first_cell, _ = measured[min(records)]
        baseline = baseline_among(first_cell.repro, list(records.values()))
        baseline_number = next((number for number in records if records[number] is baseline), None)
        judge = known_judge(first_cell.repro, baseline=baseline)
        comparisons.append(Comparison(judge, records, baseline_number, stuck))
    return comparisons


def _group(cell: Cell) -> object:
    """Equal for cells that differ only in the build."""
    python = None if cell.family.is_python else cell.python
    return cell.repro.name, cell.family.name, cell.build.variant, python, cell.variant.extras
