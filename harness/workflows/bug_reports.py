"""Writes the bug report of a bisection or a triage, and replaces only an earlier one for the same repro."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.axes.answers.conclusion import Exhibit
from harness.candidates.reduction import Reduction
from harness.config.repro import code_of
from harness.model.records import Record
from harness.model.repros import Cell, Repro, name_of
from harness.model.settings import without_credentials
from harness.model.spellings import respelled
from harness.model.workarounds import FlagChange
from harness.report.bug_report.document import Extras, Original, bug_report, bug_report_name, unconfirmed_comment
from harness.report.replay import Replay, listing, packed, standalone_command
from harness.system.written import Written, first_free
from harness.workflows.bisect.run import Answer
from harness.workflows.session import Session

ARCHIVE, SCRIPT_ARCHIVE = ".tar.gz", ".script.tar.gz"
SMALLER = 0.8  # the share of its characters that a repro of as many lines may keep, and still be called so


def write_bug_report(
    session: Session,
    answer: Answer,
    folder: Path,
    *,
    reduced: Reduction | None = None,
    captured: Exhibit | None = None,
    remarks: Sequence[str] = (),
    links: Sequence[str] = (),
    pin: Sequence[str] = (),
    workarounds: Sequence[FlagChange] = (),
    reproduces: bool | None = None,
    tried: Sequence[Record] = (),
) -> Path | None:
    """The original's window, around the `reduced` repro if there is one. None if there is nothing to report.

    A script that was `captured` as a lit file is shown in both forms.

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
        lambda path: all(written.is_free(path.with_suffix(suffix)) for suffix in (".md", ARCHIVE, SCRIPT_ARCHIVE)),
    )
    cell, repro, failure, passing = exhibit.cell, answer.repro, exhibit.failure, exhibit.passing
    script = None
    if captured:
        repro = respelled(repro, failure.evidence.respelled)
        archive = _archive(written, repro, path.with_suffix(SCRIPT_ARCHIVE))
        script = Original(repro, failure, _replay(session, cell, repro, failure, archive))
        cell, failure, passing = captured.cell, captured.failure, captured.passing
        repro = replace(cell.repro, issue=repro.issue, claim=repro.claim)
    if reduced:
        # What the original printed on the good build says nothing of the reduced file.
        silent = passing and replace(passing, evidence=replace(passing.evidence, stdout=""))
        cell, failure, passing = reduced.cell, reduced.record, reduced.passing or silent
        repro = replace(reduced.repro, issue=repro.issue, claim=repro.claim)
    repro = respelled(repro, failure.evidence.respelled)
    command = _replay(session, cell, repro, failure, _archive(written, repro, path.with_suffix(ARCHIVE)))
    one_pass = None
    if reduced and (alone := reduced.one_pass):
        one_pass = listing(alone.repro).text, _replay(session, cell, alone.repro, alone.record, None).short
    is_smaller = bool(reduced and _is_smaller(reduced, answer.repro))
    builds_run = [record.build for record in answer.probes if record.family == exhibit.failure.family]
    extras = Extras(remarks, links, one_pass, pin, workarounds, reproduces, is_smaller, script, builds_run)
    written.write(path, bug_report(answer.bisection, repro, failure, passing, command, extras))
    return path


def _is_smaller(reduced: Reduction, original: Repro) -> bool:
    """MLIR's printer may spread fewer operations over as many lines."""
    now, before = (len(code_of(repro)) + sum(map(len, repro.files.values())) for repro in (reduced.repro, original))
    return reduced.lines < reduced.original_lines or now <= SMALLER * before


def _archive(written: Written, repro: Repro, path: Path) -> Path | None:
    """None if its files are small enough for the report itself."""
    if content := packed(repro):
        written.write(path, content)
        return path
    return None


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
