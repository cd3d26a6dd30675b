"""Keeps runs that use a fixed path or port from being taken for bugs. docs/confinement.md gives the rule.

A free run tells nothing of what it writes. So where a collision is in question, the repro runs once more, confined, for
its accesses alone. That run disturbs nothing, and its outcome is not counted.
"""

from __future__ import annotations

import os
import re
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Protocol

from harness.judge.hangs import budget_after
from harness.judge.repeats import may_be_bad
from harness.model.confinement import Accesses, Confinement
from harness.model.errors import Inconclusive
from harness.model.records import Evidence, Verdict, without_numbers
from harness.probe.confining import why_not
from harness.probe.launch import RunSpec
from harness.runner.capacity import Capacity, Slot

LONGEST_TEXT, MOST_LEFTOVERS = 1_000_000, 5
_ABSOLUTE_PATH = re.compile(r"(?<![\w.~%$)}/*\\-])(/[\w.-]+)(/shm)?")
_NEVER_WRITTEN = ("/dev", "/proc", "/sys", "/usr", "/bin", "/lib", "/etc", "/.", "/..")
_SERVER = re.compile(r"\blocalhost\b|\b127\.0\.0\.1\b")
_PORT_IN_USE = re.compile("address already in use", re.IGNORECASE)
_PATH_IN_USE = re.compile("File exists|already exists")
_QUOTED_PATH = re.compile("['\"\u2018](/[^'\"\u2019]+)")


@dataclass(frozen=True)
class Attempt:
    """One run, and the slot that it had."""

    verdict: Verdict
    evidence: Evidence
    slot: Slot


class MakeAttempt(Protocol):
    """Makes one run."""

    def __call__(self, spec: RunSpec, *, want_stack: bool, alone: bool) -> Attempt: ...


class Collisions:
    """Makes each run so that no other can have decided its outcome."""

    def __init__(self, capacity: Capacity, attempt: MakeAttempt) -> None:
        self._capacity, self._attempt = capacity, attempt
        self._lock = threading.Lock()
        self._names_a_place: dict[tuple[str, str], bool] = {}
        self._under_way: Counter[str] = Counter()
        self._colliding: set[tuple[str, bool]] = set()
        self._clean_seconds: dict[tuple[str, str], float] = defaultdict(float)
        self._all_accesses: dict[object, Accesses | None] = {}
        self._looking: dict[object, threading.Lock] = defaultdict(threading.Lock)

    def run(self, spec: RunSpec, want_stack: bool) -> Attempt:
        name = spec.repro.name
        with self._lock:
            is_suspect = not spec.confinement and self._is_suspect(spec)
            has_company = self._under_way[name] > 0
            self._under_way[name] += 1
        try:
            if is_suspect and has_company:  # rather than wait its turn, it finds out whether there is need to
                self._clear_if_harmless(spec)
            attempt = self._attempt(spec, want_stack=want_stack, alone=False)
            if attempt.verdict.outcome == "clean" and not spec.selection:
                key = name, spec.repro.digest
                self._clean_seconds[key] = max(self._clean_seconds[key], attempt.evidence.quiet_seconds)
            if self._may_have_collided(spec, attempt):
                attempt = self._attempt(spec, want_stack=want_stack, alone=True)
            return self._past_leftovers(spec, attempt, want_stack)
        finally:
            with self._lock:
                self._under_way[name] -= 1

    def _is_suspect(self, spec: RunSpec) -> bool:
        """One whose text names a fixed place takes turns from the start: a run may pass on another build's file."""
        key = spec.repro.name, spec.repro.digest
        if key not in self._names_a_place:
            self._names_a_place[key] = names_a_fixed_place(spec)
            if self._names_a_place[key]:
                self._capacity.take_turns(spec.repro, True)
        return self._names_a_place[key]

    def _clear_if_harmless(self, spec: RunSpec) -> None:
        accesses = self._accesses(spec, "at the start")
        with self._lock:
            is_known = (spec.repro.name, False) in self._colliding
            if accesses and not accesses.refused and not _can_collide(spec, accesses) and not is_known:
                self._capacity.take_turns(spec.repro, False)

    def _may_have_collided(self, spec: RunSpec, attempt: Attempt) -> bool:
        verdict, evidence, slot = attempt.verdict, attempt.evidence, attempt.slot
        if evidence.accesses and _can_collide(spec, evidence.accesses):
            self._note_collider(spec)
        if not slot.overlapped or not may_be_bad(verdict, evidence, spec.repro.judging):
            return False
        if _PORT_IN_USE.search(evidence.stderr + evidence.stdout):
            self._note_collider(spec)
            return True
        # Nothing outside a process tree can cause a proved deadlock, and at exit the repro's work is behind it.
        is_its_own = verdict.refusal or verdict.phase == "exit" or evidence.stopped == "deadlock"
        if slot.in_turn or is_its_own or verdict.outcome in ("unavailable", "inconclusive"):
            return False
        if evidence.stopped == "budget":
            # If it would have ended alone, then it collided within about the time that clean runs take.
            clean_seconds = self._clean_seconds[spec.repro.name, spec.repro.digest]
            spec = replace(spec, budget=budget_after(clean_seconds, spec.budget))
        accesses = evidence.accesses or self._accesses(spec, _failure(verdict))
        if accesses is None:
            return verdict.outcome == "error"
        if _can_collide(spec, accesses):
            self._note_collider(spec)
            return True
        return False

    def _note_collider(self, spec: RunSpec) -> None:
        with self._lock:
            self._colliding.add((spec.repro.name, bool(spec.confinement)))
            self._capacity.take_turns(spec.repro, True, confined=bool(spec.confinement))

    def _past_leftovers(self, spec: RunSpec, attempt: Attempt, want_stack: bool) -> Attempt:
        """A run that failed because a path that it meant to make was there already is made again, without that.

        It may be the user's own file, so it is hidden from a confined run, and never removed.
        """
        confinement = spec.confinement or Confinement(peers=None)
        for _ in range(MOST_LEFTOVERS if confinement.hides_leftovers else 0):
            complaints = [line for line in attempt.evidence.stderr.splitlines() if _PATH_IN_USE.search(line)]
            named = {os.path.realpath(path) for line in complaints for path in _QUOTED_PATH.findall(line)}
            if attempt.verdict.outcome != "error" or not named:
                break
            accesses = attempt.evidence.accesses or self._accesses(spec, _failure(attempt.verdict))
            leftovers = (accesses or Accesses()).fixed_paths & {path for path in named if os.path.lexists(path)}
            if leftovers <= confinement.hidden:
                break
            confinement = replace(confinement, hidden=confinement.hidden | leftovers)
            attempt = self._attempt(replace(spec, confinement=confinement), want_stack=want_stack, alone=True)
        return attempt

    def _accesses(self, spec: RunSpec, occasion: object) -> Accesses | None:
        """Taken once for each way of failing, since a run that ends early does not show what a longer one writes."""
        key = spec.repro.name, spec.repro.digest, spec.workaround, occasion
        with self._lock:
            looking = self._looking[key]
        with looking:
            if key not in self._all_accesses:
                self._all_accesses[key] = self._take_accesses(spec)
            return self._all_accesses[key]

    def _take_accesses(self, spec: RunSpec) -> Accesses | None:
        if why_not():
            return None
        try:
            confined = replace(spec, confinement=Confinement())
            return self._attempt(confined, want_stack=False, alone=False).evidence.accesses
        except Inconclusive:
            return None


def _can_collide(spec: RunSpec, accesses: Accesses) -> bool:
    """Confined runs have their files to themselves, but share the machine's ports."""
    if spec.confinement:
        return bool(accesses.ports)
    return bool(accesses.ports or accesses.fixed_paths)


def _failure(verdict: Verdict) -> object:
    return verdict.outcome, without_numbers(verdict.signature or "")


def names_a_fixed_place(spec: RunSpec) -> bool:
    texts = [*spec.repro.words(spec.workaround), *spec.repro.texts.values()]
    for text in texts:
        if _SERVER.search(text, 0, LONGEST_TEXT):
            return True
        for top, shared_memory in set(_ABSOLUTE_PATH.findall(text, 0, LONGEST_TEXT)):
            if shared_memory or (top not in _NEVER_WRITTEN and os.path.isdir(top)):
                return True
    return False
