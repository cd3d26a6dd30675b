"""The releases of CPython, with every package held still."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise
from math import inf

from harness.axes.axis import Cost
from harness.axes.question import Question, Workspace
from harness.axes.versions import Versions
from harness.builds.pythons import MACHINE, NEWEST, OLDEST, Offer, PythonSource
from harness.config.fields import check_python
from harness.environments.backends import has_wheel
from harness.model.builds import Build, Interpreter, Wheel
from harness.model.errors import BadInput, Inconclusive, Unavailable, abridge
from harness.model.families import NO_FAMILY, PYTHON
from harness.model.repros import Cell, Repro, name_of
from harness.model.versions import minor_of, version_of
from harness.system.text import count


def is_asked(question: Question) -> bool:
    return question.package in ("python", "cpython")


def make_axis(session: Workspace, question: Question, repro: Repro) -> Pythons:
    if question.python:
        raise BadInput("--python is what varies here. Give two versions with --good and --bad.")
    good_bound, bad_bound = _bound("--good", question.good), _bound("--bad", question.bad)
    offers = session.sources[PythonSource].between(*_span(good_bound, bad_bound))
    good, bad = _locate("--good", good_bound, offers), _locate("--bad", bad_bound, offers)
    if not offers or (good and good == bad):
        raise BadInput(
            f"--good and --bad leave nothing to search. These can be had: {abridge(list(offers)) or 'none'}."
        )
    return Pythons(session, repro, offers, good, bad)


class Pythons(Versions):
    """The axis of CPython's releases. One that its maker lacks is a position too, and gives no answer."""

    def __init__(
        self, session: Workspace, repro: Repro, offers: dict[str, Offer], good: Offer | None, bad: Offer | None
    ) -> None:
        self._session, self._repro, self._offers = session, repro, offers
        # The packages are resolved once, on this release, and held for all the others.
        self._reference = bad or good or list(offers.values())[-1]
        self._versions = self._resolve_once()
        self._pins_for = cache(self._pins)
        builds = [offers[each].build if each in offers else Build.of_python(each) for each in with_gaps(list(offers))]
        makers = " and ".join(dict.fromkeys(offer.maker for offer in offers.values()))
        super().__init__(
            PYTHON,
            builds,
            self._cell_on,
            python=self._reference.build.version,
            good=good.build if good else None,
            bad=bad.build if bad else None,
            scope=f"in {count(len(offers), 'release')} of Python, from {makers}",
        )

    def cost(self, position: int) -> Cost:
        return Cost.HIGH  # resolving downloads the interpreter

    def objection(self, good: int, bad: int) -> str | None:
        one, other = self._maker(good), self._maker(bad)
        if one == other:
            return None
        return f"One is from {one} and the other from {other}, and no maker has both."

    def remarks(self, older: int, newer: int) -> list[str]:
        resolve = self._session.backends.resolve
        version = self.line.points[newer].label.removesuffix("t")
        return [
            *what_else_differs(resolve(self.cell(older)).wheels, resolve(self.cell(newer)).wheels),
            f"Both are built by {self._maker(newer)}.",
            f"Changelog: https://docs.python.org/release/{version}/whatsnew/changelog.html",
        ]

    def _maker(self, position: int) -> str:
        return self._offers[self.line.points[position].label].maker

    def _cell_on(self, build: Build) -> Cell:
        repro = self._repro
        if build.version not in self._offers:
            return Cell(repro, build.version, build, PYTHON, repro.budget, maker=self._reference.maker, absent=True)
        cell = self._usual_cell(self._offers[build.version])
        return replace(cell, requirements=(*cell.requirements, *self._pins_for(minor_of(build.version))))

    def _usual_cell(self, offer: Offer) -> Cell:
        """A family that --with names still sets its variables."""
        session = self._session
        cell = session.cells.make(self._repro, offer.python, PYTHON, offer.build)
        families = (session.config.family_of(name_of(text)) for text in cell.requirements)
        env = next((family for family in families if family.env), NO_FAMILY).env
        maker = "" if offer.maker == MACHINE else offer.maker
        return replace(cell, family=replace(PYTHON, env=env), maker=maker, pins=())

    def _resolve_once(self) -> dict[str, str]:
        cell = self._usual_cell(self._reference)
        try:
            return self._session.backends.resolve(cell).versions if cell.requirements else {}
        except (Unavailable, Inconclusive):
            return {}  # the search will meet the same cause, and say it

    def _pins(self, minor: str) -> tuple[str, ...]:
        """Of the packages whose versions have a wheel for this Python too."""
        python = Interpreter.sketch(f"{minor.removesuffix('t')}.99{_threading(minor)}")
        pins = []
        for package, version in self._versions.items():
            releases = self._session.cells.releases(package, PYTHON)
            same = [build for build in releases if version_of(build.version) == version_of(version)]
            if any(has_wheel(build, python) for build in same):
                pins.append(f"{package}=={version}")
        return tuple(pins)


def what_else_differs(before: Sequence[Wheel], after: Sequence[Wheel]) -> list[str]:
    """One release may have a wheel for each Python, and those are different builds."""
    older = {wheel.package: wheel for wheel in before}
    newer = {wheel.package: wheel for wheel in after}
    moved, rebuilt = [], []
    for name in sorted({*older, *newer}):
        old, new = older.get(name), newer.get(name)
        if not (old and new and old.version == new.version):
            moved.append(f"{name} {old.version if old else 'absent'} vs {new.version if new else 'absent'}")
        elif old.filename != new.filename:
            rebuilt.append(f"{name} {old.version}")
    remarks = []
    if moved:
        remarks.append(f"These could not be held at one release, and may be the cause: {', '.join(moved)}.")
    if rebuilt:
        remarks.append(f"These have another wheel for each Python, and may be the cause: {', '.join(rebuilt)}.")
    return remarks or ["Every package is the same on both." if before else "No package is installed."]


def with_gaps(offered: Sequence[str]) -> list[str]:
    """The offered releases, and those that their numbers show to lie between them."""
    versions = list(offered[:1])
    for previous, version in pairwise(offered):
        minor = minor_of(version)
        first_missing = version_of(previous).micro + 1 if minor_of(previous) == minor else 0
        for patch in range(first_missing, version_of(version).micro):
            versions.append(f"{minor.removesuffix('t')}.{patch}{_threading(version)}")
        versions.append(version)
    return versions


def _threading(version: str) -> str:
    """The suffix of a free-threaded build, or none."""
    return "t" if version.endswith("t") else ""


def _bound(option: str, text: str | None) -> str | None:
    if not text:
        return None
    with suppress(BadInput):
        version = check_python(text.removeprefix("v"))
        if "/" not in version:
            return version
    raise BadInput(f"{option}: '{text}' is not a release of Python. Write it like 3.12.4, 3.12 or 3.13.1t.")


def _span(good: str | None, bad: str | None) -> tuple[str, str]:
    """The oldest and the newest version that the search may need."""
    if not (good and bad):
        suffix = _threading(good or bad or "")
        return OLDEST + suffix, NEWEST + suffix
    if _threading(good) != _threading(bad):
        raise BadInput("--good and --bad: only one is free-threaded, and those builds are a history of their own.")
    return (good, bad) if _rank(good) <= _rank(bad) else (bad, good)


def _rank(bound: str) -> tuple[int, float]:
    """A minor version stands for its newest release."""
    version = version_of(bound)
    return version.minor, inf if bound == minor_of(bound) else version.micro


def _locate(option: str, bound: str | None, offers: dict[str, Offer]) -> Offer | None:
    if bound is None:
        return None
    matching = [version for version in offers if bound in (version, minor_of(version))]
    if not matching:
        near = abridge([version for version in offers if minor_of(version) == minor_of(bound)]) or "none"
        raise BadInput(f"{option}: Python {bound} is not on this machine, in uv or on conda-forge. Nearby: {near}.")
    return offers[matching[-1]]
