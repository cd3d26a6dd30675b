"""A Python script."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from harness.config.kinds.kind import Kind
from harness.config.kinds.pytest import uncalled_tests
from harness.model.errors import abridge
from harness.model.repros import Repro, Rules

NO_UNITTEST_RAN = r"^Ran 0 tests in|^Ran (\d+) tests? in .*\n\nOK \(skipped=\1\)$"


class PythonScript(Kind):
    """Reads a file that `python FILE` runs."""

    name = "script"
    suffixes = (".py",)
    language = "python"
    has_workarounds = True

    def complete(self, repro: Repro, path: Path) -> Repro:
        """`python FILE` is what a repro with no command means."""
        if "unittest.main(" in repro.source:
            return replace(repro, rules=Rules(idle_statuses=(5,), idle_pattern=NO_UNITTEST_RAN))
        if tests := uncalled_tests(repro.source):
            notice = (
                f"{path} runs as a script, which does not call {abridge(tests, 4)}. "
                f"To run its tests, give --run 'pytest {path.name}'"
            )
            return replace(repro, notices=(*repro.notices, notice))
        return repro
