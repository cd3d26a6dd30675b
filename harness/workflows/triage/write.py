"""The bug report of a triage: the original's window, around the reduced script if there is one."""

from __future__ import annotations

from pathlib import Path

from harness.model.repros import Cell
from harness.model.settings import without_credentials
from harness.report.bug_report import bug_report, bug_report_name
from harness.report.replay import listing, standalone_command, write_files
from harness.system.files import write_atomic
from harness.system.text import count
from harness.workflows.session import Session
from harness.workflows.triage.run import Triage


def write_report(session: Session, found: Triage, folder: Path) -> Path | None:
    if not (exhibit := found.answer.exhibit):
        return None
    reduced, bisection = found.reduced, found.answer.bisection
    cell, failure = (reduced.cell, reduced.record) if reduced else (exhibit.cell, exhibit.failure)
    path = folder / bug_report_name(bisection, exhibit.failure)
    archive = write_files(cell.repro, path)
    command = standalone_command(cell.repro, failure, _launcher(session, cell), cell.family.stand_ins, archive)
    remarks = [f"This matches a known bug: {known.match.title}." for known in found.known]
    if reduced and reduced.lines < reduced.original_lines:
        remarks.append(f"Reduced from {count(reduced.original_lines, 'line')}.")
    remarks += reduced.notes if reduced else ()
    if reduced and (bisection.unit or any(change.difference for change in bisection.changes)):
        remarks.append("What is compared below was measured on the original.")
    one_pass = None
    if reduced and (alone := reduced.one_pass):
        replay = standalone_command(alone.repro, alone.record, _launcher(session, cell), cell.family.stand_ins, None)
        one_pass = listing(alone.repro).text, replay.short
    links = [link for known in found.known for link in known.links[:2]]
    passing = reduced.passing if reduced and reduced.passing else exhibit.passing
    text = bug_report(bisection, cell.repro, failure, passing, command, remarks=remarks, links=links, one_pass=one_pass)
    write_atomic(path, text)
    return path


def _launcher(session: Session, cell: Cell) -> str:
    links = list(map(without_credentials, session.options.links))
    if session.choices.nightly:
        links += cell.family.nightly
    if session.options.archive:
        links = [str(session.options.archive)]
    return session.measurer.backend.launcher(cell, links)
