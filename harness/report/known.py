# SHIM
from collections.abc import Iterable, Sequence

from harness.analysis.known.bugs import known_bugs
from harness.analysis.known.index import BugIndex, Match
from harness.analysis.known.recognition import matches_of
from harness.analysis.overview import Overview
from harness.model.builds import Build
from harness.model.records import Record
from harness.model.repros import Repro

__all__ = ["Index", "Match"]


class Index(BugIndex):
    @classmethod
    def of(cls, overview: Overview, corpus: Sequence[Repro] | None = None) -> "Index":
        return cls(known_bugs(overview, corpus))

    def recognise(self, failure: Record, script: str, bad: Iterable[Build], good: Iterable[Build]) -> list[Match]:
        return matches_of(self, failure, script, bad=bad, good=good)
