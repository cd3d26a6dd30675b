"""Checks that the build, and not something installed with it, is what changes the outcome."""

from __future__ import annotations

from dataclasses import dataclass, replace

from harness.model.builds import Build, Wheel
from harness.model.errors import Inconclusive, Unavailable
from harness.model.repros import Cell
from harness.runner.observer import Repeat
from harness.system.text import Scrubber
from harness.workflows.bisect.ends import RETRIES
from harness.workflows.bisect.narrow import CONFIRMATIONS
from harness.workflows.bisect.trail import Trail


@dataclass(frozen=True)
class Isolation:
    """`innocent` means that the two builds behave alike once all else is equal."""

    note: str
    innocent: bool = False


def isolate(trail: Trail, good: Build, bad: Build, *, flaky: bool, seconds: float) -> Isolation:
    cells = {build: trail.cell(build) for build in (good, bad)}
    try:
        own = {build: _others(trail, cell) for build, cell in cells.items()}
    except (Unavailable, Inconclusive) as cause:
        return Isolation(f"What else differs between the two environments is unknown: {Scrubber({})(str(cause))}.")
    differences = _differences(own[good], own[bad])
    if not differences:
        return Isolation("Everything else installed is the same for both builds.")
    trail.session.terminal.say(f"Holding everything else equal: {differences}")
    for lender, borrower in ((bad, good), (good, bad)):
        if not (held := _equalize(trail, cells[lender], cells[borrower], own[lender])):
            continue
        repeats = {good: Repeat(CONFIRMATIONS), bad: Repeat(CONFIRMATIONS)}
        if flaky:
            repeats[good] = Repeat(CONFIRMATIONS, trail.tally(good).passes, seconds, until_failure=True)
            repeats[bad] = Repeat(CONFIRMATIONS, 2 * RETRIES, seconds, until_failure=True)
        tallies = {build: trail.tally(build) for build in (good, bad)}
        results = trail.run_cells([(cell, repeats[cell.build]) for cell in held])
        tallies |= {cell.build: trail.count(records) for cell, records in zip(held, results, strict=True)}
        if tallies[good].good and tallies[bad].bad:
            return Isolation("Confirmed with everything else installed equal.")
        if tallies[good].bad or tallies[bad].good:
            changed = f"{good.version} fails too" if tallies[good].bad else f"{bad.version} passes too"
            note = f"With everything else as installed for {lender.version}, {changed}. Look at: {differences}."
            return Isolation(note, innocent=True)
    return Isolation(f"The two builds could not be run with all else equal. These differ too: {differences}.")


def prepare(trail: Trail, good: Build, bad: Build) -> None:
    """Resolves what `isolate` will try first, while the pair is being confirmed."""
    lender, borrower = trail.cell(bad), trail.cell(good)

    def resolve() -> None:
        if _differences(_others(trail, borrower), wheels := _others(trail, lender)):
            _equalize(trail, lender, borrower, wheels)

    trail.session.measurer.ahead(resolve)


def _others(trail: Trail, cell: Cell) -> tuple[Wheel, ...]:
    return trail.session.measurer.lock_for(cell).wheels[1:]


def _differences(good: tuple[Wheel, ...], bad: tuple[Wheel, ...]) -> str:
    before, after = ({wheel.package: wheel.version for wheel in wheels} for wheels in (good, bad))
    names = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
    return ", ".join(
        f"{name} {before.get(name, 'absent')} (good) vs {after.get(name, 'absent')} (bad)" for name in names
    )


def _equalize(trail: Trail, lender: Cell, borrower: Cell, wheels: tuple[Wheel, ...]) -> list[Cell] | None:
    """The cells to run again so that both have the lender's packages, and any more that the borrower needs."""
    if any(wheel.package == borrower.build.package for wheel in wheels):
        return None
    try:
        borrowed = replace(borrower, held=wheels)
        union = _others(trail, borrowed)
        if not _differences(wheels, union):
            return [borrowed]
        widened = replace(lender, held=union)
        return None if _differences(union, _others(trail, widened)) else [borrowed, widened]
    except (Unavailable, Inconclusive):
        return None
