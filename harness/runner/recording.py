"""Fills in a record as a cell's measurement goes on: the cell, then its lock, then a run or the lack of one."""

from __future__ import annotations

from dataclasses import replace
from math import inf
from pathlib import Path

from harness.model.builds import Lock
from harness.model.digests import digest
from harness.model.errors import Inconclusive, Unavailable
from harness.model.families import CONDA_FORGE
from harness.model.records import (
    UNMEASURED,
    Filing,
    Installation,
    KeptEvidence,
    Measures,
    Publication,
    Record,
    Stack,
    Verdict,
)
from harness.model.repros import Cell, Repeat
from harness.probe.verdict import REVISION
from harness.runner.run import Run
from harness.system import machine
from harness.system.text import Scrubber, clip

OUTPUT_HEAD, OUTPUT_TAIL, STACK_CHARACTERS = 1_500, 4_000, 24_000


def blank_record(cell: Cell) -> Record:
    build = cell.build
    return Record(
        repro=cell.repro.name,
        python=Path(cell.python).name,
        package=build.package or None,
        version=build.version or None,
        verdict=UNMEASURED,
        family=cell.family.name or None,
        variant=cell.variant,
        publication=Publication(build.era, build.released, build.yanked, build.nightly, cell.family.channel),
        environment=Installation(machine.platform_name(), machine.system_name(), held=cell.held is not None),
        measures=Measures(budget=cell.budget),
        filing=Filing(revision=REVISION, repro_digest=cell.repro.digest, code_digest=cell.repro.code_digest),
    )


def with_lock(record: Record, cell: Cell, lock: Lock) -> Record:
    own = next((wheel for wheel in lock.wheels if wheel.package == record.package), None)
    environment = replace(
        record.environment,
        python_from=CONDA_FORGE if lock.interpreter.conda else None,
        installed=lock.versions,
        wheel=own.filename if own else None,
        wheel_sha256=own.sha256 if own else None,
        resolved_as_of=lock.as_of,
        lock_note=lock.note,
        setup=digest(lock.identity, lock.interpreter.conda, cell.family.env | cell.env),
    )
    return replace(record, python=lock.interpreter.version, environment=environment)


def with_run(record: Record, run: Run, scrub: Scrubber) -> Record:
    measures = _measures(run, record.measures.budget)
    record = replace(record, verdict=run.verdict, evidence=_kept(run, scrub), measures=measures)
    return with_stack(record, run.evidence.stack, scrub) if run.evidence.stack else record


def _kept(run: Run, scrub: Scrubber) -> KeptEvidence:
    evidence = run.evidence
    return KeptEvidence(
        exit_status=evidence.status,
        proof=evidence.stopped if run.verdict.outcome == "hang" else None,
        stdout=clip(evidence.stdout, OUTPUT_HEAD, OUTPUT_TAIL),
        stderr=clip(evidence.stderr, OUTPUT_HEAD, OUTPUT_TAIL),
        clipped=max(len(evidence.stdout), len(evidence.stderr)) > OUTPUT_HEAD + OUTPUT_TAIL,
        matched=evidence.matched,
        missed=evidence.missed,
        python_stack=evidence.python_stack and clip(scrub(evidence.python_stack), STACK_CHARACTERS, 0),
        libraries=evidence.libraries,
        agreement=run.compared.agreement,
        not_compared=run.compared.why_not,
        control_output=run.compared.control_output and clip(run.compared.control_output, OUTPUT_HEAD, OUTPUT_TAIL),
        respelled=run.respelled,
    )


def _measures(run: Run, budget: float | None) -> Measures:
    outcome, evidence = run.verdict.outcome, run.evidence
    is_measurement = outcome == "clean" or evidence.stopped in ("slow", "memory", "budget")
    return Measures(
        counts={outcome: len(run.timings)},
        budget=budget,
        seconds=evidence.seconds,
        cpu_seconds=evidence.cpu_seconds,
        peak_mb=evidence.peak_mb,
        timings=run.timings if is_measurement else (),
        peaks_mb=run.peaks_mb if is_measurement else (),
        outputs=(evidence.stdout_digest,) if outcome == "clean" else (),
        sorted_outputs=(run.sorted_output,) if run.sorted_output else (),
        cut_short=evidence.stopped if evidence.stopped in ("slow", "memory") else None,
    )


def with_time_up(records: list[Record], repeat: Repeat) -> list[Record]:
    """The records of one request, which say so if its seconds ended it."""
    has_ended_early = repeat.until_failure and any(record.outcome != "clean" for record in records)
    if has_ended_early or repeat.seconds == inf or sum(record.runs for record in records) >= repeat.most:
        return records
    return [replace(record, measures=replace(record.measures, repeated_for=repeat.seconds)) for record in records]


def with_stack(record: Record, stack: Stack, scrub: Scrubber) -> Record:
    frames = stack.frames and clip(scrub(stack.frames), STACK_CHARACTERS, 0)
    evidence = replace(record.evidence, stack=frames, stack_source=stack.source, missing_tool=stack.missing_tool)
    return replace(record, evidence=evidence)


def no_verdict(record: Record, cause: Exception, scrub: Scrubber) -> Record:
    if isinstance(cause, Unavailable):
        return replace(record, verdict=Verdict("unavailable", reason=scrub(str(cause)), obstacle=cause.obstacle))
    reason = str(cause) if isinstance(cause, Inconclusive | OSError) else f"a fault in the harness: {cause!r}"
    return replace(record, verdict=Verdict("inconclusive", reason=scrub(reason)))
