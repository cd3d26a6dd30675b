"""Writes the bug report of a bisection or a triage, and replaces only an earlier one for the same repro."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from harness.candidates.reduction import Reduction
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.model.settings import without_credentials
from harness.report.bug_report import bug_report, bug_report_name
from harness.report.replay import Replay, listing, packed, standalone_command
from harness.system.written import Written, first_free
from harness.workflows.bisect.run import Answer
from harness.workflows.session import Session


def write_bug_report(
    session: Session,
    answer: Answer,
    folder: Path,
    *,
    reduced: Reduction | None = None,
    remarks: Sequence[str] = (),
    links: Sequence[str] = (),
) -> Path | None:
    """The original's window, around the `reduced` repro if there is one. None if there is nothing to report."""
    if not (exhibit := answer.exhibit):
        return None
    written = Written(folder, answer.repro.code_digest)
    path = first_free(
        folder / bug_report_name(answer.bisection, exhibit.failure),
        lambda path: written.is_free(path) and written.is_free(path.with_suffix(".tar.gz")),
    )
    cell, repro, failure, passing = exhibit.cell, answer.repro, exhibit.failure, exhibit.passing
    if reduced:
        cell, repro, failure, passing = reduced.cell, reduced.repro, reduced.record, reduced.passing or passing
    archive = None
    if content := packed(repro):
        archive = path.with_suffix(".tar.gz")
        written.write(archive, content)
    command = _replay(session, cell, repro, failure, archive)
    one_pass = None
    if reduced and (alone := reduced.one_pass):
        one_pass = listing(alone.repro).text, _replay(session, cell, alone.repro, alone.record, None).short
    text = bug_report(
        answer.bisection, repro, failure, passing, command, remarks=remarks, links=links, one_pass=one_pass
    )
    written.write(path, text)
    return path


def _replay(session: Session, cell: Cell, repro: Repro, failure: Record, archive: Path | None) -> Replay:
    links = list(map(without_credentials, session.options.links))
    if session.choices.nightly:
        links += cell.family.nightly
    if session.options.archive:
        links = [str(session.options.archive)]
    launcher = session.backends.launcher(cell, links)
    return standalone_command(repro, failure, launcher, cell.family.stand_ins, archive.name if archive else None)
