"""Which machine measures a cell, and in what order. Pure."""

from __future__ import annotations

from collections import defaultdict
from statistics import median_high

from harness.builds.edges import HEAVY_MB, covering
from harness.judge import judge_for
from harness.model.records import Record
from harness.model.repros import Cell
from harness.model.versions import minor_of, python_order

HEAVY_SECONDS = 3.0


def shard(cells: list[Cell], number: int, of: int) -> list[Cell]:
    """Deals the cells out in a fixed order, so the split depends on nothing but the cells."""
    batches = sorted(set(map(_batch, cells)))
    mine = set(batches[number - 1 :: of])
    return [cell for cell in cells if _batch(cell) in mine]


def _batch(cell: Cell) -> tuple[str, ...]:
    """Equal for cells that go to one machine: those that are compared with each other, or share an environment."""
    if judge_for(judging=cell.repro.judging).criterion.relative:
        return cell.repro.name, cell.family.name
    return cell.environment


def in_running_order(cells: list[Cell], earlier: list[Record]) -> list[Cell]:
    """Cheap cells first, for early answers; then heavy ones, longest first, so that no core idles at the end.

    The cells of one environment stay together, and the heavy ones of one Python, so that a small cache builds
    each environment and downloads each big wheel only once. Cheap cells that deadlocked before, or are
    expected to hang, lead, since others can run while their proof takes its second.
    """
    times: dict[str, list[float]] = defaultdict(list)
    for record in earlier:
        if record.measures.seconds:
            times[record.repro].append(record.measures.seconds)
    typical = {name: median_high(seconds) for name, seconds in times.items()}
    hung = {
        (record.repro, record.build, minor_of(record.python))
        for record in earlier
        if record.evidence.proof == "deadlock"
    }

    def may_hang(cell: Cell) -> bool:
        if (cell.repro.name, cell.build, minor_of(cell.python)) in hung:
            return True
        expected = covering(cell.repro.expectations, cell.build, cell.python)
        return any("hang" in expectation.outcomes for expectation in expected)

    def cost(cell: Cell) -> float:
        guess = HEAVY_SECONDS * cell.repro.memory_mb / HEAVY_MB
        return typical.get(cell.repro.name, guess)

    groups: dict[object, list[Cell]] = defaultdict(list)
    for cell in sorted(cells, key=cost, reverse=True):
        groups[cell.environment].append(cell)

    def cheap_rank(group: list[Cell]) -> tuple[object, ...]:
        first = group[0]
        return not any(map(may_hang, group)), first.family.name, first.build.order, python_order(first.python)

    def heavy_rank(group: list[Cell]) -> tuple[object, ...]:
        first = group[0]
        imports = len(first.requirements)  # of two that were never timed, the one with more to import may be longer
        return python_order(first.python), -cost(first), -imports, first.family.name, first.build.order

    cheap = sorted((group for group in groups.values() if cost(group[0]) < HEAVY_SECONDS), key=cheap_rank)
    heavy = sorted((group for group in groups.values() if cost(group[0]) >= HEAVY_SECONDS), key=heavy_rank)
    return [cell for group in (*cheap, *heavy) for cell in group]
