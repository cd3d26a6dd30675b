"""Makes two builds' cells equal in everything else that is installed, and says how they are not."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from harness.environments.backend import Backend
from harness.model.builds import Wheel
from harness.model.errors import Inconclusive, Unavailable
from harness.model.repros import Cell
from harness.probe.opening import names_offered


def equalized(backend: Backend, lender: Cell, borrower: Cell) -> list[Cell]:
    """The borrower with the lender's other packages, and then the lender too if the borrower needs more.

    Empty if nothing else differs, or if the two cannot be made equal.
    """
    if not lender.family.has_wheels:
        return []
    try:
        lent = other_wheels(backend, lender)
        if versions_of(lent) == versions_of(other_wheels(backend, borrower)):
            return []
        if borrower.build.package in versions_of(lent):  # the lender depends on the very package that is borrowing
            return []
        borrowed = replace(borrower, held=lent)
        union = other_wheels(backend, borrowed)
        if versions_of(union) == versions_of(lent):
            return [borrowed]
        widened = replace(lender, held=union)
        return [borrowed, widened] if versions_of(other_wheels(backend, widened)) == versions_of(union) else []
    except (Unavailable, Inconclusive):
        return []


def moved(backend: Backend, one: Cell, other: Cell) -> tuple[str, ...]:
    """The other packages whose versions differ.

    None if either cell lacks one of the other's, since a run can ask whether a package is there without opening it.
    """
    if not one.family.has_wheels:
        return ()
    try:
        first, second = (versions_of(other_wheels(backend, cell)) for cell in (one, other))
    except (Unavailable, Inconclusive):
        return ()
    return tuple(name for name in first if first[name] != second[name]) if first.keys() == second.keys() else ()


def has_lost_a_name(backend: Backend, good: Cell, bad: Cell, packages: Sequence[str]) -> bool:
    """Whether these packages have a module or a program in the good cell that they lack in the bad one, or may have."""

    def offered(cell: Cell) -> set[str]:
        with backend.open(backend.resolve(cell)) as environment:
            assert environment.site_packages
            return names_offered(environment.site_packages, packages)

    try:
        return not offered(good) <= offered(bad)
    except (Unavailable, Inconclusive):
        return True


def other_wheels(backend: Backend, cell: Cell) -> tuple[Wheel, ...]:
    """All that a cell installs besides its build, and the companions that count as part of that."""
    own = (cell.build.package, *cell.in_step)
    return tuple(wheel for wheel in backend.resolve(cell).wheels if wheel.package not in own)


def versions_of(wheels: Iterable[Wheel]) -> dict[str, str]:
    return {wheel.package: wheel.version for wheel in wheels}


def differences(good: Mapping[str, str], bad: Mapping[str, str]) -> str:
    """Of two sets of versions by package, in words. Empty if there are none."""
    names = sorted(name for name in {*good, *bad} if good.get(name) != bad.get(name))
    return ", ".join(f"{name} {good.get(name, 'absent')} (good) vs {bad.get(name, 'absent')} (bad)" for name in names)
