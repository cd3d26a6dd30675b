"""The releases of CPython, with every package held still."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Self

from harness.config.fields import check_python
from harness.model.builds import NO_FAMILY, PYTHON, Build, Interpreter, Wheel, minor_of, version_of
from harness.model.errors import BadInput, Inconclusive, Unavailable, abridge
from harness.model.repros import Cell, Repro, name_of
from harness.system.text import count
from harness.workflows.bisect.axes.axis import AskedAxis
from harness.workflows.bisect.axes.builds import Builds
from harness.workflows.bisect.question import Question
from harness.workflows.pythons import MACHINE, Offer, offers_between
from harness.workflows.session import Session

OLDEST, NEWEST = "3.8", "3.29"


class Pythons(Builds, AskedAxis):
    """A release that its maker lacks is a position too, and gives no answer."""

    def __init__(self, session: Session, repro: Repro, offers: dict[str, Offer], ends: tuple[str | None, str | None]):
        self._session, self._repro, self._offers = session, repro, offers
        builds = [
            offers[version].build if version in offers else Build(PYTHON.name, version) for version in _all(offers)
        ]
        good, bad = (offers[end].build if end else None for end in ends)
        self._anchor = offers[ends[1] or ends[0] or list(offers)[-1]]
        super().__init__(PYTHON, builds, self._cell_on, self._anchor.build.version, (good, bad))
        makers = " and ".join(dict.fromkeys(offer.maker for offer in offers.values()))
        self.scope = f"in {count(len(offers), 'release')} of Python, from {makers}"
        self.looks_ahead = False
        self._held_for = cache(self._hold)
        self._versions = self._resolve_once()

    @classmethod
    def answers(cls, question: Question) -> bool:
        return question.package in (PYTHON.name, "cpython")

    @classmethod
    def ask(cls, session: Session, question: Question, repro: Repro) -> Self:
        if question.python:
            raise BadInput("--python is what varies here. Give two versions with --good and --bad.")
        bounds = {
            option: _bound(option, text)
            for option, text in (("--good", question.good), ("--bad", question.bad))
            if text
        }
        if len({bound.endswith("t") for bound in bounds.values()}) > 1:
            raise BadInput("--good and --bad: only one is free-threaded, and those builds are a history of their own.")
        threaded = "t" if any(bound.endswith("t") for bound in bounds.values()) else ""
        span = list(bounds.values()) if len(bounds) == 2 else [OLDEST + threaded, NEWEST + threaded]
        offers = offers_between(session, *sorted(span, key=lambda bound: (version_of(bound).minor, _patch(bound))))
        good, bad = (_locate(option, bounds.get(option), offers) for option in ("--good", "--bad"))
        if not offers or (good and good == bad):
            raise BadInput(
                f"--good and --bad leave nothing to search. These can be had: {abridge(list(offers)) or 'none'}."
            )
        return cls(session, repro, offers, (good, bad))

    def _usual_cell(self, offer: Offer) -> Cell:
        """A family that --with names still sets its variables."""
        session = self._session
        cell = session.cells.make(self._repro, offer.python, PYTHON, offer.build)
        families = (session.config.family_of(name_of(text)) for text in cell.requirements)
        env = next((family for family in families if family.env), NO_FAMILY).env
        maker = "" if offer.maker == MACHINE else offer.maker
        return replace(cell, family=replace(PYTHON, env=env), maker=maker, pins=())

    def _resolve_once(self) -> dict[str, str]:
        cell = self._usual_cell(self._anchor)
        try:
            return self._session.backends.resolve(cell).versions if cell.requirements else {}
        except (Unavailable, Inconclusive):
            return {}  # the search will meet the same cause, and say it

    def _hold(self, minor: str) -> tuple[str, ...]:
        """Pins of the packages whose versions have a wheel for this Python too."""
        session, python = (
            self._session,
            Interpreter.sketch(f"{minor.removesuffix('t')}.99{'t' if minor.endswith('t') else ''}"),
        )
        pins = []
        for package, version in self._versions.items():
            own = [b for b in session.cells.releases(package, PYTHON) if version_of(b.version) == version_of(version)]
            if any(session.backends.has_wheel(build, python) for build in own):
                pins.append(f"{package}=={version}")
        return tuple(pins)

    def _cell_on(self, build: Build) -> Cell:
        if build.version not in self._offers:
            return Cell(
                self._repro, build.version, build, PYTHON, self._repro.budget, maker=self._anchor.maker, absent=True
            )
        cell = self._usual_cell(self._offers[build.version])
        return replace(cell, requirements=(*cell.requirements, *self._held_for(minor_of(build.version))))

    def objection(self, good: int, bad: int) -> str | None:
        makers = [self._offers[self.points[position].label].maker for position in (good, bad)]
        if makers[0] != makers[1]:
            return f"One is from {makers[0]} and the other from {makers[1]}, and no maker has both."
        return None

    def remarks(self, older: int, newer: int) -> list[str]:
        before, after = (self._session.backends.resolve(self.cell(position)).wheels for position in (older, newer))
        version = self.points[newer].label.removesuffix("t")
        return [
            *_what_else_differs(before, after),
            f"Both are built by {self._offers[self.points[newer].label].maker}.",
            f"Changelog: https://docs.python.org/release/{version}/whatsnew/changelog.html",
        ]


def _what_else_differs(before: Sequence[Wheel], after: Sequence[Wheel]) -> list[str]:
    """One release may have a wheel for each Python, and those are different builds."""
    sides = [{wheel.package: wheel for wheel in wheels} for wheels in (before, after)]
    moved, rebuilt = [], []
    for name in sorted({*sides[0], *sides[1]}):
        old, new = (side.get(name) for side in sides)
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


def _bound(option: str, text: str) -> str:
    try:
        if "/" not in (version := check_python(text.removeprefix("v"))):
            return version
    except BadInput:
        pass
    raise BadInput(f"{option}: '{text}' is not a release of Python. Write it like 3.12.4, 3.12 or 3.13.1t.")


def _patch(bound: str) -> int:
    """A minor version stands for its newest release."""
    return version_of(bound).micro if bound != minor_of(bound) else 10**6


def _locate(option: str, bound: str | None, offers: dict[str, Offer]) -> str | None:
    matching = [version for version in offers if bound in (version, minor_of(version))]
    if bound and not matching:
        near = abridge([version for version in offers if minor_of(version) == minor_of(bound)]) or "none"
        raise BadInput(f"{option}: Python {bound} is not on this machine, in uv or on conda-forge. Nearby: {near}.")
    return matching[-1] if bound else None


def _all(offers: dict[str, Offer]) -> list[str]:
    """The offered releases, and those that their numbers show to lie between them."""
    versions: list[str] = []
    for version in offers:
        minor, suffix = minor_of(version).removesuffix("t"), "t" if version.endswith("t") else ""
        is_same_minor = bool(versions) and minor_of(versions[-1]) == minor_of(version)
        start = version_of(versions[-1]).micro + 1 if is_same_minor else 0
        versions += [f"{minor}.{patch}{suffix}" for patch in range(start, version_of(version).micro) if versions]
        versions.append(version)
    return versions
