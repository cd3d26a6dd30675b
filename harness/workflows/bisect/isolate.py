"""Checks that the build, and not something installed with it, is what changes the outcome."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from harness.axes.answers.conclusion import Isolation
from harness.axes.axis import Axis
from harness.axes.holding import differences, equalized, has_lost_a_name, moved, other_wheels, versions_of
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Cell, Repeat
from harness.search.bisection import SearchResult
from harness.search.ends import RETRIES
from harness.search.narrow import CONFIRMATIONS
from harness.search.trail import Trail
from harness.system.text import Scrubber
from harness.workflows.session import Session

RunCells = Callable[[Mapping[int, tuple[Cell, Repeat]]], dict[int, list[Record]]]


def isolate(session: Session, run: RunCells, found: SearchResult, axis: Axis, good: int, bad: int) -> Isolation:
    cells = {good: axis.cell(good), bad: axis.cell(bad)}
    isolation = _hold_equal(session, run, found, cells, good, bad)
    if partners := " and ".join(cells[bad].in_step):
        note = f"{isolation.note} But {partners} goes in step with the build, and may be the cause."
        return replace(isolation, note=note)
    return isolation


def _hold_equal(
    session: Session, run: RunCells, found: SearchResult, cells: dict[int, Cell], good: int, bad: int
) -> Isolation:
    trail, backends = found.trail, session.backends
    try:
        others = {position: versions_of(other_wheels(backends, cell)) for position, cell in cells.items()}
    except (Unavailable, Inconclusive) as cause:
        return Isolation(f"What else differs between the two environments is unknown: {Scrubber({})(str(cause))}.")
    if cells[bad].family.channel:
        others = {position: _installed_besides(cell, trail.summary(position)) for position, cell in cells.items()}
        unequal = differences(others[good], others[bad]) or "none"
        return Isolation(f"{cells[bad].family.channel}'s packages cannot be held equal. These differ too: {unequal}.")
    unequal = differences(others[good], others[bad])
    if not unequal:
        return Isolation("Everything else installed is the same for both builds.")
    packages = moved(backends, cells[good], cells[bad])
    if _fails_without(trail, bad, packages) and not has_lost_a_name(backends, cells[good], cells[bad], packages):
        return Isolation(f"What else differs is not the cause, since the failing run opened no file of it: {unequal}.")

    session.terminal.say(f"Holding everything else equal: {unequal}")
    repeats, stop_after = _repeats(found, good, bad), trail.judge.criterion.scale.stop_after
    for lender, borrower in ((bad, good), (good, bad)):
        held = dict(zip((borrower, lender), equalized(backends, cells[lender], cells[borrower]), strict=False))
        if not held:
            continue
        tallies = {good: trail.tally(good), bad: trail.tally(bad)}
        requests = {at: (replace(cell, stop_after=stop_after), repeats[at]) for at, cell in held.items()}
        for position, records in run(requests).items():
            tallies[position] = trail.count(position, records)
        if tallies[good].good and tallies[bad].bad:
            return Isolation("Confirmed with everything else installed equal.")
        if tallies[good].bad:
            changed, environments = f"{trail.points[good].label} fails too", (cells[good], held[good])
        elif tallies[bad].good:
            changed, environments = f"{trail.points[bad].label} passes too", (held[bad], cells[bad])
        else:
            continue
        note = f"With everything else as installed for {trail.points[lender].label}, {changed}. Look at: {unequal}."
        return Isolation(note, innocent=True, environments=environments)
    return Isolation(f"The two builds could not be run with all else equal. These differ too: {unequal}.")


def _fails_without(trail: Trail, bad: int, packages: tuple[str, ...]) -> bool:
    failures = (record for record in trail.results(bad) if trail.ruling(bad, record).is_bad)
    return bool(packages) and any(set(packages) <= set(record.evidence.unopened) for record in failures)


def _repeats(found: SearchResult, good: int, bad: int) -> dict[int, Repeat]:
    """With a flaky bug, the good build must pass as often as it did before."""
    if not found.flaky:
        return dict.fromkeys((good, bad), Repeat(CONFIRMATIONS))
    most = {good: found.trail.tally(good).passes, bad: 2 * RETRIES}
    return {at: Repeat(CONFIRMATIONS, runs, found.limits.seconds, until_failure=True) for at, runs in most.items()}


def _installed_besides(cell: Cell, record: Record) -> dict[str, str]:
    own = {build.package for build in cell.builds}
    return {name: version for name, version in record.environment.installed.items() if name not in own}
