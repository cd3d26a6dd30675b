"""Where a build refuses a flag that has been renamed, tries its other spellings."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from harness.model.records import Evidence, Verdict
from harness.model.repros import Repro
from harness.model.spellings import Respelled, flag_pattern, respelled, uses_flag
from harness.probe.refusals import refusal_of_a_tool


@dataclass
class Speller:
    """Runs a repro and its control in the spellings that one build accepts. `rows` each list one flag's spellings.

    `run` is told whether the repro has been edited. A refusal stands if it matches one of the patterns that are
    `sought`, or is what a report complains of. `needed` are the changes that the build has needed so far.
    """

    rows: Sequence[Sequence[str]]
    run: Callable[[Repro, bool], tuple[Verdict, Evidence]]
    sought: Sequence[str] = ()
    needed: dict[str, str] = field(default_factory=dict)

    @property
    def pairs(self) -> Respelled:
        return tuple(self.needed.items())

    def __call__(self, repro: Repro) -> tuple[Verdict, Evidence]:
        """If no spelling is accepted, the refusal of the one that was written stands."""
        first = latest = self._attempt(repro, self.needed)
        spellings, refused = dict(self.needed), set[str]()
        while row := self._refused_row(repro, spellings, *latest):
            written = next(flag for flag in row if uses_flag(repro, flag))
            refused.add(spellings.get(written, written))
            untried = [flag for flag in row if flag not in refused]
            if not untried:
                return first
            spellings[written] = untried[0]
            latest = self._attempt(repro, spellings)
        self.needed = spellings
        return latest

    def noted(self, verdict: Verdict) -> Verdict:
        """So that no run passes for one of the repro as it was written."""
        if not self.needed or (verdict.reason and verdict.reason == verdict.signature):
            return verdict
        note = "run with " + ", ".join(f"{wanted} in place of {written}" for written, wanted in self.pairs)
        return replace(verdict, reason="; ".join(filter(None, [verdict.reason, note])))

    def _attempt(self, repro: Repro, spellings: dict[str, str]) -> tuple[Verdict, Evidence]:
        edited = respelled(repro, spellings.items())
        return self.run(edited, edited != repro)

    def _refused_row(
        self, repro: Repro, spellings: dict[str, str], verdict: Verdict, evidence: Evidence
    ) -> Sequence[str] | None:
        if not (verdict.refusal and self.rows):
            return None
        lines = f"{evidence.stderr}\n{evidence.stdout}".splitlines()
        # A tool may go on to suggest the very spelling that it wants.
        refusals = [re.split("Did you mean|Try:", found)[0] for found in map(refusal_of_a_tool, lines) if found]
        if any(re.search(pattern, refusal) for pattern in self.sought for refusal in refusals):
            return None
        if refusal_of_a_tool(repro.claim.error):
            return None
        for row in self.rows:
            written = next((flag for flag in row if uses_flag(repro, flag)), None)
            if written and re.search(flag_pattern(spellings.get(written, written)), "\n".join(refusals)):
                return row
        return None
