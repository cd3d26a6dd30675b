"""Runs a trial one or more times, and turns what it saw into records."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from math import inf

from harness.model.errors import Inconclusive, Unavailable
from harness.model.records import Evidence, Record, Verdict
from harness.model.settings import Options
from harness.probe import passes, stacks
from harness.probe.launch import Trial
from harness.probe.supervisor import supervise
from harness.probe.verdict import crash_signal, judge, with_frames
from harness.runner.capacity import Capacity
from harness.system.text import Scrubber, clip

OUTPUT_HEAD, OUTPUT_TAIL, STACK_CHARACTERS = 1_500, 4_000, 24_000
Stack = tuple[str | None, str]


@dataclass(frozen=True)
class Repeat:
    """Run `least` times, then on up to `most` while `seconds` last. `until_failure` stops at a failure."""

    least: int = 1
    most: int = 1
    seconds: float = inf
    until_failure: bool = False

    def remaining(self, done: int, failed: bool, elapsed: float) -> int:
        if failed and self.until_failure:
            return 0
        return max(0, (max(self.least, self.most) if elapsed < self.seconds else self.least) - done)


class Observer:
    def __init__(self, options: Options, earlier: Iterable[Record] = ()) -> None:
        self.capacity = Capacity.of_machine(options.jobs)
        self.memory_limit = options.memory_limit or self.capacity.memory * 2 // 3
        self._policy = options.stacks
        self._stacks: dict[object, Stack] = {}
        self._guards: dict[object, threading.Lock] = {}
        for record in earlier:
            if record.stack and record.stack_source and record.outcome in ("fatal", "segfault"):
                self._stacks[_crash_key(record)] = record.stack, record.stack_source

    def observe(self, trial: Trial, base: Record, repeat: Repeat, scrub: Scrubber) -> list[Record]:
        """One record for each distinct result, with how often it came."""
        results: dict[object, list[tuple[Verdict, Evidence]]] = {}
        started = time.monotonic()
        done, failed, last_seconds = 0, False, 0.0

        def once(_: int) -> tuple[Verdict, Evidence]:
            with self.capacity.slot(trial.repro) as set_idle:
                evidence = supervise(trial, want_stack=self._policy != "never" and not failed, on_idle=set_idle)
            self.capacity.saw(trial.repro, evidence.peak_mb)
            evidence = replace(evidence, stdout=scrub(evidence.stdout), stderr=scrub(evidence.stderr))
            return judge(evidence), evidence

        with ThreadPoolExecutor(self.capacity.most) as pool:
            while wave := repeat.remaining(done, failed, time.monotonic() - started + last_seconds):
                wave = min(wave, self.capacity.most, max(self.capacity.jobs, repeat.least - done))
                for verdict, evidence in pool.map(once, range(wave)):
                    message = verdict.signature if verdict.outcome != "hang" else evidence.stopped
                    results.setdefault((verdict.outcome, verdict.phase, message), []).append((verdict, evidence))
                    last_seconds = evidence.seconds
                done += wave
                failed = any(group[0][0].outcome != "clean" for group in results.values())
        return [self._record(trial, base, *group[0], len(group), scrub) for group in results.values()]

    def _record(
        self, trial: Trial, base: Record, verdict: Verdict, evidence: Evidence, count: int, scrub: Scrubber
    ) -> Record:
        record = replace(
            base,
            outcome=verdict.outcome,
            phase=verdict.phase,
            signature=verdict.signature,
            reason=verdict.reason,
            proof=evidence.stopped if verdict.outcome == "hang" else None,
            exit_status=evidence.status,
            seconds=evidence.seconds,
            peak_mb=evidence.peak_mb,
            stdout=clip(evidence.stdout, OUTPUT_HEAD, OUTPUT_TAIL),
            stderr=clip(evidence.stderr, OUTPUT_HEAD, OUTPUT_TAIL),
            stack=evidence.stack,
            stack_source=evidence.stack_source,
            counts={verdict.outcome: count},
        )
        if self._policy != "never":
            record = self._investigate(trial, record)
        return replace(
            record,
            stack=record.stack and clip(scrub(record.stack), STACK_CHARACTERS, 0),
            last_pass=record.last_pass and scrub(record.last_pass),
            ir=record.ir and scrub(record.ir),
        )

    def _investigate(self, trial: Trial, record: Record) -> Record:
        """Further runs that add evidence. They never change the outcome or the phase."""
        if record.outcome in ("fatal", "segfault"):
            stack, source = self._crash_stack(trial, record)
            signature = with_frames(record.signature or "", stack) if _is_silent(record) else record.signature
            record = replace(record, stack=stack, stack_source=source, signature=signature)
        if trial.repro.command and record.failed:
            with self.capacity.slot(trial.repro):
                last_pass, ir = passes.last_pass(trial, record.outcome)
            record = replace(record, last_pass=last_pass, ir=ir)
        return record

    def _crash_stack(self, trial: Trial, record: Record) -> Stack:
        key = _crash_key(record)
        with self._guards.setdefault(key, threading.Lock()):
            if self._policy == "always" or key not in self._stacks:
                status = record.exit_status or 0
                number = crash_signal(status)
                name = signal.Signals(number).name if number else None
                with self.capacity.slot(trial.repro):
                    stack, source = stacks.of_second_run(trial, name, in_child=bool(number) and status > 0)
                ran = f" ({record.repro} on Python {record.python})" if stack else ""
                self._stacks[key] = stack, source + ran
            return self._stacks[key]


def no_verdict(base: Record, cause: Exception, scrub: Scrubber) -> Record:
    foreseen = isinstance(cause, Unavailable | Inconclusive | OSError)
    reason = scrub(str(cause) if foreseen else f"a fault in the harness: {cause!r}")
    return replace(base, outcome="unavailable" if isinstance(cause, Unavailable) else "inconclusive", reason=reason)


def _is_silent(record: Record) -> bool:
    return (record.signature or "").startswith("SIG")


def _crash_key(record: Record) -> object:
    """One stack serves a signature and a build. A bare signal is no signature, so there the script counts too."""
    build = record.package, record.version, record.wheel_sha256 if record.released is None else None
    if _is_silent(record):
        signal_name = (record.signature or "").partition(" ")[0]
        return build, record.platform, record.phase, signal_name, record.code_digest, record.workaround
    return build, record.platform, record.phase, record.signature
