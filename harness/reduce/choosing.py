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
LIKELY_SAFE, FEW_NEEDED, MANY_NEEDED = 0.4, 2.0, 1e9
ALL_BUT_SAFE = 1e-6  # of a site whose edit has held once, beside another that was taken instead
LIKELY = 0.5
HIGHEST_PRIOR = 0.55  # above one half, sites are tried one at a time


@dataclass
class Chooser:
    """`needed` is about how many of the sites are expected to be ones that must stay."""

    needed: float
    _risks: dict[str, float] = field(default_factory=dict)

    def step(
        self, sites: Sequence[str], edit: Callable[[list[str]], T], first: Callable[[Iterable[T]], Taken | None]
    ) -> bool:
        """Offers edits of these sites to `first` until it takes one. False if it takes none."""
        for site in sites:
            self._risks.setdefault(site, min(HIGHEST_PRIOR, self.needed / len(sites)))
        # As the needless ones go, those that are needed must be among ever fewer.
        open_sites = [site for site in sites if ALL_BUT_SAFE != self._risks[site] < 1]
        unfound = self.needed - sum(self._risks[site] == 1 for site in sites)
        for site in open_sites:
            self._risks[site] = max(self._risks[site], min(HIGHEST_PRIOR, unfound / len(open_sites)))
        risks = {site: self._risks[site] for site in sites}
        surest = _safest(risks)
        # What will probably hold goes alone, since a run beside it would probably be of no use.
        if surest and _success(risks, surest) > LIKELY:
            if first([edit(surest)]):
                return True
            _blame(risks, surest)
            _blame(self._risks, surest)
        tried: list[list[str]] = []

        def candidates() -> Iterator[T]:
            # They are asked for ahead of their answers, so each supposes that all before it fail.
            while chosen := _safest(risks):
                tried.append(chosen)
                yield edit(chosen)
                _blame(risks, chosen)

        taken = first(candidates())
        for chosen in tried[: taken.position] if taken else tried:
            _blame(self._risks, chosen)
        for position, held in taken.beyond.items() if taken else ():
            if held:
                self._risks |= dict.fromkeys(tried[position], ALL_BUT_SAFE)
            elif taken and set(tried[position]).isdisjoint(tried[taken.position]):
                _blame(self._risks, tried[position])
        return taken is not None


def _success(risks: dict[str, float], chosen: list[str]) -> float:
    return prod(1 - risks[site] for site in chosen)


def _safest(risks: dict[str, float]) -> list[str]:
    chosen: list[str] = []
    for site in sorted(risks, key=risks.__getitem__):
        if (len(chosen) + 1) * (1 - risks[site]) <= len(chosen):
            break
        chosen.append(site)
    return chosen


def _blame(risks: dict[str, float], chosen: list[str]) -> None:
    failure = 1 - _success(risks, chosen)
    for site in chosen:
        risks[site] = 1.0 if len(chosen) == 1 else min(0.99, risks[site] / failure)


@dataclass(frozen=True)
class Pass:
    """One kind of edit. `sites` names the places in a text, the likeliest first, and `edit` makes it at some."""

    name: str
    sites: Callable[[str], Iterable[str]]
    edit: Callable[[str, list[str]], str | None]
    needed: float = FEW_NEEDED


class Round:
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
