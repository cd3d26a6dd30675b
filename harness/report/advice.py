"""Which environment to move to. It is always one that was run, and never a yanked build. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from harness.model.builds import Build, minor_of, python_order
from harness.model.records import Record
from harness.report.standings import Place, Standing, place_of, python_ranges


@dataclass(frozen=True)
class Advice:
    """A build to pin, and the repros and Pythons that all ran clean on it.

    `others` pin the rest of that environment. They are `essential` if the build has failed with other ones.
    """

    build: Build
    pythons: str
    repros: tuple[str, ...]
    others: tuple[str, ...] = ()
    essential: bool = False
    channel: str | None = None

    @property
    def requirement(self) -> str:
        """In conda's own notation for a build of its channel, where an index may have a stranger's of that name."""
        return f"{self.channel}::{self.build.requirement}" if self.channel else self.build.requirement

    @property
    def requirements(self) -> list[str]:
        return [self.requirement, *self.others]


def safe(standings: Sequence[Standing], showing: set[Place]) -> list[Standing]:
    """The builds that ran clean in a cell that shows the bug elsewhere, and failed in none."""
    return [
        standing
        for standing in standings
        if standing.measured
        and standing.state == "clean"
        and showing.intersection(map(place_of, standing.passes))
        and not (standing.build.yanked or any(record.failed for record in standing.records))
    ]


def advise(standings: Sequence[Standing], showing: set[Place], *, by_patch: bool = False) -> Advice | None:
    """The build that ran clean in most of the cells that show the bug elsewhere; of those, the newest."""

    def rank(standing: Standing) -> tuple[object, ...]:
        covered = len(showing.intersection(map(place_of, standing.passes)))
        return not standing.build.prerelease, covered, standing.build.order

    if not (best := max(safe(standings, showing), key=rank, default=None)):
        return None
    passed = set(map(place_of, best.passes))
    repros = sorted({repro for repro, _ in passed & showing})
    pythons = {python for _, python in passed if all((repro, python) in passed for repro in repros)}
    if not pythons:
        repros, pythons = repros[:1], {python for repro, python in passed if repro == repros[0]}
    runs = [record for record in best.passes if record.repro in repros and record.on_python in pythons]
    essential = any(standing.disputed for standing in standings)
    ran_on = python_ranges((record.python for record in runs), by_patch=by_patch)
    return Advice(best.build, ran_on, tuple(repros), other_pins(runs), essential, runs[0].channel)


def other_pins(runs: Sequence[Record]) -> tuple[str, ...]:
    """What was installed beside the build, in the smallest of these environments on each Python."""
    smallest = {minor_of(r.python).removesuffix("t"): r for r in sorted(runs, key=lambda r: -len(r.installed))}
    where: dict[str, list[str]] = {}
    for python in sorted(smallest, key=python_order):
        for name, version in smallest[python].installed.items():
            if name != smallest[python].package and not smallest[python].channel:
                where.setdefault(f"{name}=={version}", []).append(python)
    return tuple(
        pin if len(pythons) == len(smallest) else f"{pin}; " + " or ".join(f'python_version == "{p}"' for p in pythons)
        for pin, pythons in sorted(where.items())
    )
