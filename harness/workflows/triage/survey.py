"""What else a history holds, where nothing says which bug is meant: other failures, or a change of output."""

from __future__ import annotations

import time
from collections.abc import Sequence
from itertools import pairwise
from textwrap import indent

from harness.analysis.attempts import Failure, distinct, failures_among
from harness.analysis.claims import prints_otherwise
from harness.analysis.groups import grouped
from harness.judge.criteria.criterion import difference_between
from harness.model.builds import Build
from harness.model.errors import abridge
from harness.model.records import Record
from harness.search.picking import sample
from harness.search.refusals import still_to_run
from harness.system.text import count
from harness.workflows.triage.scout import FirstFailure, Scout

SURVEY_SECONDS = 60.0
MOST_VERSIONS, MOST_CHANGES = 6, 3


def list_failures(scout: Scout, first_failure: FirstFailure, probes: Sequence[Record]) -> list[Failure]:
    """Runs the builds that the search had no need of, for as long as time allows. Shows a list of two or more."""
    session, cell, python = scout.session, first_failure.cell, first_failure.record.python
    builds = scout.fitting(cell.family, scout.releases(session.history(cell.family.name, "--package")[1]), cell.python)
    records = [record for record in probes if record.python == python and record.build in builds]

    def to_run() -> list[Build]:
        left = [builds[at] for at in still_to_run(len(builds), {builds.index(r.build): r for r in distinct(records)})]
        return [build for build in dict.fromkeys([*sample(builds), *builds]) if build in left]

    if waiting := to_run():
        session.terminal.say(f"\nLooking for other failures on {count(len(waiting), 'more build')}.")
    deadline = time.monotonic() + min(SURVEY_SECONDS, scout.question.seconds)
    while time.monotonic() < deadline and (wave := to_run()[: session.local.jobs]):
        records += scout.measure([scout.cell(cell.family, build, cell.python) for build in wave])

    failures = failures_among(records)
    if len(failures) > 1:
        extent = f"{len(distinct(records))} of {count(len(builds), 'build')} were run"
        session.terminal.show(f"\nIt fails in {len(failures)} ways in this history ({extent}):", "bold")
        for failure in failures:
            session.terminal.show(f"  {abridge(list(failure.versions), MOST_VERSIONS)}: {failure.description}")
        session.terminal.show("To follow another one, give a version that has it with --bad.")
    return failures


def output_changes(scout: Scout) -> list[str]:
    """Where the output differs between builds that ran clean, and is the same in two runs of each."""
    clean = [record for record in distinct(scout.tried) if record.outcome == "clean"]
    lines = grouped(sorted(clean, key=lambda record: record.order), lambda record: (record.family, record.on_python))
    longest = max(lines.values(), key=len, default=[])
    pairs = [(old, new) for old, new in pairwise(longest) if prints_otherwise(old, new)]
    notes: list[str] = []
    for old, new in pairs[:MOST_CHANGES]:
        if not all(_is_steady(record, scout.run_again(record)) for record in (old, new)):
            return [*notes, "Its output differs between two runs of one build, so builds were not compared by it."]
        texts = old.evidence.stdout, new.evidence.stdout
        difference = indent(difference_between(*texts, old.version or "", new.version or "") or "", "    ")
        notes.append(f"Its output changes between {old.build} and {new.version}:\n{difference}".rstrip(":\n"))
    if len(pairs) > MOST_CHANGES:
        notes.append(f"It changes {count(len(pairs) - MOST_CHANGES, 'more time')}.")
    if pairs:
        notes.append(
            "If a change is the bug, add --same-output, with the right build as --good and the other as --bad."
        )
    return notes


def _is_steady(record: Record, again: Record) -> bool:
    return len(again.measures.outputs) <= 1 and not prints_otherwise(record, again)
