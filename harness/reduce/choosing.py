"""Chooses which edits to try together, by probabilistic delta debugging (Wang and others, 2021).

Each site where an edit can be made has a probability p that making it loses the bug. Making k of them at once succeeds
with the product P of their (1 - p), so the next try is the k safest sites for which the expected gain kP is greatest.
If it fails, Bayes' rule raises each p to p / (1 - P). A site that failed alone has p = 1, and is left out from then on.
Sites go by names that outlast other edits, so what is learnt is kept as the text changes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import TypeVar

from harness.reduce.problem import Taken
from harness.reduce.subject import Subject

T = TypeVar("T")
# How many of a pass's sites are expected to be needed by the bug.
LIKELY_SAFE = 0.4
FEW_NEEDED = 2.0
MANY_NEEDED = 1e9
# Risks: each is a site's p.
ALL_BUT_SAFE = 1e-6  # of a site whose edit has held once, beside another that was taken instead
LIKELY = 0.5
HIGHEST_PRIOR = 0.55  # above one half, sites are tried one at a time


@dataclass
class Chooser:
    """Learns which sites of one pass are safe to edit. About `needed` of them are expected to have to stay."""

    needed: float
    _risks: dict[str, float] = field(default_factory=dict)

    def step(
        self, sites: Sequence[str], edit: Callable[[list[str]], T], first: Callable[[Iterable[T]], Taken | None]
    ) -> bool:
        """Offers edits of these sites to `first` until it takes one. False if it takes none."""
        self._update_priors(sites)
        supposed = {site: self._risks[site] for site in sites}

        # What will probably hold goes alone, since a run beside it would probably be of no use.
        surest = _safest(supposed)
        if surest and _success(supposed, surest) > LIKELY:
            if first([edit(surest)]):
                return True
            _blame(supposed, surest)
            _blame(self._risks, surest)

        offered: list[list[str]] = []

        def candidates() -> Iterator[T]:
            # They are asked for ahead of their answers, so each supposes that all before it fail.
            while chosen := _safest(supposed):
                offered.append(chosen)
                yield edit(chosen)
                _blame(supposed, chosen)

        taken = first(candidates())
        self._learn(offered, taken)
        return taken is not None

    def _update_priors(self, sites: Sequence[str]) -> None:
        for site in sites:
            self._risks.setdefault(site, min(HIGHEST_PRIOR, self.needed / len(sites)))

        # As the needless sites go, those that are needed and not yet found must be among ever fewer.
        risks = {site: self._risks[site] for site in sites}
        found = [site for site, risk in risks.items() if risk == 1]
        undecided = [site for site, risk in risks.items() if risk != ALL_BUT_SAFE and risk < 1]
        for site in undecided:
            share = (self.needed - len(found)) / len(undecided)
            self._risks[site] = max(risks[site], min(HIGHEST_PRIOR, share))

    def _learn(self, offered: list[list[str]], taken: Taken | None) -> None:
        failed = offered if taken is None else offered[: taken.position]
        for chosen in failed:
            _blame(self._risks, chosen)
        if taken is None:
            return

        # Some later offers ran beside the one that was taken, and their answers need not go to waste.
        edited = set(offered[taken.position])
        for position, held in taken.beyond.items():
            chosen = offered[position]
            if held:
                self._risks.update(dict.fromkeys(chosen, ALL_BUT_SAFE))
            elif edited.isdisjoint(chosen):
                _blame(self._risks, chosen)


def _success(risks: dict[str, float], chosen: list[str]) -> float:
    return prod(1 - risks[site] for site in chosen)


def _safest(risks: dict[str, float]) -> list[str]:
    """The sites to edit together. One more joins k others if (k + 1)(1 - p) > k, as the expected gain then grows."""
    chosen: list[str] = []
    for site in sorted(risks, key=lambda site: risks[site]):
        if (len(chosen) + 1) * (1 - risks[site]) <= len(chosen):
            break
        chosen.append(site)
    return chosen


def _blame(risks: dict[str, float], chosen: list[str]) -> None:
    """Raises the risks of sites whose edits failed together. Only a site that failed alone is sure to be needed."""
    if len(chosen) == 1:
        risks[chosen[0]] = 1.0
        return
    failure = 1 - _success(risks, chosen)
    for site in chosen:
        risks[site] = min(0.99, risks[site] / failure)


@dataclass(frozen=True)
class Pass:
    """One kind of edit. `sites` names the places in a text, the likeliest first, and `edit` makes it at some."""

    name: str
    sites: Callable[[str], Iterable[str]]
    edit: Callable[[str, list[str]], str | None]
    needed: float = FEW_NEEDED


class PassRunner:
    """Runs passes, and remembers what each has learnt. A `second_look` expects little, so it tries sites singly."""

    def __init__(self, *, second_look: bool = False) -> None:
        self._second_look = second_look
        self._choosers: dict[str, Chooser] = {}

    def chooser(self, name: str, needed: float) -> Chooser:
        return self._choosers.setdefault(name, Chooser(MANY_NEEDED if self._second_look else needed))

    def run(self, subject: Subject, kind: Pass) -> bool:
        """Until no site is left to try. True if the text changed."""
        chooser, before = self.chooser(kind.name, kind.needed), subject.text
        while chooser.step(list(kind.sites(subject.text)), partial(kind.edit, subject.text), subject.first):
            pass
        return subject.text != before


def named(sites: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Numbers the labels that repeat, so that each site has a name of its own."""
    seen: Counter[str] = Counter()
    found = {}
    for label, site in sites:
        seen[label] += 1
        found[f"{label}#{seen[label]}"] = site
    return found
