"""Fills in a record as a cell's measurement goes on: the cell, then its lock, then a run or the lack of one."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from harness.model.builds import CONDA_FORGE, Lock, digest
from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Record, Stack
from harness.model.repros import Cell
from harness.probe.verdict import REVISION
from harness.runner.run import Run
from harness.system import machine
from harness.system.text import Scrubber, clip

OUTPUT_HEAD, OUTPUT_TAIL, STACK_CHARACTERS = 1_500, 4_000, 24_000


def blank_record(cell: Cell) -> Record:
    return Record(
        repro=cell.repro.name,
        python=Path(cell.python).name,
        package=cell.build.package or None,
        version=cell.build.version or None,
        outcome="inconclusive",
        workaround=cell.workaround,
        extras=cell.extras,
        env=cell.shown_env,
        options=cell.options,
        channel=cell.family.channel,
        held=cell.held is not None,
        family=cell.family.name or None,
        era=cell.build.era,
        released=cell.build.released,
        yanked=cell.build.yanked,
        nightly=cell.build.nightly,
        platform=machine.platform_name(),
        system=machine.system_name(),
        budget=cell.budget,
        repro_digest=cell.repro.digest,
        code_digest=cell.repro.code_digest,
        revision=REVISION,
    )


def with_lock(record: Record, cell: Cell, lock: Lock) -> Record:
    record = replace(record, installed=lock.versions, resolved_as_of=lock.as_of, lock_note=lock.note)
    record = replace(record, setup=digest(lock.identity, lock.interpreter.conda, cell.family.env | cell.env))
    record = replace(
        record, python=lock.interpreter.version, python_from=CONDA_FORGE if lock.interpreter.conda else None
    )
    own = next((wheel for wheel in lock.wheels if wheel.package == record.package), None)
    return replace(record, wheel=own.filename, wheel_sha256=own.sha256) if own else record


def with_run(record: Record, run: Run, scrub: Scrubber) -> Record:
    verdict, evidence = run.verdict, run.evidence
    is_measurement = verdict.outcome == "clean" or evidence.stopped in ("slow", "memory", "budget")
    record = replace(
        record,
        outcome=verdict.outcome,
        phase=verdict.phase,
        signature=verdict.signature,
        reason=verdict.reason,
        signal=verdict.signal,
        detail=verdict.detail,
        exception=verdict.exception,
        refusal=verdict.refusal,
        diagnostic=verdict.diagnostic,
        obstacle=verdict.obstacle,
        matched=evidence.matched,
        clipped=max(len(evidence.stdout), len(evidence.stderr)) > OUTPUT_HEAD + OUTPUT_TAIL,
        proof=evidence.stopped if verdict.outcome == "hang" else None,
        exit_status=evidence.status,
        seconds=evidence.seconds,
        peak_mb=evidence.peak_mb,
        stdout=clip(evidence.stdout, OUTPUT_HEAD, OUTPUT_TAIL),
        stderr=clip(evidence.stderr, OUTPUT_HEAD, OUTPUT_TAIL),
        counts={verdict.outcome: len(run.timings)},
        missed=evidence.missed,
        cpu_seconds=evidence.cpu_seconds,
        timings=run.timings if is_measurement else (),
        peaks_mb=run.peaks_mb if is_measurement else (),
        outputs=(evidence.stdout_digest,) if verdict.outcome == "clean" else (),
        cut_short=evidence.stopped if evidence.stopped in ("slow", "memory") else None,
        python_stack=evidence.python_stack and clip(scrub(evidence.python_stack), STACK_CHARACTERS, 0),
        libraries=evidence.libraries,
    )
    return with_stack(record, evidence.stack, scrub) if evidence.stack else record


def with_stack(record: Record, stack: Stack, scrub: Scrubber) -> Record:
    frames = stack.frames and clip(scrub(stack.frames), STACK_CHARACTERS, 0)
    return replace(record, stack=frames, stack_source=stack.source, missing_tool=stack.missing_tool)


def no_verdict(record: Record, cause: Exception, scrub: Scrubber) -> Record:
    if isinstance(cause, Unavailable):
        return replace(record, outcome="unavailable", reason=scrub(str(cause)), obstacle=cause.obstacle)
    reason = str(cause) if isinstance(cause, Inconclusive | OSError) else f"a fault in the harness: {cause!r}"
    return replace(record, outcome="inconclusive", reason=scrub(reason))
