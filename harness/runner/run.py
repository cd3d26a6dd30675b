"""Runs a repro in one open environment, and returns evidence. Knows nothing of what is stored."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from harness.environments.backend import Environment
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
    """The first of `times` runs that ended alike."""

    verdict: Verdict
    evidence: Evidence
    times: int = 1


class Runner:
    def __init__(self, capacity: Capacity, memory_limit: int | None = None, *, stacks: bool = True) -> None:
        self.capacity = capacity
        self._memory_limit = memory_limit or capacity.memory * 2 // 3
        self._stacks = stacks

    def trial(self, cell: Cell, where: Environment) -> Trial:
        env = {**cell.family.env, **where.env}
        return Trial(
            repro=cell.repro,
            python=where.python,
            budget=cell.budget,
            memory_limit=self._memory_limit,
            workaround=cell.workaround,
            env=env,
            tools_on_path=where.tools_on_path,
            patterns=(*cell.patterns, *cell.repro.patterns),
        )

    def once(self, trial: Trial, scrub: Scrubber, *, want_stack: bool = True) -> Run:
        with self.capacity.slot(trial.repro) as set_idle:
            evidence = supervise(trial, want_stack=want_stack and self._stacks, on_idle=set_idle)
        self.capacity.saw(trial.repro, evidence.peak_mb)
        evidence = replace(evidence, stdout=scrub(evidence.stdout), stderr=scrub(evidence.stderr))
        return Run(judge(evidence), evidence)

    def repeat(self, trial: Trial, repeat: Repeat, scrub: Scrubber) -> list[Run]:
        """One run for each distinct result. They go side by side, in waves, so that a failure can end them early."""
        distinct: dict[object, Run] = {}
        started = time.monotonic()
        done, failed, last_seconds = 0, False, 0.0
        while wave := repeat.remaining(done, failed, time.monotonic() - started + last_seconds):
            wave = min(wave, self.capacity.most, max(self.capacity.jobs, repeat.least - done))
            for run in map_parallel(lambda want: self.once(trial, scrub, want_stack=want), [not failed] * wave, wave):
                first = distinct.get(_result(run))
                distinct[_result(run)] = replace(first, times=first.times + 1) if first else run
                last_seconds = run.evidence.seconds
            done += wave
            failed = any(run.verdict.outcome != "clean" for run in distinct.values())
        return list(distinct.values())


def _result(run: Run) -> object:
    verdict = run.verdict
    gist = without_numbers(verdict.detail or verdict.signature or "")
    return verdict.outcome, verdict.phase, gist, tuple(run.evidence.matched.values())
