"""Runs repros in an interpreter that is already set up. Installs nothing."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Mapping

from harness.environments.interpreters import Interpreters
from harness.environments.inventory import installed_in, search_path
from harness.environments.tags import check_python
from harness.environments.uv import Uv
from harness.model.builds import Family
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.settings import Locations, Options
from harness.probe.launch import Trial
from harness.runner.observer import Observer, Repeat, no_verdict
from harness.store.views import pool
from harness.system import machine
from harness.system.text import Scrubber, now


class Existing:
    """`python` is by default the one that the user's shell would start. `env` is what they asked to pass on."""

    def __init__(self, python: str | None, options: Options, env: Mapping[str, str]) -> None:
        cache = machine.cache_dir(options.cache_dir)
        python = python or shutil.which("python") or shutil.which("python3") or sys.executable
        self.interpreter = Interpreters(cache, Uv(cache, Locations()), fetch=False).find(python)
        self.observer = Observer(options)
        # The home folder is replaced, but packages that the user installed in it are part of this Python.
        self._env = {"PYTHONUSERBASE": self.interpreter.user_base, "PATH": os.environ.get("PATH", ""), **env}
        self.installed = installed_in(search_path(self.interpreter, self._env))
        paths = dict(zip(self.interpreter.prefixes, ("<env>", "<python>"), strict=True))
        self._scrub = Scrubber({self.interpreter.built_in: "<cpython>", **paths})

    def package_of(self, family: Family) -> str | None:
        return next((package for package in reversed(family.packages) if package in self.installed), None)

    def measure(
        self, repro: Repro, family: Family | None, budget: float, workaround: str | None = None, runs: int = 1
    ) -> Record:
        package = self.package_of(family) if family else None
        base = Record(
            repro=repro.name,
            python=self.interpreter.version,
            package=package,
            version=self.installed.get(package or ""),
            outcome="inconclusive",
            workaround=workaround,
            family=family.name if family else None,
            era=family.packages.index(package) if family and package else 0,
            platform=machine.platform_name(),
            system=machine.system_name(),
            budget=budget,
            installed=self.installed,
            measured_at=now(),
            repro_digest=repro.digest,
            code_digest=repro.code_digest,
        )
        env = {**(family.env if family else {}), **self._env}
        limit = self.observer.memory_limit
        trial = Trial(repro, self.interpreter.executable, budget, limit, workaround, env, tools_on_path=True)
        try:
            check_python(repro, self.interpreter)
            return pool(self.observer.observe(trial, base, Repeat(runs), self._scrub))
        except (Unavailable, Inconclusive, OSError) as cause:
            return no_verdict(base, cause, self._scrub)
