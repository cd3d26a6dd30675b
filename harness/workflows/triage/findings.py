"""What the runs of a triage come to, in words. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from harness.model.bisections import Change
from harness.model.builds import PYTHON, Build, minor_of, python_order
from harness.model.errors import abridge
from harness.model.records import Record
from harness.report.overview import grouped
from harness.search.criteria import Criterion
from harness.system.text import count

FURTHER = (
    "A bug that exits 0 takes --fail-on, --good-if, --same-output, --slower-than or --larger-than. A rare one takes "
    "--flaky. --package, --python and --nightly look elsewhere."
)


def distinct(records: Sequence[Record]) -> list[Record]:
    """One for each cell, a failure before a pass."""
    cells = grouped((record for record in records if not record.held), lambda record: (record.build, record.python))
    return [max(own, key=lambda record: (record.failed, record.has_verdict)) for own in cells.values()]


def what_was_tried(records: Sequence[Record]) -> list[str]:
    """A line for each Python and way of ending."""
    ordered = sorted(distinct(records), key=lambda record: (python_order(record.on_python), record.order))
    groups = grouped(ordered, lambda r: (r.on_python, r.family, r.outcome, r.refusal, r.obstacle, r.gist))
    lines = []
    for own in groups.values():
        last = own[-1]
        ending = f"does not reach the code ({last.signature})" if last.refusal else last.description
        versions = abridge([record.version or "" for record in own], 6)
        where = f"Python {last.python}, {count(len(own), 'build')} of {last.family} ({versions})"
        where = f"Python {versions}" if last.family == PYTHON.name else where
        lines.append(f"{where}: {'clean' if last.outcome == 'clean' else ending}")
    return lines


def nowhere(name: str, records: Sequence[Record], *, fails_at_home: bool, out_of_time: bool) -> str:
    ran = [record for record in distinct(records) if record.has_verdict and not record.refusal]
    if not ran:
        why = next((record for record in records if record.refusal or record.obstacle == "not installed"), None)
        why = why or next(iter(records), None)
        cause = f": {(why.signature if why.refusal else why.reason)}" if why else ""
        return f"{name} did not reach its code on any build, so nothing is known{cause}."
    extent = count(len(ran), "environment") + (", when the time limit came" if out_of_time else "")
    if fails_at_home:
        return f"{name} fails so in your environment, and in no released one that was tried ({extent})."
    if any(record.failed for record in ran):
        return f"{name} fails as described nowhere that was tried ({extent})."
    return f"{name} fails nowhere that was tried ({extent})."


def passes(records: Sequence[Record], criterion: Criterion) -> list[Record]:
    return [r for r in distinct(records) if r.outcome == "clean" and criterion.judge(r).meaning != "bad"]


def other_pythons(failure: Record, passing: Sequence[Record]) -> str | None:
    """Where no build helps, but another interpreter does."""
    others = [r.python for r in passing if r.build == failure.build and minor_of(r.python) != minor_of(failure.python)]
    if not others:
        return None
    return (
        f"{failure.build} passes on Python {abridge(others)}, so the interpreter may be the cause. "
        f"To find its release: --package python --with {failure.build.requirement} "
        f"--good {others[0]} --bad {failure.python}"
    )


def to_pin(changes: Sequence[Change], records: Sequence[Record], python: str) -> Record | None:
    """A clean run at a good edge: the fix, or else the last good build. Never of a yanked build.

    Between two environments a run has no build of its own, so it is returned as one of the guilty package.
    """
    runs = sorted((record for record in records if record.on_python in ("", python)), key=lambda record: record.held)
    for change in sorted(changes, key=lambda change: change.direction != "fixed"):
        package, version = change.good_package or "", change.good
        at_edge = [
            r for r in runs if version and (r.build == Build(package, version) or r.installed.get(package) == version)
        ]
        for run in at_edge if not any(run.yanked for run in at_edge) else ():
            if all(
                other.outcome == "clean" and not other.flaky for other in at_edge if other.installed == run.installed
            ):
                return replace(run, package=package, version=version)
    return None
