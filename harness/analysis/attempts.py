"""What the runs of a search come to, apart from its edges."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from harness.analysis.groups import grouped
from harness.judge import Judge
from harness.model.bisections import Bisection
from harness.model.errors import abridge
from harness.model.records import Record
from harness.model.versions import minor_of, python_order
from harness.system.text import count

MOST_VERSIONS = 6


@dataclass(frozen=True)
class Failure:
    """One way in which a repro fails, and the versions that were seen to fail so."""

    description: str
    versions: tuple[str, ...]


def distinct(records: Sequence[Record]) -> list[Record]:
    """One for each cell, a failure before a pass."""
    cells = grouped(
        (record for record in records if not record.environment.held), lambda record: (record.build, record.python)
    )
    return [max(own, key=lambda record: (record.failed, record.has_verdict)) for own in cells.values()]


def failures_among(records: Sequence[Record]) -> list[Failure]:
    failed = [record for record in distinct(records) if record.failed and not record.verdict.refusal]
    groups = grouped(sorted(failed, key=lambda record: record.order), lambda record: (record.ending, record.gist))
    return [Failure(own[-1].description, tuple(r.version or "" for r in own)) for own in groups.values()]


def what_was_tried(records: Sequence[Record]) -> list[str]:
    """A line for each Python and way of ending."""
    ordered = sorted(distinct(records), key=lambda record: (python_order(record.on_python), record.order))
    groups = grouped(
        ordered, lambda r: (r.on_python, r.family, r.outcome, r.verdict.refusal, r.verdict.obstacle, r.gist)
    )
    return [f"{_where(own)}: {_ending(own[-1])}" for own in groups.values()]


def _where(records: Sequence[Record]) -> str:
    last = records[-1]
    versions = abridge([record.version or "" for record in records], MOST_VERSIONS)
    if last.is_python:
        return f"Python {versions}"
    return f"Python {last.python}, {count(len(records), 'build')} of {last.family} ({versions})"


def _ending(record: Record) -> str:
    if record.outcome == "clean":
        return "clean"
    return f"does not reach the code ({record.verdict.signature})" if record.verdict.refusal else record.description


def nowhere(name: str, records: Sequence[Record], *, fails_at_home: bool, out_of_time: bool) -> str:
    """The sentence for a repro that showed its bug on no build."""
    if again := try_again(records):
        return f"Nothing is known of {name} yet: {again}"
    ran = [record for record in distinct(records) if record.has_verdict and not record.verdict.refusal]
    if not ran:
        return f"{name} did not reach its code on any build, so nothing is known{_cause(records)}."
    extent = count(len(ran), "environment")
    if out_of_time:
        extent += ", when the time limit came"
    if fails_at_home:
        return f"{name} fails so in your environment, and in no released one that was tried ({extent})."
    if any(record.failed for record in ran):
        return f"{name} fails as described nowhere that was tried ({extent})."
    return f"{name} fails nowhere that was tried ({extent})."


def try_again(records: Sequence[Record]) -> str | None:
    """Why finding no failure proves nothing, if some cells could not be fetched or run for a reason that may pass."""
    cells = distinct(records)
    open_cells = list(filter(_may_work_next_time, cells))
    if not open_cells:
        return None
    share = f"{len(open_cells):,} of {count(len(cells), 'environment')}"
    return f"{share} could not be fetched or run ({open_cells[-1].verdict.reason}). Try again."


def _may_work_next_time(record: Record) -> bool:
    """A run that was stopped at a limit would be again, and one that exited 0 lacks only something to compare with."""
    return record.outcome == "inconclusive" and not record.measures.cut_short and record.evidence.exit_status != 0


def _cause(records: Sequence[Record]) -> str:
    """A run that was turned away says more than a cell that could not be set up."""
    if not records:
        return ""
    turned_away = (record for record in records if record.verdict.refusal or record.verdict.obstacle == "not installed")
    record = next(turned_away, records[0])
    return f": {record.verdict.signature if record.verdict.refusal else record.verdict.reason}"


def extent_of(bisection: Bisection) -> list[str]:
    """How far this failure goes, where other builds end in another way. One of those may be its fix."""
    ends = {change.direction: change.bad for change in bisection.changes}
    if len(ends) < 2 or all(step.taken_as == "bad" for step in bisection.trail):
        return []
    oldest, newest = ends["broke"], ends["fixed"]
    span = f"only on {oldest}" if oldest == newest else f"from {oldest} to {newest}"
    return [f"This failure was seen {span}. The others that were tried end in other ways, or did not run."]


def spelling_notes(probes: list[Record]) -> list[str]:
    versions: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for record in sorted(probes, key=lambda record: record.order):
        for pair in record.evidence.respelled:
            versions[pair][record.version or ""] = None
    return [
        f"{written} was run as {wanted} where it is refused: {abridge(list(own), 8)}."
        for (written, wanted), own in versions.items()
    ]


def passes(records: Sequence[Record], judge: Judge) -> list[Record]:
    return [record for record in distinct(records) if record.outcome == "clean" and not judge.shows_bug(record)]


def other_pythons(failure: Record, passing: Sequence[Record]) -> str | None:
    """The hint for where no build helps, but another interpreter does."""
    same_build = [record for record in passing if record.build == failure.build]
    others = [record.python for record in same_build if minor_of(record.python) != minor_of(failure.python)]
    if not others:
        return None
    return (
        f"{failure.build} passes on Python {abridge(others)}, so the interpreter may be the cause. "
        f"To find its release: --package python --with {failure.build.requirement} "
        f"--good {others[0]} --bad {failure.python}"
    )
