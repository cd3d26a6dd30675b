"""Two environments, given as lock files or as folders."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Self

from harness.model.builds import NO_BUILD, NO_FAMILY, minor_of
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.repros import Cell, Repro, name_of
from harness.model.snapshots import Pin, Snapshot
from harness.search.subsets import chain
from harness.system.text import count
from harness.workflows.bisect.axes.axis import AskedAxis
from harness.workflows.bisect.axes.differences import Differences
from harness.workflows.bisect.culprits import find_guilty
from harness.workflows.bisect.inquiry import Inquiry, Result
from harness.workflows.bisect.mixing import End, Mixer
from harness.workflows.bisect.question import Question
from harness.workflows.session import Session

LOCK_SUFFIXES = (".txt", ".lock", ".toml", ".in")


class Locks(Differences, AskedAxis):
    """Two lock files or virtual environments that the user gave."""

    _bounds = ""

    @classmethod
    def answers(cls, question: Question) -> bool:
        return any(map(_is_lock, (question.good, question.bad)))

    @classmethod
    def ask(cls, session: Session, question: Question, repro: Repro) -> Self:
        from harness.config.lockfiles import read_snapshot  # few runs need it

        if not (question.good and question.bad and _is_lock(question.good) and _is_lock(question.bad)):
            raise BadInput("--good and --bad must both be environments: lock files, or folders of virtual ones.")
        if question.package:
            raise BadInput("--package does not apply between two environments: the search finds the package.")
        old, new = (read_snapshot(Path(bound).expanduser()) for bound in (question.good, question.bad))
        if old.python and new.python and old.python != new.python and not question.python:
            session.terminal.warn(
                f"both run on Python {new.python}, though {old.name} has {old.python}. "
                "If that is the cause, --package python finds it"
            )
        config = session.config
        python = session.python(
            question.python or new.python or old.python or config.bisect_python or config.pythons[-1]
        )
        version = session.backends.interpreter(Cell(repro, python, NO_BUILD, NO_FAMILY, 0)).version
        pins = [snapshot.on(version) for snapshot in (old, new)]
        for name in sorted({*pins[0], *pins[1]}):
            if len({own[name].place if name in own else None for own in pins}) > 1:
                raise BadInput(f"{name} is local or editable, and not the same in both. Pin a release, or remove it.")
        ends = [_end(session, repro, python, snapshot, own) for snapshot, own in zip((old, new), pins, strict=True)]
        mixer = Mixer(*ends)
        if not mixer.names:
            raise BadInput(f"{old.name} and {new.name} install the same packages on Python {minor_of(version)}.")
        axis = cls(mixer, frozenset(), chain(mixer.names, mixer.needs), version)
        axis.scope = f"on Python {version}, in {count(len(mixer.names), 'difference')} between two environments"
        axis._bounds = f"--good {old.name} --bad {new.name}"
        return axis

    @property
    def bounds(self) -> str:
        return self._bounds

    def pursue(self, inquiry: Inquiry) -> Result:
        return find_guilty(inquiry, self._mixer, self, None)


def _is_lock(bound: str | None) -> bool:
    """A folder that is named like a version is still a version."""
    if not bound or re.fullmatch(r"v?\d[\d.]*", bound):
        return False
    return os.path.exists(os.path.expanduser(bound)) or "/" in bound or bound.endswith(LOCK_SUFFIXES)


def _end(session: Session, repro: Repro, python: str, snapshot: Snapshot, pins: dict[str, Pin]) -> End:
    """What the file pins, and whatever else that and the repro need. One that pip would refuse is taken as it is."""
    family = next(
        (found for name in pins if (found := session.config.family_of(name)).env and not found.conda), NO_FAMILY
    )
    usual = session.cells.make(repro, python, NO_FAMILY, NO_BUILD)
    own = [text for pin in pins.values() if (text := session.cells.requirement(pin, python))]
    more = [text for text in usual.requirements if name_of(text) not in map(name_of, own)]
    cell = replace(usual, family=replace(NO_FAMILY, env=family.env), requirements=(*own, *more), pins=(), held=())
    try:
        try:
            return End.of(cell, session.backends)
        except Unavailable:
            return End.of(replace(cell, exact=True), session.backends)
    except Unavailable as cause:
        raise Inconclusive(f"{snapshot.name} cannot be installed: {session.measurer.scrubber()(str(cause))}") from None
