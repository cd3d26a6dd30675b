"""Further runs that add evidence to a failure. They never change its outcome or its phase."""

from __future__ import annotations

from dataclasses import dataclass, replace

from harness.model.records import Record
from harness.model.settings import Stacks
from harness.probe import passes, stacks
from harness.probe.launch import Trial
from harness.probe.verdict import with_frames
from harness.runner.capacity import Capacity
from harness.runner.recording import with_stack
from harness.system.text import Scrubber


@dataclass(frozen=True)
class Investigator:
    """Finds a failure's stack and last pass, where its own run did not give them."""

    capacity: Capacity
    policy: Stacks

    def investigate(self, trial: Trial, record: Record, scrub: Scrubber) -> Record:
        if self.policy == "never":
            return record
        if record.outcome in ("fatal", "segfault"):
            if not record.stack:
                passed_on = bool(record.signal) and (record.exit_status or 0) >= 0
                with self.capacity.slot(trial.repro, confined=bool(trial.confinement)):
                    record = with_stack(record, stacks.of_second_run(trial, record.signal, in_child=passed_on), scrub)
            if record.signature == record.signal:  # it left no message, so its frames name it
                record = replace(record, signature=with_frames(record.signature or "", record.stack))
        if trial.repro.compilers and record.failed and not record.refusal:
            with self.capacity.slot(trial.repro, confined=bool(trial.confinement)):
                last_pass, ir = passes.last_pass(trial, record.outcome)
            record = replace(record, last_pass=last_pass and scrub(last_pass), ir=ir and scrub(ir))
        return replace(record, examined=True)
