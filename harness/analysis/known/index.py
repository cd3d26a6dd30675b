"""The known bugs that a text may be about.

A term counts by its rarity among the bugs, as in BM25. Two shares then say how good a match is. How much of the query
the bug *explains* suits a few typed words. How much of one of the bug's *marks* (its message, or its innermost frames)
the query *holds* suits a pasted log that is mostly about other things.

The page's search.js ranks in the same way, with `BugIndex.document`.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from harness.analysis.known import terms as reading
from harness.analysis.known.bugs import CHIEF, SYMPTOM_TERMS, KnownBug, known_bugs
from harness.analysis.known.terms import NAME, WORD, Terms, terms_of
from harness.analysis.overview import Overview
from harness.model.repros import Repro

EXPLAINS = {"strong": 0.7, "weak": 0.45}
HOLDS = {"strong": 0.85, "weak": 0.6}
UNKNOWN_WORD = 0.6  # a plain word that no bug has may only be another way to say it
# A text that has a bug's symptom and a rare word of its title points at it, whatever else it says.
POINTED, RARE = 0.17, 2
RIVAL = 0.85  # a strong match has at least this much of the best one's score


@dataclass(frozen=True)
class Match:
    """A known bug that a text or a failure is like. Only a `strong` match may be called that bug.

    Of a failure, `evidence` is what it shares with the bug, and `doubt` what speaks against its being the bug.
    """

    title: str
    strong: bool
    score: float
    evidence: tuple[str, ...] = ()
    doubt: str | None = None


class BugIndex:
    """The known bugs, and how rare each term is among them."""

    def __init__(self, bugs: Sequence[KnownBug]) -> None:
        self.bugs = bugs
        self._bugs_with = Counter(term for bug in bugs for term in bug.terms)

    @classmethod
    def of(cls, overview: Overview, corpus: Sequence[Repro] | None = None) -> BugIndex:
        """Of the corpus's bugs, measured or not. With no corpus, of every bug that the results show."""
        return cls(known_bugs(overview, corpus))

    def rarity(self, bugs_with_it: int) -> float:
        having = max(1, bugs_with_it)
        return math.log(1 + (len(self.bugs) - having + 0.5) / (having + 0.5))

    def holds(self, query: Collection[str], mark: Terms) -> float:
        """The share of the mark that the query has."""
        return share(self._weighed(mark), query)

    def search(self, text: str) -> list[Match]:
        """The strong matches first, and then by score."""
        query = terms_of(text)
        if not query:
            return []
        weights = self._weighed(query)
        matches = list(filter(None, (self._match(bug, query, weights) for bug in self.bugs)))
        best = max((match.score for match in matches if match.strong), default=0)
        return best_first(replace(match, strong=match.strong and match.score >= RIVAL * best) for match in matches)

    def _match(self, bug: KnownBug, query: Terms, weights: Terms) -> Match | None:
        found = [term for term in query if term in bug.terms]
        score = sum(weights[term] * bug.terms[term] for term in found) / sum(weights.values())
        # Finding a word in passing explains it, though less well than finding it in the title.
        explains = (share(weights, found) + score) / 2
        telling = [term for term in found if term not in SYMPTOM_TERMS]
        has_symptom = len(telling) < len(found)
        if has_symptom and any(bug.terms[term] == CHIEF and self._bugs_with[term] <= RARE for term in telling):
            explains += POINTED
        holds = max((self.holds(query, mark) for mark in bug.marks), default=0)
        if explains < EXPLAINS["weak"] and holds < HOLDS["weak"]:
            return None

        # The same complaint about another operation is another bug, and a symptom alone is any bug.
        names_another = any("." in term and query[term] == NAME and term not in bug.terms for term in query)
        is_explained = explains >= EXPLAINS["strong"] and bool(telling) and not names_another
        if holds >= HOLDS["weak"]:
            score += holds
        return Match(bug.title, is_explained or holds >= HOLDS["strong"], rounded(score))

    def _weighed(self, terms: Terms) -> Terms:
        weights = {}
        for term, weight in terms.items():
            is_unknown_word = weight == WORD and not self._bugs_with[term]
            weights[term] = self.rarity(self._bugs_with[term]) * (UNKNOWN_WORD if is_unknown_word else weight)
        return weights

    def document(self) -> dict[str, object]:
        """All that the page's search.js needs to rank as `search` does."""
        return {
            "rules": reading.RULES,
            "filler": reading.FILLER,
            "symptoms": sorted(SYMPTOM_TERMS),
            "mostCharacters": reading.MOST_CHARACTERS,
            "longestLine": reading.LONGEST_LINE,
            "name": NAME,
            "pythonFrame": reading.PYTHON_FRAME,
            "fade": reading.FADE,
            "unknownWord": UNKNOWN_WORD,
            "chief": CHIEF,
            "pointed": POINTED,
            "rare": RARE,
            "rival": RIVAL,
            "explains": EXPLAINS,
            "holds": HOLDS,
            "bugs": [
                {"title": bug.title, "terms": _packed(bug.terms), "marks": list(map(_packed, bug.marks))}
                for bug in self.bugs
            ],
        }


def _packed(terms: Terms) -> list[tuple[float, str]]:
    """Each weight once, with its terms in one string, which keeps the page small."""
    by_weight: dict[float, list[str]] = {}
    for term in sorted(terms):
        by_weight.setdefault(terms[term], []).append(term)
    return [(weight, " ".join(by_weight[weight])) for weight in sorted(by_weight)]


def share(weights: Terms, present: Collection[str]) -> float:
    if not weights:
        return 0
    return sum(weight for term, weight in weights.items() if term in present) / sum(weights.values())


def rounded(score: float) -> float:
    """So that the order of a sum cannot decide a tie. The odd offset keeps round scores off the point of rounding."""
    return math.floor(score * 10_000 + 0.4321) / 10_000


def best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (not match.strong, -match.score))
