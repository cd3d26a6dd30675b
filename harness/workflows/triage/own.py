"""The environment that the user works in, where a failure is surely the one that they mean."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness.environments.existing import Existing
from harness.model.builds import Build
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.families import Family
from harness.model.records import Record, pool
from harness.model.repros import Repro
from harness.model.snapshots import Snapshot
from harness.runner.measurer import Measurer
from harness.workflows.session import Session
from harness.workflows.triage.scout import TRIES


@dataclass(frozen=True)
class Own:
    """The user's own environment."""

    session: Session
    here: Existing

    @classmethod
    def find(cls, session: Session, python: str | None, like: Path | None) -> Own | None:
        """The one that an option names; else the active one, ./.venv, or the Python on PATH."""
        if python and "/" not in python:
            return None
        folders = [like] if like else [os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX"), ".venv"]
        paths = (os.path.abspath(Path(folder, "bin/python")) for folder in folders if folder)
        python = python or next(filter(os.path.exists, paths), None)
        python = python or (None if like else shutil.which("python") or shutil.which("python3"))
        with suppress(Unavailable, Inconclusive):
            return cls(session, Existing(python, session.cache.folder, session.choices.env)) if python else None
        return None

    @property
    def folder(self) -> Path:
        return Path(self.here.python.prefixes[0])

    @cached_property
    def snapshot(self) -> Snapshot | None:
        from harness.config.lockfiles import read_snapshot  # few runs need it

        with suppress(BadInput):  # a system's Python keeps its packages elsewhere
            return read_snapshot(self.folder)
        return None

    @property
    def python(self) -> str:
        """As cells name it: by its minor version, if that leads to the same interpreter."""
        mine = self.here.python
        usual = self.session.cache.interpreters.installed(mine.minor)
        return mine.minor if usual and usual.base == mine.base else mine.base

    def build_of(self, family: Family) -> Build | None:
        return Build.of_python(self.here.python.version) if family.is_python else self.here.build_of(family)

    def run(self, repro: Repro, family: Family) -> Record:
        """The record is not stored: nothing says what else is in this environment."""
        session = self.session
        cell = self.here.cell(repro, family, session.choices.budget, session.choices.patterns)
        measurer = Measurer.within(self.here, session.options, session.measurer.runner.capacity)
        with session.terminal.progress(None), session.terminal.under_way(cell):
            return pool(measurer.run(cell, TRIES))
