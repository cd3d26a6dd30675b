"""Evidence from the run that failed: what its processes were doing as they died, or as they hung."""

from __future__ import annotations

import os
import re
import shutil
import signal
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from harness.model.confinement import Accesses
from harness.model.records import Evidence, Stack
from harness.probe import stacks
from harness.probe.cores import MACHINE, core_of, mappings_of, program_counter
from harness.probe.deadlock import CALLS
from harness.probe.launch import RunSpec, Stage
from harness.probe.python_frames import python_frames
from harness.probe.sampling import HAS_PROC, Sample
from harness.probe.supervised import Supervised
from harness.probe.verdict import declared_fatal, verdict_of
from harness.system.child import Halted

MAX_DEATHS, MAX_LIBRARIES = 16, 60
SPINNING_NANOSECONDS = 50_000_000  # of CPU in the last second; a wrapper that polls for its child uses less
WAITS_FOR_ANOTHER = ("wait", "read", "poll", "ppoll", "epoll")
# A process has one tracer at most. So a repro that starts a debugger, or looks for one, must run without ours.
MINDS_A_TRACER = re.compile(r"ptrace|TracerPid|\b(?:gdb|lldb|strace|ltrace|py-spy|pystack|eu-stack)\b", re.IGNORECASE)


class Disturbed(Exception):
    """The run may have ended otherwise with no tracer, so it does not count."""

    def __init__(self, evidence: Evidence) -> None:
        super().__init__()
        self.accesses = evidence.accesses or Accesses()


@dataclass(frozen=True)
class Death:
    """What was taken from one process as it died.

    `signal` is None for a fatal error that ends in an exit status. `faults` are where its thread got signals.
    """

    is_leader: bool
    signal: str | None
    core: bytes
    faults: tuple[int, ...]
    python: str | None


def may_trace(spec: RunSpec) -> bool:
    """Not a run that is timed either: each new thread and each signal waits a moment for the tracer."""
    repro = spec.repro
    texts = (" ".join(repro.command), *(content.decode("latin-1") for content in repro.contents.values()))
    minds = any(MINDS_A_TRACER.search(text) for text in texts)
    return HAS_PROC and MACHINE is not None and not repro.judging.slower_than and not minds


def stuck_first(window: Sequence[Sample]) -> list[int]:
    """The processes of a hung run. Those that spin come first, and those that only wait for another come last."""
    first, last = window[0], window[-1]

    def rank(pid: int) -> tuple[bool, bool, int]:
        threads = {tid: thread for tid, thread in last.threads.items() if thread.pid == pid}
        cpu = sum(thread.cpu - first.threads[tid].cpu for tid, thread in threads.items() if tid in first.threads)
        spins = cpu > SPINNING_NANOSECONDS or any(thread.state == "R" for thread in threads.values())
        main = threads.get(pid)
        waits = bool(main and (main.state == "Z" or (main.call and CALLS.get(main.call[0]) in WAITS_FOR_ANOTHER)))
        return not spins, waits, -pid if waits else pid  # of those that wait, a wrapper is older than its child

    return sorted(last.resident, key=rank)


class Scene:
    """Takes what it needs from each process that fails. Only the verdict says which of them matters."""

    def __init__(self, spec: RunSpec, stage: Stage) -> None:
        self._spec, self._stage = spec, stage
        self._deaths: dict[int, Death] = {}
        self._libraries: dict[str, None] = {}
        self._heard = 0

    def failed(self, child: Supervised, status: int, states: list[Halted]) -> None:
        pid, tid = states[-1].pid, states[-1].tid
        # What was said before the last failure was that process's, and not its parent's.
        words, self._heard = child.stderr.since(self._heard), child.stderr.total
        is_new = pid not in self._deaths and (len(self._deaths) < MAX_DEATHS or pid == child.pid)
        # It may be killed while we look. Its main thread may be gone already, so all is read through this one.
        with suppress(OSError):
            self._note_libraries(tid)
            if is_new and (status < 0 or declared_fatal(words)):
                python = python_frames(tid, self._stage.cwd, crashed=tid)
                if not python and child.pid and child.pid != pid and self._spec.repro.words(None)[0] == "python":
                    python = python_frames(child.pid, self._stage.cwd)  # the line that started the child
                name = signal.Signals(-status).name if status < 0 else None
                faults = tuple(map(program_counter, states))
                self._deaths[pid] = Death(pid == child.pid, name, core_of(tid, states), faults, python)

    def _note_libraries(self, pid: int) -> None:
        prefixes = [os.path.realpath(os.path.dirname(folder)) + "/" for folder in self._spec.tool_folders]
        for path in dict.fromkeys(mapping.name for mapping in mappings_of(pid) if mapping.executable):
            _, installed, name = path.rpartition("/site-packages/")
            if installed:
                self._libraries[name] = None
            elif prefix := next(filter(path.startswith, prefixes), None):
                self._libraries[path.removeprefix(prefix)] = None

    def of_ending(self, evidence: Evidence, child: Supervised) -> Evidence:
        """With the stacks of the death that the verdict is about, if that one was seen."""
        if evidence.status and "ptrace" in evidence.stderr + evidence.stdout:  # as LeakSanitizer complains
            raise Disturbed(evidence)
        for pid, number in child.overtaken.items():
            if not number or (pid != child.pid and not self._spec.repro.rules.any_crash):
                raise Disturbed(evidence)
            if pid != child.pid:
                evidence = replace(evidence, steps=(*evidence.steps, 128 + number))
        verdict = verdict_of(evidence, self._spec.repro.rules)
        if verdict.outcome != "clean":
            evidence = replace(evidence, libraries=tuple(self._libraries)[:MAX_LIBRARIES])
        if verdict.outcome not in ("fatal", "segfault"):
            return evidence
        deaths = [death for death in self._deaths.values() if death.signal == verdict.signal]
        if verdict.signal and (evidence.status or 0) < 0:
            deaths = [death for death in deaths if death.is_leader]
        if not deaths:
            return evidence
        # A shell is judged by its first crash. A program that passes one on has outlived any before it.
        death = deaths[0] if self._spec.repro.rules.shell else deaths[-1]
        frames = stacks.of_crash(death.core, self._stage.root, death.faults)
        stack = Stack(frames, "the run that crashed, by eu-stack") if frames else None
        return replace(evidence, stack=stack, python_stack=death.python)

    def of_hang(self, evidence: Evidence, child: Supervised, pids: list[int]) -> Evidence:
        """Only after the verdict, since this disturbs the processes."""
        pids = pids[: stacks.MAX_PROCESSES]
        threads = child.freeze() if child.traced else []
        dumps, pythons = [], []
        for pid in pids if HAS_PROC else ():
            own = sorted((thread for thread in threads if thread.pid == pid), key=lambda thread: thread.tid != pid)
            with suppress(OSError):
                self._note_libraries(pid)
                pythons.append(python_frames(pid, self._stage.cwd) or "")
                if own and shutil.which("eu-stack"):
                    dumps.append(stacks.of_core(core_of(pid, own), self._stage.root))
        if any(dumps):
            stack = Stack(stacks.by_process(dumps), "the hung run, by eu-stack")
        else:
            if child.traced:
                child.release()
            stack = stacks.of_live_processes(pids)
        libraries = tuple(self._libraries)[:MAX_LIBRARIES]
        return replace(evidence, stack=stack, python_stack=stacks.by_process(pythons) or None, libraries=libraries)
