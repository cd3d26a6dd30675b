"""Further runs that add evidence to a failure. They never change its outcome or its phase."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from dataclasses import replace

from harness.model.records import Record, Stack
from harness.model.settings import Stacks
from harness.probe import passes, stacks
from harness.probe.launch import Trial
from harness.probe.verdict import with_frames
from harness.runner.capacity import Capacity
from harness.runner.recording import with_stack
from harness.system.text import Scrubber


class Investigator:
    def __init__(self, capacity: Capacity, policy: Stacks, earlier: Iterable[Record] = ()) -> None:
        self._capacity, self._policy = capacity, policy
        self._stacks: dict[object, Stack] = {}
        self._guards: dict[object, threading.Lock] = {}
        for record in earlier:
            if record.stack and record.stack_source and record.outcome in ("fatal", "segfault"):
                self._stacks[_crash_key(record)] = Stack(record.stack, record.stack_source)

    def investigate(self, trial: Trial, record: Record, scrub: Scrubber) -> Record:
        if self._policy == "never":
            return record
        if record.outcome in ("fatal", "segfault"):
            stack = self._crash_stack(trial, record)
            if _is_silent(record):
                record = replace(record, signature=with_frames(record.signature or "", stack.frames))
            record = with_stack(record, stack, scrub)
        if trial.repro.command and record.failed:
            with self._capacity.slot(trial.repro):
                last_pass, ir = passes.last_pass(trial, record.outcome)
            record = replace(record, last_pass=last_pass and scrub(last_pass), ir=ir and scrub(ir))
        return record

    def _crash_stack(self, trial: Trial, record: Record) -> Stack:
        key = _crash_key(record)
        with self._guards.setdefault(key, threading.Lock()):
            if self._policy == "always" or key not in self._stacks:
                passed_on = bool(record.signal) and (record.exit_status or 0) > 0
                with self._capacity.slot(trial.repro):
                    stack = stacks.of_second_run(trial, record.signal, in_child=passed_on)
                if stack.frames:
                    stack = replace(stack, source=f"{stack.source} ({record.repro} on Python {record.python})")
                self._stacks[key] = stack
            return self._stacks[key]


def _is_silent(record: Record) -> bool:
    """A crash with no message is named after its signal."""
    return (record.signature or "").partition(" ")[0] == record.signal


def _crash_key(record: Record) -> object:
    """One stack serves a signature and a build. A bare signal is no signature, so there the script counts too."""
    build = record.package, record.version, record.wheel_sha256 if record.released is None else None
    if _is_silent(record):
        return build, record.platform, record.phase, record.signal, record.code_digest, record.workaround
    return build, record.platform, record.phase, record.signature
