"""Two environments that the user gave, as lock files or as virtual environments."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path

from harness.axes.differences import Differences
from harness.axes.mixing import Mixer, Resolved
from harness.axes.question import Question, Workspace, usual_python
from harness.model.builds import NO_BUILD
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.families import NO_FAMILY
from harness.model.repros import Cell, Repro, name_of
from harness.model.snapshots import Pin
from harness.model.versions import minor_of
from harness.system.text import count

LOCK_SUFFIXES = (".txt", ".lock", ".toml", ".in")


def is_asked(question: Question) -> bool:
    return _is_lock(question.good) or _is_lock(question.bad)


def make_axis(session: Workspace, question: Question, repro: Repro) -> Differences:
    from harness.config.lockfiles import read_snapshot  # few runs need it

    if not (question.good and question.bad and _is_lock(question.good) and _is_lock(question.bad)):
        raise BadInput("--good and --bad must both be environments: lock files, or folders of virtual ones.")
    if question.package:
        raise BadInput("--package does not apply between two environments: the search finds the package.")
    old = read_snapshot(Path(question.good).expanduser())
    new = read_snapshot(Path(question.bad).expanduser())
    if old.python and new.python and old.python != new.python and not question.python:
        session.terminal.warn(
            f"both run on Python {new.python}, though {old.name} has {old.python}. "
            "If that is the cause, --package python finds it"
        )
    python = session.python(question.python or new.python or old.python or usual_python(session.config))
    version = session.backends.interpreter(Cell(repro, python, NO_BUILD, NO_FAMILY, 0)).version
    old_pins, new_pins = old.on(version), new.on(version)
    _check_local_packages(old_pins, new_pins)
    good = _resolve(session, repro, python, old.name, old_pins)
    bad = _resolve(session, repro, python, new.name, new_pins)
    mixer = Mixer(good, bad)
    if not mixer.names:
        raise BadInput(f"{old.name} and {new.name} install the same packages on Python {minor_of(version)}.")
    scope = f"on Python {version}, in {count(len(mixer.names), 'difference')} between two environments"
    return Differences.of_all(mixer, version, scope, f"--good {old.name} --bad {new.name}")


def _is_lock(bound: str | None) -> bool:
    """A folder that is named like a version is still a version."""
    if not bound or re.fullmatch(r"v?\d[\d.]*", bound):
        return False
    return os.path.exists(os.path.expanduser(bound)) or "/" in bound or bound.endswith(LOCK_SUFFIXES)


def _check_local_packages(old: dict[str, Pin], new: dict[str, Pin]) -> None:
    """A package from a folder has no releases to search, so it must be the same in both."""
    old_places = {name: pin.place for name, pin in old.items()}
    new_places = {name: pin.place for name, pin in new.items()}
    for name in sorted({*old, *new}):
        if old_places.get(name) != new_places.get(name):
            raise BadInput(f"{name} is local or editable, and not the same in both. Pin a release, or remove it.")


def _resolve(session: Workspace, repro: Repro, python: str, name: str, pins: dict[str, Pin]) -> Resolved:
    """What the file pins, and whatever else that and the repro need. One that pip would refuse is taken as it is."""
    families = map(session.config.family_of, pins)
    env = next((family for family in families if family.env and family.has_wheels), NO_FAMILY).env
    usual = session.cells.make(repro, python, NO_FAMILY, NO_BUILD)
    pinned = list(filter(None, (session.cells.requirement(pin, python) for pin in pins.values())))
    pinned_names = set(map(name_of, pinned))
    more = [text for text in usual.requirements if name_of(text) not in pinned_names]
    cell = replace(usual, family=replace(NO_FAMILY, env=env), requirements=(*pinned, *more), pins=(), held=())
    try:
        try:
            return Resolved.of(cell, session.backends)
        except Unavailable:
            return Resolved.of(replace(cell, exact=True), session.backends)
    except Unavailable as cause:
        raise Inconclusive(f"{name} cannot be installed: {session.measurer.scrubber()(str(cause))}") from None
