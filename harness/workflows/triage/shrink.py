"""The reduction, at an edge that the bisection found. What it has done is kept for the next run."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.config.kinds import KINDS
from harness.config.repro import load_repro
from harness.model.bisections import Change
from harness.model.builds import NO_BUILD, PYTHON, Build, digest
from harness.model.records import Record, pool
from harness.model.repros import Cell, Repeat, Repro
from harness.store.codec import record_fields
from harness.store.shapes import RecordShape
from harness.system.files import read_json, write_json
from harness.workflows.bisect.choose import choose_axis
from harness.workflows.bisect.conclude import Exhibit
from harness.workflows.bisect.question import Question
from harness.workflows.reduce.run import Reduction, reduce
from harness.workflows.session import Session
from harness.workflows.triage.findings import distinct


def shrink(session: Session, question: Question, exhibit: Exhibit, folder: Path, source: Path | None) -> Reduction:
    """Into `folder`, and never over `source`, the user's own file. Raises as `reduce` does."""
    bad, good = replace(exhibit.cell, repro=exhibit.cell.repro.as_run()), _good_cell(session, question, exhibit)
    repro, failure = bad.repro, exhibit.failure
    suffix = Path(repro.filename).suffix
    output = folder / (repro.name.partition("::")[0].removesuffix(suffix) + suffix)
    if source and source.resolve().is_relative_to(folder.resolve()):
        output = output.with_stem(f"{output.stem}_again")
    notes = output.with_name(f".{output.name}.json")
    key = digest(repro.digest, failure.setup, exhibit.passing and exhibit.passing.setup, question.match, bad.budget)
    kept = {} if session.options.fresh else read_json(notes) or {}
    begun = bad
    if kept.get("key") != key:
        write_json(notes, {"key": key})
    elif done := _restored(kept.get("done"), bad):
        session.terminal.say("The reduction is as an earlier run left it. --fresh does it again.")
        return done
    elif best := _best_so_far(output, repro, notes):
        session.terminal.say(f"Going on from {best}.")
        begun = replace(bad, repro=_read(best, repro))
    result = reduce(
        session,
        begun,
        good and replace(good, repro=begun.repro),
        failure,
        output,
        match=question.match,
        flaky=question.flaky,
        seconds=question.seconds,
        source=source,
    )
    result = replace(result, original_lines=sum(len(text.splitlines()) for text in repro.texts.values()))
    if result.finished:
        write_json(notes, {"key": key, "done": _saved(result)})
    return result


def _good_cell(session: Session, question: Question, exhibit: Exhibit) -> Cell | None:
    """The one whose run is the exhibit's `passing`."""
    cell, passing = exhibit.cell, exhibit.passing
    if passing is None:
        return None
    if cell.held is None:
        python = None if cell.family.name == PYTHON.name else cell.python
        ends = replace(question, package=cell.family.name, python=python, good=passing.version, bad=cell.build.version)
        axis = choose_axis(session, ends, cell.repro)
        return None if axis.good is None else axis.cell(axis.good)
    if cell.family.conda:
        return None
    pins = tuple(f"{package}=={version}" for package, version in passing.installed.items())
    return replace(cell, build=NO_BUILD, companions=(), requirements=pins, pins=(), exact=True)


def _read(file: Path, original: Repro) -> Repro:
    kind = next(kind for kind in KINDS if kind.name == original.form)
    return load_repro(file, test=original.name.partition("::")[2], kind=kind)


def _best_so_far(output: Path, repro: Repro, notes: Path) -> Path | None:
    """What an interrupted reduction left. A file from before its notes is of another question."""
    places = (output, output.with_suffix("") / repro.filename)
    return next((file for file in places if file.is_file() and file.stat().st_mtime > notes.stat().st_mtime), None)


def _saved(result: Reduction) -> dict[str, object]:
    return {
        **result.document,
        "digest": result.repro.digest,
        "requirements": result.cell.requirements,
        "passing": result.passing and record_fields(result.passing),
        "one_pass": result.one_pass and _saved(result.one_pass),
    }


def _restored(saved: Any, bad: Cell, *, one_pass: bool = False) -> Reduction | None:
    """None unless the files are still as they were left."""
    try:
        file = Path(saved["file"])
        repro = load_repro(file) if one_pass else _read(file, bad.repro)
        if repro.digest != saved["digest"]:
            return None
        return Reduction(
            file=file,
            lines=saved["lines"],
            runs=saved["runs"],
            record=replace(RecordShape.model_validate(saved["record"]).load(), cached=True),
            cell=replace(bad, repro=repro, requirements=tuple(saved["requirements"])),
            passing=saved["passing"] and RecordShape.model_validate(saved["passing"]).load(),
            original_lines=saved["original_lines"],
            finished=True,
            notes=tuple(saved["notes"]),
            one_pass=_restored(saved["one_pass"], bad, one_pass=True),
        )
    except (TypeError, KeyError, ValueError):
        return None


def doubts(session: Session, result: Reduction, changes: tuple[Change, ...], probes: list[Record]) -> list[str]:
    """The window is the original's, and the result has run at one edge. Says where it differs at the others."""
    cell, shown = result.cell, result.record
    if cell.held is not None or cell.family.name == PYTHON.name or shown.flaky or not shown.failed:
        return []
    edges = {Build(change.bad_package or "", change.bad) for change in changes}
    edges |= {Build(change.good_package or "", change.good) for change in changes if change.good}
    edges -= {shown.build, *([result.passing.build] if result.passing else [])}
    before = {r.build: r for r in distinct(probes) if r.python == shown.python and r.build in edges and not r.flaky}
    builds = [build for build in session.history(cell.family.name, "--package")[1] if build in before]
    cells = [session.cells.make(result.repro, cell.python, cell.family, build, cell.features) for build in builds]
    if cells:
        session.terminal.say("Running the result at the window's other edges.")
    found = []
    for _, records in session.local.run([(each, Repeat()) for each in cells]):
        record = pool(records)
        if record.symptom != before[record.build].symptom:
            theirs = before[record.build].symptom
            found.append(
                f"On {record.build} the reduced file gives {record.symptom}, where the original gives {theirs}."
            )
    return sorted(found)
