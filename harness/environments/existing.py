"""An interpreter that is already set up. Nothing is installed."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness.environments.backend import Backend, Environment
from harness.environments.interpreters import Interpreters
from harness.environments.inventory import installed_in, search_path
from harness.model.builds import NO_BUILD, Build, Interpreter, Lock
from harness.model.families import NO_FAMILY, Family
from harness.model.records import Variant
from harness.model.repros import Cell, Repro
from harness.model.settings import Config, Variable


class Existing(Backend):
    """The backend that installs nothing, and runs in an interpreter that is already set up.

    `python` is by default the one that the user's shell would start. They asked to pass on `variables`.
    """

    def __init__(self, python: str | None, cache: Path, variables: Sequence[Variable]) -> None:
        env = {variable.name: variable.value for variable in variables}
        self._shown_env = tuple(variable.shown for variable in variables)
        python = python or shutil.which("python") or shutil.which("python3") or sys.executable
        self.python = Interpreters.at_hand(cache).find(python)
        # The home folder is replaced, but packages that the user installed in it are part of this Python.
        self._env = {"PYTHONUSERBASE": self.python.user_base, "PATH": os.environ.get("PATH", ""), **env}
        self.installed = installed_in(search_path(self.python, self._env))

    def build_of(self, family: Family) -> Build | None:
        """The family's build that is installed here."""
        for era, package in reversed(list(enumerate(family.packages))):
            if package in self.installed:
                return Build(package, self.installed[package], era=era)
        return None

    def family_of(self, repro: Repro, config: Config) -> Family:
        """The one installed family that the repro is about, if that is clear."""
        families = [family for family in config.families.values() if repro.applies_to(family) and self.build_of(family)]
        used = [family for family in families if family.is_used_by(repro.imports, repro.tools)]
        if used:
            return used[0]
        return families[0] if len(families) == 1 else NO_FAMILY

    def cell(self, repro: Repro, family: Family, budget: float | None, patterns: tuple[str, ...] = ()) -> Cell:
        build = self.build_of(family) or NO_BUILD
        return Cell(
            repro,
            self.python.executable,
            build,
            family,
            budget or repro.budget,
            patterns=patterns,
            variant=Variant(env=self._shown_env),
        )

    def interpreter(self, cell: Cell) -> Interpreter:
        return self.python

    def resolve(self, cell: Cell) -> Lock:
        self.check(cell)
        return Lock(self.python, present=self.installed)

    @contextmanager
    def open(self, lock: Lock, *, private: bool = False) -> Iterator[Environment]:
        prefix, base = self.python.prefixes
        places = {self.python.built_in: "<cpython>", prefix: "<env>", base: "<python>"}
        yield Environment(self.python.executable, places, env=self._env, tools_on_path=True)
