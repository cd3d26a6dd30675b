"""Checks that the build, and not something installed with it, is what changes the outcome."""

from __future__ import annotations

from dataclasses import dataclass, replace

from harness.environments.backend import Backend
from harness.model.builds import Wheel
from harness.model.errors import Inconclusive, Unavailable
from harness.model.repros import Cell, Repeat
from harness.search.bisection import Search
from harness.search.ends import RETRIES
from harness.search.narrow import CONFIRMATIONS
from harness.system.text import Scrubber
from harness.workflows.bisect.axes.axis import Axis
from harness.workflows.bisect.bench import Bench


@dataclass(frozen=True)
class Isolation:
    """`innocent` means that the two builds behave alike once all else is equal.

    Then `environments` are a good and a bad cell that differ only in what else is installed.
    """

    note: str
    innocent: bool = False
    environments: tuple[Cell, Cell] | None = None


def isolate(search: Search, axis: Axis, bench: Bench, good: int, bad: int) -> Isolation:
    found = _hold_equal(search, axis, bench, good, bad)
    if partners := " and ".join(axis.cell(bad).in_step):
        return replace(found, note=f"{found.note} But {partners} goes in step with the build, and may be the cause.")
    return found


def _hold_equal(search: Search, axis: Axis, bench: Bench, good: int, bad: int) -> Isolation:
    trail, cells = search.trail, {position: axis.cell(position) for position in (good, bad)}
    try:
        differences = _differences(_others(bench.backend, cells[good]), _others(bench.backend, cells[bad]))
    except (Unavailable, Inconclusive) as cause:
        return Isolation(f"What else differs between the two environments is unknown: {Scrubber({})(str(cause))}.")
    if cells[bad].family.conda:
        before, after = (_besides(cells[at], trail.summary(at).installed) for at in (good, bad))
        return Isolation(
            f"conda-forge's packages cannot be held equal. These differ too: {_compare(before, after) or 'none'}."
        )
    if not differences:
        return Isolation("Everything else installed is the same for both builds.")
    bench.say(f"Holding everything else equal: {differences}")
    repeats = _repeats(search, good, bad)
    for lender, borrower in ((bad, good), (good, bad)):
        held = dict(zip((borrower, lender), equalized(bench.backend, cells[lender], cells[borrower]), strict=False))
        if not held:
            continue
        measured = bench.run(
            {
                position: (replace(cell, stop_after=trail.criterion.stop_after), repeats[position])
                for position, cell in held.items()
            }
        )
        tallies = {position: trail.tally(position) for position in (good, bad)}
        tallies |= {position: trail.count(position, records) for position, records in measured.items()}
        if tallies[good].good and tallies[bad].bad:
            return Isolation("Confirmed with everything else installed equal.")
        if tallies[good].bad or tallies[bad].good:
            label = {position: axis.points[position].label for position in cells}
            changed = f"{label[good]} fails too" if tallies[good].bad else f"{label[bad]} passes too"
            note = f"With everything else as installed for {label[lender]}, {changed}. Look at: {differences}."
            if tallies[good].bad:
                return Isolation(note, True, (cells[good], held[good]))
            return Isolation(note, True, (held[bad], cells[bad]))
    return Isolation(f"The two builds could not be run with all else equal. These differ too: {differences}.")


def _repeats(search: Search, good: int, bad: int) -> dict[int, Repeat]:
    if not (search.narrowing and search.narrowing.flaky):
        return dict.fromkeys((good, bad), Repeat(CONFIRMATIONS))
    most = {good: search.trail.tally(good).passes, bad: 2 * RETRIES}
    return {at: Repeat(CONFIRMATIONS, runs, search.limits.seconds, until_failure=True) for at, runs in most.items()}


def equalized(backend: Backend, lender: Cell, borrower: Cell) -> list[Cell]:
    """The borrower with the lender's other packages, and then the lender too if the borrower needs more.

    Empty if nothing else differs, or if the two cannot be made equal.
    """
    if lender.family.conda:
        return []
    try:
        wheels = _others(backend, lender)
        if not _differences(wheels, _others(backend, borrower)):
            return []
        if any(wheel.package == borrower.build.package for wheel in wheels):
            return []
        borrowed = replace(borrower, held=wheels)
        union = _others(backend, borrowed)
        if not _differences(wheels, union):
            return [borrowed]
        widened = replace(lender, held=union)
        return [] if _differences(union, _others(backend, widened)) else [borrowed, widened]
    except (Unavailable, Inconclusive):
        return []


def _others(backend: Backend, cell: Cell) -> tuple[Wheel, ...]:
    own = (cell.build.package, *cell.in_step)
    return tuple(wheel for wheel in backend.resolve(cell).wheels if wheel.package not in own)


def _differences(good: tuple[Wheel, ...], bad: tuple[Wheel, ...]) -> str:
    return _compare(*({wheel.package: wheel.version for wheel in wheels} for wheels in (good, bad)))


def _besides(cell: Cell, installed: dict[str, str]) -> dict[str, str]:
    return {name: version for name, version in installed.items() if name not in (b.package for b in cell.builds)}


def _compare(before: dict[str, str], after: dict[str, str]) -> str:
    names = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
    return ", ".join(
        f"{name} {before.get(name, 'absent')} (good) vs {after.get(name, 'absent')} (bad)" for name in names
    )
