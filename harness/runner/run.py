"""Runs a repro in one open environment, and returns evidence. Knows nothing of what is stored."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from pathlib import Path

from harness.environments.backend import Environment
from harness.judge.outputs import sorted_rows
from harness.judge.repeats import may_be_bad
from harness.model.confinement import Accesses, Confinement
from harness.model.digests import digest
from harness.model.judging import Judging
from harness.model.records import Evidence, Verdict, without_numbers
from harness.model.repros import Cell, Repeat, Repro
from harness.model.settings import Options
from harness.model.spellings import Renamed, Respelled
from harness.probe import passes
from harness.probe.confining import as_a_strangers, why_not
from harness.probe.launch import RunSpec
from harness.probe.supervisor import supervise
from harness.probe.verdict import verdict_of
from harness.runner.capacity import Capacity
from harness.runner.collisions import Attempt, Collisions
from harness.runner.comparing import Compared, compare_run
from harness.runner.respelling import Speller
from harness.system import child
from harness.system.text import Scrubber
from harness.system.threads import map_parallel

COMPILING_SECONDS = 300


@dataclass(frozen=True)
class Run:
    """The first of the runs that ended alike, and the time and the peak memory of each."""

    verdict: Verdict
    evidence: Evidence
    timings: tuple[float, ...]
    peaks_mb: tuple[int, ...]
    compared: Compared = field(default_factory=Compared)
    respelled: Respelled = ()
    sorted_output: str | None = None

    def may_be_bad(self, judging: Judging) -> bool:
        if self.compared.agreement:
            return self.compared.agreement != "same"
        return may_be_bad(self.verdict, self.evidence, judging)

    def and_again(self, other: Run) -> Run:
        return replace(self, timings=self.timings + other.timings, peaks_mb=self.peaks_mb + other.peaks_mb)


class Runner:
    """Makes the runs of this machine, within its capacity. Safe to share between threads."""

    def __init__(self, capacity: Capacity, options: Options) -> None:
        self.capacity = capacity
        self._options = options
        self._collisions = Collisions(capacity, self._attempt)

    def spec_for(self, cell: Cell, where: Environment) -> RunSpec:
        spec = RunSpec(
            repro=cell.repro,
            python=where.python,
            budget=cell.budget,
            memory_limit=self._options.memory_limit or self.capacity.memory * 2 // 3,
            workaround=cell.variant.workaround,
            env={**cell.family.env, **where.env, **cell.env},
            tools_on_path=where.tools_on_path,
            patterns=(*cell.patterns, *cell.repro.patterns),
            stop_after=cell.stop_after,
            tool_folders=where.tool_folders,
            stand_ins=cell.family.stand_ins,
            confinement=cell.confinement or (Confinement() if self._options.confine else None),
            environment_folders=tuple(where.places),
            site_packages=where.site_packages,
        )
        return as_a_strangers(spec) if cell.repro.issue else spec

    def once(self, spec: RunSpec, scrub: Scrubber, *, want_stack: bool = True, renamed: Renamed = ()) -> Run:
        """One run, in a spelling of its `renamed` flags that the build accepts, with its output compared."""
        all_accesses: list[Accesses] = []

        def run(repro: Repro, is_edited: bool) -> tuple[Verdict, Evidence]:
            verdict, evidence = self._run(with_repro(spec, repro, is_edited=is_edited), scrub, want_stack=want_stack)
            all_accesses.extend(filter(None, [evidence.accesses]))
            return verdict, evidence

        speller = Speller(() if renamed and why_not() else renamed, run, spec.patterns)
        verdict, evidence = speller(spec.repro)
        compared, sorted_output = Compared(), None
        if verdict.outcome == "clean":
            compared = compare_run(spec.repro, evidence, speller)
            if spec.repro.judging.same_output and not evidence.stdout_digest:
                sorted_output = digest(sorted_rows(evidence.stdout))
        evidence = replace(
            evidence,
            stdout_digest=evidence.stdout_digest or digest(evidence.stdout),
            accesses=reduce(or_, all_accesses) if all_accesses else None,
        )
        figures = (evidence.quiet_seconds,), (evidence.peak_mb,)
        return Run(speller.noted(verdict), evidence, *figures, compared, speller.pairs, sorted_output)

    def _run(self, spec: RunSpec, scrub: Scrubber, *, want_stack: bool) -> tuple[Verdict, Evidence]:
        evidence = self._collisions.run(spec, want_stack and self._options.stacks != "never").evidence
        evidence = replace(evidence, stdout=scrub(evidence.stdout), stderr=scrub(evidence.stderr))
        verdict = verdict_of(evidence, spec.repro.rules)
        if passes.may_precede_passes(spec, verdict, evidence):
            with self.capacity.slot(spec.repro, confined=bool(spec.confinement)):
                verdict = passes.settled(spec, verdict, evidence)
        return verdict, evidence

    def _attempt(self, spec: RunSpec, *, want_stack: bool, alone: bool) -> Attempt:
        with self.capacity.slot(spec.repro, confined=bool(spec.confinement), alone=alone) as slot:
            evidence = supervise(spec, want_stack=want_stack, on_idle=slot.set_idle)
            _save_bytecode(spec, evidence)
        self.capacity.saw(spec.repro, evidence.peak_mb)
        return Attempt(verdict_of(evidence, spec.repro.rules), evidence, slot)

    def repeat(self, spec: RunSpec, repeat: Repeat, scrub: Scrubber, renamed: Renamed = ()) -> list[Run]:
        """One run for each distinct result. They go side by side, in waves, so that a failure can end them early."""
        judging = spec.repro.judging
        distinct: dict[object, Run] = {}
        started = time.monotonic()
        done, failed, last_seconds = 0, False, 0.0

        def once(want_stack: bool) -> Run:
            return self.once(spec, scrub, want_stack=want_stack, renamed=renamed)

        while remaining := repeat.remaining(done, failed, time.monotonic() - started + last_seconds):
            wave = min(remaining, self.capacity.most, max(self.capacity.jobs, repeat.least - done))
            lacks_stack = not any(run.evidence.stack for run in distinct.values())
            for run in map_parallel(once, [lacks_stack] * wave, wave):
                key = _result(run, by_output=judging.same_output)
                distinct[key] = distinct[key].and_again(run) if key in distinct else run
                last_seconds = run.evidence.seconds
            done += wave
            failed = any(run.may_be_bad(judging) for run in distinct.values())
        return list(distinct.values())


def _result(run: Run, *, by_output: bool) -> object:
    verdict = run.verdict
    gist = without_numbers(verdict.detail or verdict.signature or "")
    output = run.evidence.matched, run.compared.agreement, by_output and run.evidence.stdout_digest
    return verdict.outcome, verdict.phase, gist, output


def with_repro(spec: RunSpec, repro: Repro, *, is_edited: bool) -> RunSpec:
    """For another repro in the same environment. What the harness has edited runs confined."""
    confinement = spec.confinement or (Confinement() if is_edited else None)
    return replace(spec, repro=repro, confinement=confinement)


def _save_bytecode(spec: RunSpec, evidence: Evidence) -> None:
    """A confined run cannot, and each one after it would compile all its imports again. Compiling runs none of them.

    Only for an environment that the harness installed, and its Python. A build tree's goes to a folder of ours.
    """
    if not (evidence.accesses and spec.site_packages):
        return
    interpreter = os.path.dirname(os.path.dirname(os.path.realpath(spec.python)))
    ours = [spec.site_packages.resolve(), Path(interpreter, "lib")]
    command = [spec.python, "-I", "-S"]
    if prefix := spec.env.get("PYTHONPYCACHEPREFIX"):
        command += ["-X", f"pycache_prefix={prefix}"]
        ours += [Path(folder) for folder in spec.environment_folders if folder]
    sources = [path for path in sorted(evidence.accesses.uncompiled) if any(map(Path(path).is_relative_to, ours))]
    if sources:
        child.run([*command, "-m", "compileall", "-qq", *sources], {}, COMPILING_SECONDS)
