"""Further runs that add evidence to a failure. They never change its outcome or its phase."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.judge.failures import fails_a_check
from harness.model.records import FAILURES, Record
from harness.model.settings import Stacks
from harness.probe import passes, stacks
from harness.probe.launch import RunSpec
from harness.probe.verdict import with_frames
from harness.runner.capacity import Capacity
from harness.runner.recording import with_stack
from harness.system.text import Scrubber


@dataclass(frozen=True)
class Investigator:
    """Finds a failure's stack and last pass, where its own run did not give them."""

    capacity: Capacity
    policy: Stacks

    def investigate(
        self, spec: RunSpec, record: Record, scrub: Scrubber, seeks_pass_of: Sequence[str] = FAILURES
    ) -> Record:
        if self.policy == "never" or record.is_edited:
            return record
        if record.outcome in ("fatal", "segfault"):
            record = self._with_frames(spec, record, scrub)
        if not (spec.repro.compilers and record.failed) or record.verdict.refusal or fails_a_check(record):
            return replace(record, evidence=replace(record.evidence, examined=True))
        return self.with_pass(spec, record, scrub) if record.outcome in seeks_pass_of else record

    def with_pass(self, spec: RunSpec, failure: Record, scrub: Scrubber) -> Record:
        with self.capacity.slot(spec.repro, confined=bool(spec.confinement)):
            last_pass, ir = passes.last_pass(spec, failure.outcome)
        last_pass, ir = last_pass and scrub(last_pass), ir and scrub(ir)
        return replace(failure, evidence=replace(failure.evidence, last_pass=last_pass, ir=ir, examined=True))

    def _with_frames(self, spec: RunSpec, crash: Record, scrub: Scrubber) -> Record:
        verdict = crash.verdict
        if not crash.evidence.stack:
            passed_on = bool(verdict.signal) and (crash.evidence.exit_status or 0) >= 0
            with self.capacity.slot(spec.repro, confined=bool(spec.confinement)):
                crash = with_stack(crash, stacks.of_second_run(spec, verdict.signal, in_child=passed_on), scrub)
        if verdict.signature == verdict.signal:  # it left no message, so its frames name it
            verdict = replace(verdict, signature=with_frames(verdict.signature or "", crash.evidence.stack))
        return replace(crash, verdict=verdict)
