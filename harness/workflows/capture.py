"""From a script that shows a bug to a lit file that shows the same on the same builds."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.axes.answers.conclusion import Exhibit
from harness.candidates.earlier_runs import EarlierRuns
from harness.candidates.progress import Progress
from harness.candidates.runs import Runs
from harness.capture.calls import Call, Compilation, read_calls
from harness.capture.cells import LitCells, lit_cell
from harness.capture.results import NotRun, conclusive
from harness.capture.search import NO_RIGHT_VALUES, Search
from harness.capture.watching import can_be_watched, is_script, watched
from harness.judge import judge_for
from harness.judge.hangs import spins
from harness.model.confinement import Confinement
from harness.model.errors import BadInput, Inconclusive, Unavailable
from harness.model.records import Record
from harness.model.spellings import respelled
from harness.model.steps import read_steps, toolchain_of
from harness.model.workarounds import FlagChange
from harness.probe.confining import why_not
from harness.store.codec import record_fields, record_from_fields
from harness.system.child import scratch_folder
from harness.system.files import read_json, write_json
from harness.workflows.reduce import progress_of
from harness.workflows.session import Session

FLAKY_TRIES = 5


@dataclass(frozen=True)
class Captured:
    """What was taken from a script: the `exhibit` of a lit `file`, or else `why_not`, which can follow "because".

    `flags` are those of each of its calls of the compiler. There are none unless it showed its bug as it was watched.
    For a repro that needs no capture, all is empty.
    """

    exhibit: Exhibit | None = None
    file: Path | None = None
    why_not: str | None = None
    flags: tuple[tuple[str, ...], ...] = ()

    @property
    def lacks_right_values(self) -> bool:
        """Whether a workaround could still make a lit file of it."""
        return self.why_not == NO_RIGHT_VALUES


def capture(session: Session, exhibit: Exhibit, folder: Path, workaround: FlagChange | None = None) -> Captured:
    """Into `folder`. It says what it found, and is remembered for as long as the file is unchanged.

    A `workaround` stands in for a good build.
    """
    bad, terminal = exhibit.cell, session.terminal
    if not (is_script(bad) and can_be_watched(bad.family)):
        return Captured()
    if exhibit.failure.verdict.phase == "exit":
        return Captured(why_not="it fails as Python exits, and not in a call of the compiler")
    if why := why_not():
        return Captured(why_not=f"no run can be confined here: {why}")
    cells = LitCells(bad, exhibit.passing_cell)
    try:
        progress = _progress(session, exhibit, folder, workaround)
        captured = _restored(read_json(progress.path), cells)
        if captured is None:
            wait = f" A run that spins takes {bad.budget:g} s." if spins(exhibit.failure) else ""
            terminal.say(f"\nNoting the calls of the compiler that {bad.repro.name} makes on {bad.build}.{wait}")
            with terminal.progress(None), terminal.under_way(bad):
                captured = _capture(session, exhibit, cells, folder, workaround, progress.runs)
            write_json(progress.path, _stored(captured))
            progress.runs.forget()
    except (BadInput, Inconclusive, NotRun, Unavailable) as cause:
        captured = Captured(why_not=str(cause).rstrip("."))
    if captured.exhibit and workaround:
        right_flags = workaround.applied_to(read_steps(captured.exhibit.cell.repro, bad.family).compiles[0].flags)
        captured = replace(captured, exhibit=replace(captured.exhibit, right_flags=right_flags))
    if captured.exhibit:
        terminal.show(f"\nCaptured as a lit file, which shows the bug without the script: {captured.file}", "bold")
    elif captured.flags and not captured.lacks_right_values:
        terminal.show(f"\nNot captured as a lit file, because {captured.why_not}. Going on with the script.")
    return captured


def terms_for_a_script(session: Session) -> Confinement:
    """A script that is only watched is still the user's own, so it keeps the network unless --confine closes that."""
    return Confinement(peers=frozenset() if session.options.confine else None)


def _capture(
    session: Session,
    exhibit: Exhibit,
    cells: LitCells,
    folder: Path,
    workaround: FlagChange | None,
    earlier: EarlierRuns,
) -> Captured:
    with scratch_folder() as notes, Runs(session.measurer, Confinement(), earlier) as runs:
        try:
            calls = _calls(session, exhibit, notes, earlier)
        except Inconclusive as reason:
            return Captured(why_not=str(reason))
        toolchain = toolchain_of(cells.bad.family)
        compilations = (call for call in calls if isinstance(call, Compilation))
        flags = tuple(
            dict.fromkeys(each.flags for each in compilations if toolchain and each.tool == toolchain.compiler)
        )
        try:
            found = Search(runs, cells, exhibit.failure, workaround).find(calls)
        except Inconclusive as reason:
            return Captured(why_not=str(reason), flags=flags)
    file = cells.save(found.lit, folder)
    return Captured(_exhibit(cells, file, found.failure, found.passing), file, flags=flags)


def _calls(session: Session, exhibit: Exhibit, notes: Path, earlier: EarlierRuns) -> list[Call]:
    """Those of a run that ends as the bug does. Raises Inconclusive if there is no such run."""
    script, failure = exhibit.cell, exhibit.failure
    script = replace(script, repro=respelled(script.repro, failure.evidence.respelled))
    with Runs(session.measurer, terms_for_a_script(session), earlier) as runs:
        for _ in range(FLAKY_TRIES if exhibit.is_flaky else 1):
            (notes / "notes").unlink(missing_ok=True)
            record = conclusive(runs.run_for_files(watched(script, folder=notes), notes))
            if _ends_as_the_bug(record, exhibit):
                return read_calls(notes, script.family)
    raise Inconclusive(f"when its calls were noted, it gave {record.description}")


def _ends_as_the_bug(record: Record, exhibit: Exhibit) -> bool:
    """One run cannot judge a time, nor an output against a good build's. The lit file is judged in full."""
    judge = judge_for(judging=exhibit.cell.repro.judging).with_bad_end([exhibit.failure])
    if judge.criterion.pools or judge.criterion.relative:
        return record.outcome == "clean" or record.outcome == exhibit.failure.outcome
    ruling = judge.rule(record)
    return record.outcome == exhibit.failure.outcome and (ruling.is_bad or ruling.differs)


def _exhibit(cells: LitCells, file: Path, failure: Record, passing: Record | None) -> Exhibit:
    lit = cells.read(file)
    return Exhibit(lit_cell(lit, cells.bad), failure, passing, cells.good and lit_cell(lit, cells.good))


def _progress(session: Session, exhibit: Exhibit, folder: Path, workaround: FlagChange | None) -> Progress:
    failure = exhibit.failure
    how = failure.outcome, failure.gist, session.options.stacks, str(workaround), str(folder.absolute())
    return progress_of(session, exhibit.cell, [exhibit.passing_cell], ("capture", how))


def _stored(captured: Captured) -> dict[str, object]:
    stored: dict[str, object] = {"why_not": captured.why_not, "flags": captured.flags}
    if (exhibit := captured.exhibit) and captured.file:
        stored |= {"file": str(captured.file), "digest": exhibit.cell.repro.digest}
        stored["records"] = [record and record_fields(record) for record in (exhibit.failure, exhibit.passing)]
    return stored


def _restored(stored: Any, cells: LitCells) -> Captured | None:
    """None if there is nothing, or the lit file is no longer as it was left."""
    with suppress(TypeError, KeyError, ValueError, OSError, BadInput):
        flags = tuple(map(tuple, stored["flags"]))
        if stored["why_not"]:
            return Captured(why_not=stored["why_not"], flags=flags)
        file = Path(stored["file"])
        failure, passing = (fields and record_from_fields(fields).as_cached() for fields in stored["records"])
        exhibit = _exhibit(cells, file, failure, passing)
        if exhibit.cell.repro.digest == stored["digest"]:
            return Captured(exhibit, file, flags=flags)
    return None
