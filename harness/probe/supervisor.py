"""Runs one trial and returns what happened, without judging it."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from harness.model.records import Evidence, Stop
from harness.probe import budget, deadlock, stacks
from harness.probe.launch import Trial, staged
from harness.probe.matching import Matcher
from harness.probe.sampling import Sample, Sampler, proportional_memory
from harness.system.child import Child

TICK_SECONDS = 0.05
IDLE_TICKS = 3
FLOOD_BYTES = 1 << 16
MAX_PROCESSES = 2000


def supervise(
    trial: Trial,
    *,
    want_stack: bool = True,
    on_stderr: Callable[[bytes], None] | None = None,
    on_idle: Callable[[bool], None] = lambda _: None,
) -> Evidence:
    """`on_stderr` takes that stream in place of the search for the trial's patterns."""
    out, err = Matcher(trial.patterns), Matcher(trial.patterns)
    with (
        staged(trial) as stage,
        Child(stage.command, stage.env, stage.cwd, str(stage.root), out.feed, on_stderr or err.feed) as child,
    ):
        watch = _Watch(child, trial)
        stopped = watch.until_done(on_idle)
        found = out.finish() | err.finish()
        evidence = Evidence(
            status=child.status,
            stopped=stopped,
            progress=stage.progress,
            stdout=child.stdout.text.replace(stage.cwd + "/", "").replace(str(stage.root), "<scratch>"),
            stderr=child.stderr.text.replace(stage.cwd + "/", "").replace(str(stage.root), "<scratch>"),
            seconds=round(time.monotonic() - watch.started, 3),
            peak_mb=watch.peak // 10**6,
            provable=watch.sampler.sees_calls and bool(deadlock.CALLS),
            matched={pattern: pattern in found for pattern in trial.patterns},
        )
        if stopped in ("deadlock", "budget") and want_stack:  # only now: attaching disturbs a process
            evidence = replace(evidence, stack=stacks.of_live_processes(list(watch.window[-1].resident)))
        return evidence


class _Watch:
    def __init__(self, child: Child, trial: Trial) -> None:
        self.child, self.trial = child, trial
        self.sampler = Sampler(child.keeper.pid)
        self.started = time.monotonic()
        self.window = deque([Sample(self.started, {}, {})])
        self.peak = 0
        self._charged = 0.0
        self._output = 0

    def until_done(self, on_idle: Callable[[bool], None]) -> Stop | None:
        while self.child.wait(TICK_SECONDS) is None:
            # The child may have ended while we looked.
            if (stop := self._look()) and self.child.wait(TICK_SECONDS / 5) is None:
                return stop
            recent = list(self.window)[-IDLE_TICKS:]
            on_idle(len(recent) == IDLE_TICKS and all(sample.asleep for sample in recent))
        return None

    def _look(self) -> Stop | None:
        sample = self.sampler.sample()
        output = self.child.stdout.total + self.child.stderr.total
        self._charged += budget.charge(self.window[-1], sample, flooding=output - self._output >= FLOOD_BYTES)
        self._output = output
        self.window.append(sample)
        while sample.at - self.window[1].at >= deadlock.WINDOW_SECONDS:
            self.window.popleft()

        memory = sum(sample.resident.values())
        if memory > self.trial.memory_limit:
            memory = proportional_memory(sample)
        self.peak = max(self.peak, memory)
        if memory > self.trial.memory_limit:
            return "memory"
        if len(sample.resident) > MAX_PROCESSES:
            return "processes"
        if deadlock.proves_deadlock(self.window):
            return "deadlock"
        if self._charged > self.trial.budget:
            return "budget"
        return "wall" if sample.at - self.started > budget.wall_cap(self.trial.budget) else None
