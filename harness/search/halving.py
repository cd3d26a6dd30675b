"""Finds the first bad build of a line whose last build is bad.

Each function is of the tallies alone, so resuming a search is replaying what it saw.
"""

from __future__ import annotations

from collections.abc import Sequence, Set
from itertools import accumulate, groupby

from harness.search.positions import Choice, Edge, Tally

LOWEST_RATE = 0.05
MOST_RUNS = 10
# Running a position that is bad with chance p, in a batch that catches a bad one with chance c, gives
# H(pc) - p H(c) bits. For c = 1 that peaks at p = 1/2. A batch of 1/rate runs has c near 1 - 1/e, for which it
# peaks at p = 0.42: a pass says less than a failure. p (1 - p)^SKEW is cheaper, and peaks there too, at 1/(1 + SKEW).
SKEW = 1.4


def edge(line: Sequence[Tally], *, flaky: bool = False) -> Edge:
    """The answer that the tallies support so far. Position 0 is the end believed to be good."""
    bad = next(index for index, tally in enumerate(line) if tally.bad)
    good = next((index for index in reversed(range(bad)) if line[index].good), None)
    if good is None:
        return Edge(None, bad, tuple(range(bad)))
    untested = tuple(range(good + 1, bad))
    if not flaky:
        return Edge(good, bad, untested)
    # Weighing every pass at the lowest rate keeps the confidence true for any higher one.
    odds = _odds(line[:bad], LOWEST_RATE)
    return Edge(good, bad, untested, confidence=sum(odds[good + 1 :]) / sum(odds))


def choose(line: Sequence[Tally]) -> Choice | None:
    """Plain bisection, around builds that give no answer. A tie goes to the good side, where runs are quicker.

    A build beside one that refuses the repro will mostly do so too, so it halves the longest stretch between refusals.
    """
    found = edge(line)
    stretches = groupby(found.untested, lambda index: line[index].refused)
    untried = [[index for index in stretch if line[index].untried] for _, stretch in stretches]
    suspects = sum(map(len, untried))
    return Choice(_middle(max(untried, key=len)), 1, suspects + 1) if suspects else None


def choose_by_suspects(found: Edge, untried: Set[int], suspects: Sequence[int]) -> int:
    """Each suspect and then the position before it, which convicts it in two runs. After those, halving.

    Positions with no answer come in stretches, so it halves the longest stretch that is untried, and does not creep
    along from one that was skipped.
    """
    for suspect in suspects:
        for position in (suspect, suspect - 1):
            if position in untried:
                return position
    stretches = groupby(found.untested, lambda position: position in untried)
    return _middle(max((list(stretch) for is_untried, stretch in stretches if is_untried), key=len))


def _middle(positions: Sequence[int]) -> int:
    return positions[(len(positions) - 1) // 2]


def choose_flaky(line: Sequence[Tally], confidence: float) -> Choice | None:
    """The build whose next runs say the most, until the answer has this confidence."""
    found = edge(line, flaky=True)
    usable = [index for index in range(found.bad) if not line[index].skipped]
    if not usable:
        return None
    if found.good == usable[-1] and (found.confidence or 0) >= confidence:
        return None
    rate = _failure_rate(line)
    odds = _odds(line[: found.bad], rate)
    total = sum(odds)
    chance_bad = [mass / total for mass in accumulate(odds)]
    suspects = len([chance for chance in chance_bad if 0.01 < chance < 0.99]) + 1
    if chance_bad[usable[-1]] < 0.1:  # only confirmation is left, and the nearest build counts for all
        return Choice(usable[-1], MOST_RUNS, suspects)
    index = max(usable, key=lambda index: chance_bad[index] * max(1e-9, 1 - chance_bad[index]) ** SKEW)
    return Choice(index, min(MOST_RUNS, round(1 / rate)), suspects)


def _failure_rate(line: Sequence[Tally]) -> float:
    """How often a bad build fails. One pass is added, so that a few failures in a row do not make it certain."""
    failing = sum((tally for tally in line if tally.bad), Tally())
    return max(LOWEST_RATE, failing.fails / (failing.fails + failing.passes + 1))


def _odds(before_bad: Sequence[Tally], rate: float) -> list[float]:
    """For each position up to the known bad one, how well it explains the passes as the first bad build."""
    odds = [1.0]
    for tally in reversed(before_bad):
        odds.append(odds[-1] * (1 - rate) ** tally.passes)
    return odds[::-1]
