"""Which records one command made: those of the latest run, and those behind each step of a bisection."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from harness.analysis.groups import builds_of, pythons_of
from harness.model.bisections import Bisection, Step
from harness.model.records import Record, pool


@dataclass(frozen=True)
class LastRun:
    """What the latest command that measured anything ran. `ended` is a time in UTC."""

    ended: str
    cells: int
    repros: list[str]
    builds: str
    pythons: str


def last_run(records: Sequence[Record]) -> LastRun | None:
    """`records` are oldest first."""
    if not records:
        return None
    own = [record for record in records if record.filing.run == records[-1].filing.run]
    cells = {(record.repro, record.variant, record.build, record.python) for record in own}
    repros = sorted({record.repro for record in own})
    builds = builds_of(record for record in own if record.package)
    return LastRun(own[-1].filing.measured_at, len(cells), repros, builds, pythons_of(own))


def record_of_step(records: Sequence[Record], bisection: Bisection, step: Step) -> Record | None:
    """The step's runs as one record, as they stood when the bisection ended. None if they were not kept.

    `records` are oldest first.
    """

    def is_of_step(record: Record) -> bool:
        if record.repro != bisection.repro or record.variant.workaround or record.environment.held != step.held:
            return False
        if record.filing.measured_at > bisection.measured_at:
            return False
        if record.is_python:
            return step.version in (record.python, f"python {record.python}") and bisection.family == record.family
        if record.has_verdict and record.python != bisection.python:
            return False
        is_named = step.version == str(record.build) or (
            step.version == record.version and record.family == bisection.family
        )
        return is_named and bisection.python.startswith(record.python)

    found = list(filter(is_of_step, records))
    if not found:
        return None
    # The bisection's own runs come last. A step that was answered from earlier results has the last of those.
    latest = found[-1]
    return pool(
        [each for each in found if (each.filing.run, each.filing.key) == (latest.filing.run, latest.filing.key)]
    )
