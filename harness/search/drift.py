"""Where failures differ, look between them.

A failure unlike the bad end's may be another bug, or the same one in other words. If a good position lies between
the two, it is another. If every position between them shows the bug, the symptom drifted. If some give no answer,
neither is known, and the failure does not count.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.judge import Ruling
from harness.search.positions import Choice, Tally

MOST_LOOKS = 16  # differing positions, after which a message is taken to vary by itself


@dataclass(frozen=True)
class Seen:
    """One position, with the judge's rulings on its records taken alone."""

    position: int
    rulings: Sequence[Ruling]
    tally: Tally

    @property
    def differs(self) -> bool:
        return any(ruling.differs for ruling in self.rulings)


@dataclass
class Drift:
    """What was found on one side of the bad end."""

    # For each position whose failure differs, whether it is the bug all the same.
    drifted: dict[int, bool] = field(default_factory=dict)
    # The run that would tell more.
    look: Choice | None = None
    # How many positions were passed over, to stay within MOST_LOOKS.
    unlooked: int = 0


def find_drift(outward: Sequence[Seen], passes_needed: int) -> Drift:
    """`outward` goes from beside the bad end to one end of the line. A good position must have passed this often."""
    drift = Drift()
    is_thorough = len([seen for seen in outward if seen.differs]) <= MOST_LOOKS
    gap: list[Seen] = []  # the positions since the last one that is known to show the bug
    is_past_good = False
    for seen in outward:
        if not seen.differs:
            if seen.tally.good and seen.tally.passes >= passes_needed:
                is_past_good = True
            if seen.tally.bad:
                gap.clear()
            else:
                gap.append(seen)
            continue

        unsure = [each for each in gap if not each.tally.skipped]
        if any(ruling.is_bad and not ruling.differs for ruling in seen.rulings):
            is_the_bug = True  # one build showed both forms
        elif is_past_good or drift.look:
            is_the_bug = False
        elif unsure and is_thorough:
            is_the_bug = False  # for now
            middle = unsure[len(unsure) // 2]
            drift.look = Choice(middle.position, passes_needed - middle.tally.passes, len(unsure))
        elif len(unsure) == len(gap) or any(ruling.is_bad for ruling in seen.rulings):
            is_the_bug = True  # nothing between was skipped, or only the numbers or the frames differ
            drift.unlooked += len(unsure)
        else:
            is_the_bug = False
        drift.drifted[seen.position] = is_the_bug
        if is_the_bug:
            gap.clear()
    return drift
