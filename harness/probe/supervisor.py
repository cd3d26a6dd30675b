"""Makes one run and returns what happened, without judging it."""

from __future__ import annotations

import hashlib
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from harness.model.confinement import Confinement
from harness.model.errors import Inconclusive
from harness.model.records import Evidence, Progress, Stop
from harness.probe import budget, deadlock
from harness.probe.confining import accesses_of, terms_of, without_copies
from harness.probe.launch import RunSpec, Stage, staged
from harness.probe.matching import Matcher
from harness.probe.sampling import Sample, Sampler, proportional_memory
from harness.probe.scene import Disturbed, Scene, may_trace, stuck_first
from harness.probe.supervised import Supervised
from harness.system.child import Child, Halted, OnFailure
from harness.system.machine import cores

TICK_SECONDS = 0.05
IDLE_TICKS = 3
FLOOD_BYTES = 1 << 16
MAX_PROCESSES = 2000
STAGES: tuple[Progress, ...] = ("body", "atexit", "teardown")  # by the last mark of hook/sitecustomize.py


class _NeedsItsCopies(Exception):
    """A confined run has written outside its folder, and could not read that back, since its reads were not seen."""


def supervise(
    spec: RunSpec,
    *,
    want_stack: bool = True,
    on_stderr: Callable[[bytes], None] | None = None,
    on_idle: Callable[[bool], None] = lambda _: None,
    headway: Callable[[], int] | None = None,
) -> Evidence:
    """`on_stderr` takes that stream in place of the search for the run's patterns.

    `headway` counts the steps that the run has made. Its budget starts again at each, but one that is still
    making them after a whole budget is stopped, as slow. A suite's steps are its tests, and it may take any number.
    """
    attempt = partial(_supervise, want_stack=want_stack, on_stderr=on_stderr, on_idle=on_idle, headway=headway)
    if spec.confinement:
        return _confined(spec, spec.confinement, attempt)
    if want_stack and may_trace(spec):
        with suppress(Disturbed):
            return attempt(spec, traced=True)
    return attempt(spec, traced=False)


def _confined(spec: RunSpec, confinement: Confinement, attempt: Callable[..., Evidence]) -> Evidence:
    """Most runs write only in their own folder, so each starts in the way that is quick for those."""
    try:
        return attempt(spec, traced=True)
    except _NeedsItsCopies:
        slower = replace(confinement, sees_reads=True)
        return _confined(replace(spec, confinement=slower), slower, attempt)
    except Disturbed as disturbed:
        accesses = disturbed.accesses
    # With no tracer it is still confined, but gets no copies and is not heard of.
    if any(path.startswith("/") for path in accesses.changed) or confinement.hidden:
        raise Inconclusive("the repro needs to run untraced, and then its writes to fixed paths cannot be confined")
    return replace(attempt(spec, traced=False), accesses=accesses)


def _supervise(
    spec: RunSpec,
    *,
    traced: bool,
    want_stack: bool,
    on_stderr: Callable[[bytes], None] | None,
    on_idle: Callable[[bool], None],
    headway: Callable[[], int] | None,
) -> Evidence:
    out, err, printed = Matcher(spec.patterns), Matcher(spec.patterns), hashlib.sha256()

    def on_stdout(data: bytes) -> None:
        out.feed(data)
        printed.update(data)

    def on_failure(status: int, states: list[Halted]) -> None:
        if want_stack:
            scene.failed(child, status, states)

    on_stderr = on_stderr or err.feed
    may_fork = spec.confinement and traced and not want_stack
    forked = spec.forks.start(spec, on_stdout, on_stderr) if spec.forks and may_fork else None
    with forked or _fresh(spec, on_stdout, on_stderr, on_failure if traced else None) as (stage, child):
        scene = Scene(spec, stage)
        watch = _Watch(child, spec, (lambda: stage.journal.stat().st_size) if spec.selection else headway)
        stopped = watch.until_done(on_idle)
        status = child.status  # now, because a run that was stopped may still end while the keeper is asked
        progress = STAGES[child.last_mark()]
        found = out.finish() | err.finish()
        evidence = Evidence(
            status=status,
            stopped=stopped,
            progress=progress,
            stdout=_without_scratch(child.stdout.text, stage),
            stderr=_without_scratch(child.stderr.text, stage),
            seconds=round(time.monotonic() - watch.started - child.held_seconds, 3),
            peak_mb=max(watch.peak, child.usage.get("peak", 0)) // 10**6,
            provable=watch.sampler.sees_calls and bool(deadlock.CALLS),
            matched=tuple(sorted(found)),
            missed=tuple(sorted(set(spec.patterns) - found)),
            steps=stage.steps,
            tests=stage.tests,
            journal=_without_scratch(stage.journal.read_text(errors="replace"), stage) if spec.selection else "",
            budget=watch.allowed,
            cpu_seconds=round(child.usage["cpu"] / 1e9, 3) if child.usage else None,
            quiet_seconds=round(watch.quiet_seconds, 4),
            stdout_digest="" if child.stdout.is_whole else printed.hexdigest()[:20],
            accesses=accesses_of(child.notes, spec, stage) if spec.confinement else None,
        )
        if "debugger" in child.notes:  # a process has one tracer at most
            raise Disturbed(evidence)
        if stopped in ("deadlock", "budget") and want_stack:
            return scene.of_hang(evidence, child, stuck_first(watch.window))
        return scene.of_ending(evidence, child) if child.traced and not stopped else evidence


@contextmanager
def _fresh(
    spec: RunSpec, on_stdout: Callable[[bytes], None], on_stderr: Callable[[bytes], None], on_failure: OnFailure | None
) -> Iterator[tuple[Stage, Supervised]]:
    with staged(spec) as stage:
        terms, root = terms_of(spec, stage), str(stage.root)
        with Child(stage.command, stage.env, stage.cwd, root, on_stdout, on_stderr, on_failure, terms) as child:
            yield stage, child


def _without_scratch(output: str, stage: Stage) -> str:
    return without_copies(output, stage).replace(stage.cwd + "/", "").replace(str(stage.root), "<scratch>")


class _Watch:
    """Looks at a run at each tick, and says when it must be stopped."""

    def __init__(self, child: Supervised, spec: RunSpec, headway: Callable[[], int] | None) -> None:
        self.child, self.spec = child, spec
        self.allowed = max(spec.budget, spec.stop_after or 0)
        self._headway = headway
        self._steps = 0
        self._charged_before_step = 0.0
        self.sampler = Sampler(child.keeper.pid)
        self.started = time.monotonic()
        self._capped_since = self.started
        self.window = deque([Sample(self.started, {}, {})])
        self.peak = 0
        self._charged = 0.0
        self._output = 0
        self._held = 0.0
        self._delay = 0.0
        self._delays: dict[int, int] = {}

    @property
    def quiet_seconds(self) -> float:
        """The time that has passed, less that spent waiting for a core."""
        if not self.child.usage:
            return self.window[-1].at - self.started - self._delay
        seen = self._delays.get(self.child.pid or 0, 0)
        quiet = (self.child.usage["wall"] - max(0, self.child.usage["delay"] - seen)) / 1e9 - self._delay
        return max(quiet, self.child.usage["cpu"] / 1e9 / cores())

    def until_done(self, on_idle: Callable[[bool], None]) -> Stop | None:
        while self.child.wait(TICK_SECONDS) is None:
            self._check_copies()
            # The child may have ended while we looked.
            if (stop := self._look()) and self.child.wait(TICK_SECONDS / 5) is None:
                return stop
            recent = list(self.window)[-IDLE_TICKS:]
            on_idle(len(recent) == IDLE_TICKS and all(sample.asleep for sample in recent))
        self._check_copies()
        return None

    def _check_copies(self) -> None:
        confinement = self.spec.confinement
        if confinement and "copied" in self.child.notes and not (confinement.sees_reads or confinement.hidden):
            raise _NeedsItsCopies

    def _look(self) -> Stop | None:
        sample = self.sampler.sample()
        output = self.child.stdout.total + self.child.stderr.total
        # A run may also sleep because it waits for us, to read its output or to look at a child that failed.
        waited = output - self._output >= FLOOD_BYTES or self.child.held_seconds > self._held
        self._charged += budget.charge(self.window[-1], sample, flooding=waited)
        self._held = self.child.held_seconds
        # Against each thread's last known figure, since a sample may miss one that is just ending.
        self._delay += max((t.delay - self._delays.get(tid, 0) for tid, t in sample.threads.items()), default=0) / 1e9
        self._delays |= {tid: thread.delay for tid, thread in sample.threads.items()}
        self._output = output
        self.window.append(sample)
        while sample.at - self.window[1].at >= deadlock.WINDOW_SECONDS:
            self.window.popleft()

        memory = sum(sample.resident.values())
        if memory > self.spec.memory_limit:
            memory = proportional_memory(sample)
        self.peak = max(self.peak, memory)
        if memory > self.spec.memory_limit:
            return "memory"
        if len(sample.resident) > MAX_PROCESSES:
            return "processes"
        if deadlock.proves_deadlock(self.window):
            return "deadlock"
        if self.spec.stop_after and self._charged > self.spec.stop_after:
            return "slow"
        if self._headway and self._headway() != self._steps:
            self._steps, self._charged_before_step = self._headway(), self._charged
            if self.spec.selection:
                self._capped_since = sample.at
            elif self._charged > self.allowed:
                return "slow"
        if self._charged - self._charged_before_step > self.allowed:
            return "budget"
        if sample.at - self._capped_since > budget.wall_cap(self.allowed):
            return "wall"
        return None
