"""What the judge says of one record."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Meaning = Literal["good", "bad", "skipped"]


@dataclass(frozen=True)
class Ruling:
    """Whether a record shows the bug (bad), shows that it is absent (good), or says nothing about it (skipped)."""

    meaning: Meaning
    # Why the record gives no answer, or why a run that exits 0 is bad.
    reason: str = ""
    # More runs of the same cell may turn this skip into an answer.
    wants_more: bool = False
    # The time or the memory that was judged, where the bug is one of those.
    figure: float | None = None
    # "wrong", "slow" or "large" for a run that is bad by its criterion, and not by how it ended.
    word: str = ""
    # It is unlike the bad end, and yet may be the same bug. What lies between the two builds decides.
    differs: bool = False
    # It is bad only for want of anything better: a refusal, or a crash where wrong output was asked about.
    tentative: bool = False

    @property
    def is_good(self) -> bool:
        return self.meaning == "good"

    @property
    def is_bad(self) -> bool:
        return self.meaning == "bad"


GOOD = Ruling("good")
BAD = Ruling("bad")
