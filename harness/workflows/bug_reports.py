"""Writes the bug report of a bisection or a triage, and replaces only an earlier one for the same repro."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.candidates.reduction import Reduction
from harness.model.records import Record
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import without_credentials
from harness.model.spellings import respelled
from harness.report.bug_report import Extras, bug_report, bug_report_name, unconfirmed_comment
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
    pin: Sequence[str] = (),
    workarounds: Sequence[Sequence[str]] = (),
    reproduces: bool | None = None,
    tried: Sequence[Record] = (),
) -> Path | None:
    """The original's window, around the `reduced` repro if there is one. None if there is nothing to report.

    An issue gets a comment even then, of what was `tried`, and whether it `reproduces` on the reporter's version.
    """
    written = Written(folder, answer.repro.code_digest)
    if not (exhibit := answer.exhibit):
        tried = tried or answer.probes
        if not (answer.repro.issue and any(record.has_verdict for record in tried)):
            return None
        path = first_free(folder / bug_report_name(answer.bisection, None), written.is_free)
        written.write(path, unconfirmed_comment(answer.bisection, answer.repro, tried, reproduces))
        return path
    path = first_free(
        folder / bug_report_name(answer.bisection, exhibit.failure),
        lambda path: written.is_free(path) and written.is_free(path.with_suffix(".tar.gz")),
    )
    cell, repro, failure, passing = exhibit.cell, answer.repro, exhibit.failure, exhibit.passing
    if reduced:
        # What the original printed on the good build says nothing of the reduced file.
        silent = passing and replace(passing, evidence=replace(passing.evidence, stdout=""))
        cell, failure, passing = reduced.cell, reduced.record, reduced.passing or silent
        repro = replace(reduced.repro, issue=repro.issue, claim=repro.claim)
    repro = respelled(repro, failure.evidence.respelled)
    archive = None
    if content := packed(repro):
        archive = path.with_suffix(".tar.gz")
        written.write(archive, content)
    command = _replay(session, cell, repro, failure, archive)
    one_pass = None
    if reduced and (alone := reduced.one_pass):
        one_pass = listing(alone.repro).text, _replay(session, cell, alone.repro, alone.record, None).short
    is_smaller = bool(reduced and reduced.lines < reduced.original_lines)
    extras = Extras(remarks, links, one_pass, pin, workarounds, reproduces, is_smaller)
    written.write(path, bug_report(answer.bisection, repro, failure, passing, command, extras))
    return path


def _replay(session: Session, cell: Cell, repro: Repro, failure: Record, archive: Path | None) -> Replay:
    links = list(map(without_credentials, session.options.links))
    if session.choices.nightly:
        links += cell.family.nightly
    if session.options.archive:
        links = [str(session.options.archive)]
    launcher = session.backends.launcher(cell, links)
    asked = {*map(name_of, cell.requirements), *(build.package for build in cell.builds)}
    direct = None if repro.rules.packages else asked  # a test runner is today's, so no one date gives them all
    return standalone_command(
        repro, failure, launcher, cell.family.stand_ins, archive.name if archive else None, direct
    )
