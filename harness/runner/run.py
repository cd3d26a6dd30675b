"""Runs a repro in one open environment, and returns evidence. Knows nothing of what is stored."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from harness.environments.backend import Environment
from harness.model.builds import digest
from harness.model.judging import Judging
from harness.model.records import Evidence, Verdict, without_numbers
from harness.model.repros import Cell, Repeat
from harness.probe.launch import Trial
from harness.probe.supervisor import supervise
from harness.probe.verdict import judge
from harness.runner.capacity import Capacity
from harness.system.text import Scrubber
from harness.system.threads import map_parallel


@dataclass(frozen=True)
class Run:
    """The first of the runs that ended alike, and the time and the peak memory of each."""

    verdict: Verdict
    evidence: Evidence
    timings: tuple[float, ...]
    peaks_mb: tuple[int, ...]

    def and_again(self, other: Run) -> Run:
        return replace(self, timings=self.timings + other.timings, peaks_mb=self.peaks_mb + other.peaks_mb)


class Runner:
    def __init__(self, capacity: Capacity, memory_limit: int | None = None, *, stacks: bool = True) -> None:
        self.capacity = capacity
        self._memory_limit = memory_limit or capacity.memory * 2 // 3
        self._stacks = stacks

    def trial(self, cell: Cell, where: Environment) -> Trial:
        env = {**cell.family.env, **where.env, **cell.env}
        return Trial(
            repro=cell.repro,
            python=where.python,
            budget=cell.budget,
            memory_limit=self._memory_limit,
            workaround=cell.workaround,
            env=env,
            tools_on_path=where.tools_on_path,
            patterns=(*cell.patterns, *cell.repro.patterns),
            stop_after=cell.stop_after,
            tool_folders=where.tool_folders,
            stand_ins=cell.family.stand_ins,
        )

    def once(self, trial: Trial, scrub: Scrubber, *, want_stack: bool = True) -> Run:
        with self.capacity.slot(trial.repro) as set_idle:
            evidence = supervise(trial, want_stack=want_stack and self._stacks, on_idle=set_idle)
        self.capacity.saw(trial.repro, evidence.peak_mb)
        evidence = replace(evidence, stdout=scrub(evidence.stdout), stderr=scrub(evidence.stderr))
        evidence = replace(evidence, stdout_digest=evidence.stdout_digest or digest(evidence.stdout))
        return Run(judge(evidence, trial.repro.rules), evidence, (evidence.quiet_seconds,), (evidence.peak_mb,))

    def repeat(self, trial: Trial, repeat: Repeat, scrub: Scrubber) -> list[Run]:
        """One run for each distinct result. They go side by side, in waves, so that a failure can end them early."""
        distinct: dict[object, Run] = {}
        started = time.monotonic()
        done, failed, last_seconds = 0, False, 0.0
        while wave := repeat.remaining(done, failed, time.monotonic() - started + last_seconds):
            wave = min(wave, self.capacity.most, max(self.capacity.jobs, repeat.least - done))
            lacking = not any(run.evidence.stack for run in distinct.values())
            for run in map_parallel(lambda want: self.once(trial, scrub, want_stack=want), [lacking] * wave, wave):
                key = _result(run, by_output=trial.repro.judging.same_output)
                distinct[key] = distinct[key].and_again(run) if key in distinct else run
                last_seconds = run.evidence.seconds
            done += wave
            failed = any(_may_be_bad(run, trial.repro.judging) for run in distinct.values())
        return list(distinct.values())


def _result(run: Run, *, by_output: bool) -> object:
    verdict = run.verdict
    gist = without_numbers(verdict.detail or verdict.signature or "")
    return verdict.outcome, verdict.phase, gist, run.evidence.matched, by_output and run.evidence.stdout_digest


def _may_be_bad(run: Run, judging: Judging) -> bool:
    """Only for stopping early. The criterion decides."""
    evidence = run.evidence
    return run.verdict.outcome != "clean" or judging.fail_on in evidence.matched or judging.good_if in evidence.missed
