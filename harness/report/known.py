"""Is this a known bug? The one ranking, for the page's search and for `triage`. Pure.

    results = Results(folder)
    results.include(bundled("results"))
    index = Index.of(Overview(results), corpus)   # `corpus` from load_corpus: only its bugs are then known
    index.search("hangs at exit")
    matches = index.recognise(record, repro.source, bad=[first_bad, last_bad], good=[last_good, fix])
    known = [match.title for match in matches if match.strong]

Only a `strong` match may be called the bug. A weak one resembles it. `Match.title` is that of a topic in
`Overview.by_bug`, which has the advice and the workarounds, unless the corpus has the bug and the results do not.

A term counts by its rarity among the bugs, as in BM25. Two shares then say how good a match is: how much of the query
the bug *explains*, which suits a few typed words, and how much of one of the bug's *marks* (its message, or its
innermost frames) the query *holds*, which suits a pasted log that is mostly about other things.
page/search.js does the same with `Index.document`.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from harness.model.builds import Build, minor_of
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report import known_terms
from harness.report.known_bugs import CHIEF, SYMPTOM_TERMS, Entry, entries_of, frames_mark, message_mark
from harness.report.known_terms import NAME, Terms, api_names, terms_of
from harness.report.overview import Overview

EXPLAINS = {"strong": 0.7, "weak": 0.45}
HOLDS = {"strong": 0.85, "weak": 0.6}
UNKNOWN_WORD = 0.6  # a plain word that no bug has may only be another way to say it
# A text that has a bug's symptom and a rare word of its title points at it, whatever else it says.
POINTED, RARE = 0.17, 2
RIVAL = 0.85  # a strong match has at least this much of the best one's score
SAME_NAMES, NAMES_ALONE = 0.5, 0.75  # the second holds where the run itself left nothing to compare


@dataclass(frozen=True)
class Match:
    """Of a failure, `evidence` is what it shares with the bug, and `doubt` what speaks against its being the bug."""

    title: str
    strong: bool
    score: float
    evidence: tuple[str, ...] = ()
    doubt: str | None = None


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self._having = Counter(term for entry in entries for term in entry.terms)
        self._using = Counter(name for entry in entries for name in set().union(*entry.scripts))

    @classmethod
    def of(cls, overview: Overview, corpus: Sequence[Repro] | None = None) -> Index:
        """Of the corpus's bugs, measured or not. With no corpus, of every bug that the results show."""
        return cls(entries_of(overview, corpus))

    def _rarity(self, having: int) -> float:
        having = max(1, having)
        return math.log(1 + (len(self.entries) - having + 0.5) / (having + 0.5))

    def _weigh(self, terms: Terms) -> Terms:
        return {
            term: self._rarity(self._having[term])
            * (UNKNOWN_WORD if weight == 1 and not self._having[term] else weight)
            for term, weight in terms.items()
        }

    def _holds(self, query: Iterable[str], marks: Iterable[Terms]) -> float:
        asked = set(query)
        return max((_share(self._weigh(mark), asked) for mark in marks), default=0)

    def search(self, text: str) -> list[Match]:
        """The bugs that a text may be about: the strong matches first, and then by score."""
        terms = terms_of(text)
        weights = self._weigh(terms)
        matches = []
        for entry in self.entries if terms else ():
            found = {term: weight * entry.terms[term] for term, weight in weights.items() if term in entry.terms}
            score = sum(found.values()) / sum(weights.values())
            # Finding a word in passing explains it, though less well than finding it in the title.
            explains = (_share(weights, found) + score) / 2
            rare = {term for term in found if entry.terms[term] == CHIEF and self._having[term] <= RARE}
            if rare - SYMPTOM_TERMS and found.keys() & SYMPTOM_TERMS:
                explains += POINTED
            holds = self._holds(terms, [*entry.messages, *entry.stacks])
            # The same complaint about another operation is another bug, and a symptom alone is any bug.
            other = any("." in term and terms[term] == NAME and term not in found for term in terms)
            telling = any(term not in SYMPTOM_TERMS for term in found)
            strong = holds >= HOLDS["strong"] or (explains >= EXPLAINS["strong"] and telling and not other)
            if strong or explains >= EXPLAINS["weak"] or holds >= HOLDS["weak"]:
                matches.append(Match(entry.title, strong, _rounded(score + (holds if holds >= HOLDS["weak"] else 0))))
        best = max((match.score for match in matches if match.strong), default=0)
        return _best_first([replace(match, strong=match.strong and match.score >= RIVAL * best) for match in matches])

    def recognise(
        self, failure: Record, script: str = "", *, bad: Iterable[Build] = (), good: Iterable[Build] = ()
    ) -> list[Match]:
        """The bugs that a run may be of, best first. Its outcome is never evidence, though it can be a doubt.

        `failure` may be a clean run that its criterion calls bad. `script` is its repro's text, best after reducing.
        `bad` and `good` are other builds that it was run on with the same Python, such as a bisection's edges; a
        `Build(package, version)` will do. A match is strong with two kinds of evidence and no doubt.
        """
        message, frames, names = message_mark(failure), frames_mark(failure), api_names(script)
        claims = {**dict.fromkeys(good, False), **dict.fromkeys([failure.build, *bad], True)}
        if sum(bool(self._alike(message, entry.messages, HOLDS["strong"])) for entry in self.entries) > 1:
            message = {}  # what several bugs say tells none of them
        matches = []
        for entry in self.entries:
            window, doubt = _compare_windows(entry, claims, minor_of(failure.python))
            shares = {
                "message": self._alike(message, entry.messages, HOLDS["strong"]),
                "frames": self._alike(frames, entry.stacks, HOLDS["weak"]),
                "names in the script": self._same_names(names, entry),
                "pass": float(failure.last_pass in entry.passes),
                "window": float(window),
            }
            evidence = tuple(kind for kind, share in shares.items() if share)
            if (failure.outcome, failure.phase or "body") not in entry.symptoms:
                doubt = f"that bug has not been seen as {failure.symptom}"
            elif message and entry.messages and not (shares["message"] or shares["frames"]):
                doubt = "that bug gives another message"
            elif frames and entry.stacks and not (shares["message"] or shares["frames"]):
                doubt = doubt or "that bug has other frames"
            if shares["message"] or shares["frames"] or shares["names in the script"]:
                telling = shares["message"] or shares["frames"] or shares["names in the script"] >= NAMES_ALONE
                strong = bool(telling) and len(evidence) > 1 and not doubt
                matches.append(Match(entry.title, strong, _rounded(sum(shares.values())), evidence, doubt))
        return _best_first(matches)

    def _alike(self, mark: Terms, known: Iterable[Terms], least: float) -> float:
        """How much two marks have in common, if each has at least this share of the other."""
        best = max((min(self._holds(mark, [other]), self._holds(other, [mark])) for other in known), default=0)
        return best if best >= least else 0

    def _same_names(self, names: set[str], entry: Entry) -> float:
        """Either script may be the longer. Most of both may be boilerplate, so one name must be the bug's own."""

        def share(some: set[str], others: set[str]) -> float:
            return _share({name: self._rarity(self._using[name]) for name in some}, others)

        best = 0.0
        for theirs in entry.scripts:
            own = {
                name for name in theirs & entry.named if self._using[name] <= max(1, len(self.entries) / 6)
            } or theirs
            rarest = min((self._using[name] for name in own), default=0)
            if any(self._using[name] == rarest for name in own & names):
                best = max(best, share(theirs, names), share(names, theirs) if len(names) > 2 else 0)
        return best if best >= SAME_NAMES else 0

    def document(self) -> dict[str, object]:
        """All that page/search.js needs to rank as `search` does."""

        def by_weight(terms: Terms) -> list[tuple[float, str]]:
            return [(w, " ".join(sorted(t for t in terms if terms[t] == w))) for w in sorted(set(terms.values()))]

        return {
            "rules": known_terms.RULES,
            "filler": known_terms.FILLER,
            "symptoms": sorted(SYMPTOM_TERMS),
            "mostCharacters": known_terms.MOST_CHARACTERS,
            "longestLine": known_terms.LONGEST_LINE,
            "name": NAME,
            "pythonFrame": known_terms.PYTHON_FRAME,
            "fade": known_terms.FADE,
            "unknownWord": UNKNOWN_WORD,
            "chief": CHIEF,
            "pointed": POINTED,
            "rare": RARE,
            "rival": RIVAL,
            "explains": EXPLAINS,
            "holds": HOLDS,
            "bugs": [
                {"title": e.title, "terms": by_weight(e.terms), "marks": list(map(by_weight, [*e.messages, *e.stacks]))}
                for e in self.entries
            ],
        }


def _share(weights: Terms, present: Iterable[str]) -> float:
    return sum(weights.get(term, 0) for term in present) / sum(weights.values()) if weights else 0


def _rounded(score: float) -> float:
    """So that the order of a sum cannot decide a tie."""
    return math.floor(score * 10_000 + 0.4321) / 10_000


def _best_first(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (not match.strong, -match.score))


def _compare_windows(entry: Entry, claims: dict[Build, bool], python: str) -> tuple[bool, str | None]:
    """Whether the bug is on a build that fails and not on one that passes, or neither ever passes; and any doubt."""
    agreed = set()
    for build, fails in claims.items():
        has_it = entry.has_it(build, python)
        if has_it is not None and has_it != fails:
            return False, f"{build} {'has that bug, and passes this' if has_it else 'does not have that bug'}"
        agreed.add(has_it)
    always = len(claims) > 1 and agreed == {True} and all(entry.builds.values())
    return always or agreed >= {True, False}, None
