"""Gives a matrix's cells the runs that a criterion for time, memory or output needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from harness.model.builds import PYTHON, version_of
from harness.model.records import Record, pool
from harness.model.repros import Cell
from harness.search import criteria
from harness.search.criteria import Criterion

Measured = list[tuple[Cell, Record]]


def groups_of(measured: Measured) -> list[list[int]]:
    """The cells that are compared with each other, by their numbers."""
    groups: dict[object, list[int]] = defaultdict(list)
    for number, (cell, _) in enumerate(measured):
        groups[_group(cell)].append(number)
    return list(groups.values())


def _group(cell: Cell) -> object:
    return cell.repro.name, cell.family.name, cell.build.variant, cell.family is PYTHON or cell.python, cell.extras


def is_compared(one: Cell, other: Cell) -> bool:
    """Whether judging `other` may take the record of `one`."""
    good = other.repro.judging.good
    is_candidate = good is None or version_of(one.build.version) == version_of(good)
    return criteria.asked(judging=other.repro.judging).relative and _group(one) == _group(other) and is_candidate


def criteria_of(measured: Measured) -> list[Criterion]:
    """For each cell."""
    found: dict[int, Criterion] = {}
    for group in groups_of(measured):
        repro = measured[group[0]][0].repro
        baseline = criteria.baseline_among(repro, [measured[number][1] for number in group])
        found |= dict.fromkeys(group, criteria.known(repro, baseline=baseline))
    return [found[number] for number in range(len(measured))]


def with_limits(cells: list[Cell], baselines: Measured) -> list[Cell]:
    """The cells, each to be stopped once it is far past what its baseline took."""
    blank = [(cell, Record("", "", None, None, "inconclusive")) for cell in cells]
    found = criteria_of([*blank, *baselines])
    limits = (criterion.stop_after for criterion in found)
    return [replace(cell, stop_after=limit) if limit else cell for cell, limit in zip(cells, limits, strict=False)]


def settle(measured: Measured, run_again: Callable[[list[Cell]], list[Record]]) -> Measured:
    """One more run at a time of each cell that is not yet clearly on one side, beside one of its baseline."""
    measured, stuck = list(measured), set()
    while True:
        found = criteria_of(measured)
        wanted: list[int] = []
        for group in groups_of(measured):
            unsure = [n for n in group if n not in stuck and found[n].judge(measured[n][1]).wants_more]
            baseline = criteria.baseline_among(measured[group[0]][0].repro, [measured[n][1] for n in group])
            beside = [n for n in group if unsure and found[n].unit and measured[n][1] is baseline]
            wanted += dict.fromkeys([*beside, *unsure])
        if not wanted:
            return measured
        cells = [replace(measured[n][0], stop_after=found[n].stop_after) for n in wanted]
        for number, record in zip(wanted, run_again(cells), strict=True):
            cell, earlier = measured[number]
            measured[number] = cell, replace(pool([earlier, record]), cached=False)
            if not record.timings:
                stuck.add(number)
