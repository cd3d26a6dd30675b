"""The one matcher: the known bugs that a text may be about.

Everything is counted in one unit, a term's *rarity*: 100 if one bug alone has it, and next to nothing if all do.

A match is strong with one kind of evidence, and nothing against it.

    issue number   the text has that of one of the bug's links
    message        it has every word of the bug's error message
    frames         its innermost frames are those of one of the bug's runs
    words          it has the bug's symptom, and its prose has words of the header that are rare enough together

Against it are another symptom, another package, a version outside the bug's windows, another operation, and other
frames. Only what the text has counts, and never its length, so more words cannot lower a score.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from harness.analysis.known import terms
from harness.analysis.known.bugs import HAS, OUTSIDE, UNKNOWN, KnownBug, Output, known_bugs
from harness.analysis.known.packages import Named, Packages
from harness.analysis.known.terms import INNERMOST, Reading, read
from harness.analysis.known.vocabulary import VAGUE
from harness.analysis.overview import Overview
from harness.model.builds import Build
from harness.model.repros import Repro

UNIQUE = 100  # the rarity of a term that one bug alone has
ENOUGH = 150  # so one word is never enough, however rare
COMMON = 25  # a word that is worth less is no reason to list a bug
WORDS = "words"


@dataclass(frozen=True)
class Match:
    """A known bug that a text or a failure is like. Only a `strong` match may be called that bug.

    `evidence` is what the two share, and `doubt` what speaks against their being one bug.
    """

    title: str
    strong: bool
    score: int
    evidence: tuple[str, ...] = ()
    doubt: str | None = None


@dataclass(frozen=True)
class _Entry:
    """A bug, prepared for matching."""

    bug: KnownBug
    # What each word of its header is worth: its rarity in the title, and half of that elsewhere.
    points: dict[str, int]
    # Those of its messages that no other bug gives.
    messages: list[frozenset[str]]
    outputs: list[Output]
    families: frozenset[str]
    # For each family, a letter for each build of its history.
    windows: dict[str, str]
    # The dotted names in its title.
    operations: list[str]


@dataclass(frozen=True)
class _Candidate:
    """A match that has yet to be compared with the others."""

    match: Match
    # The worth of the words and the output that it shares, if it has the text's symptom too.
    likeness: int
    # The kinds of its evidence that would be enough for a strong match.
    proofs: tuple[str, ...]
    # What the text lacks of the bug's likest output. It decides between equal scores.
    missing: int


class BugIndex:
    """The known bugs, and how rare each term is among them."""

    def __init__(self, bugs: Sequence[KnownBug]) -> None:
        self.bugs = bugs
        bugs_with = Counter(term for bug in bugs for term in bug.terms)
        total = len(bugs) + 1
        self.rarity = {term: round(UNIQUE * math.log(total / having, total)) for term, having in bugs_with.items()}
        self._packages = Packages(_histories(bugs))
        giving = Counter(message for bug in bugs for message in bug.messages)
        self._entries = [self._entry(bug, giving) for bug in bugs]

    @classmethod
    def of(cls, overview: Overview, corpus: Sequence[Repro] | None = None) -> BugIndex:
        """Of the corpus's bugs, measured or not. With no corpus, of every bug that the results show."""
        return cls(known_bugs(overview, corpus))

    def _entry(self, bug: KnownBug, giving: Counter[frozenset[str]]) -> _Entry:
        points = {term: self.rarity[term] // 2 for term in bug.described}
        points |= {term: self.rarity[term] for term in bug.title_terms}
        windows = {
            family: "".join(places.get(build, UNKNOWN) for build in self._packages.histories[family])
            for family, places in bug.windows.items()
        }
        return _Entry(
            bug,
            points,
            messages=sorted((message for message in bug.messages if giving[message] == 1), key=sorted),
            outputs=list(dict.fromkeys(bug.outputs)),
            families=self._packages.families_of(bug.packages),
            windows=windows,
            operations=sorted(term for term in bug.title_terms if "." in term),
        )

    def search(self, text: str) -> list[Match]:
        """The strong matches first, and then by score."""
        reading = read(text)
        return self.match(reading, self._packages.named_in(reading))

    def match(self, reading: Reading, named: Named) -> list[Match]:
        candidates = list(filter(None, (self._candidate(entry, reading, named) for entry in self._entries)))
        candidates.sort(key=lambda candidate: candidate.missing)
        return best_first(_among(candidate, candidates) for candidate in candidates)

    def _candidate(self, entry: _Entry, reading: Reading, named: Named) -> _Candidate | None:
        bug = entry.bug
        word_score, words = self._best_words(entry, reading.passages)
        prose_score, prose_words = self._best_words(entry, reading.prose)
        likenesses = (self._likeness(output, reading) for output in entry.outputs if output.terms)
        output_score, missing = max(likenesses, key=lambda found: (found[0], -found[1]), default=(0, 0))
        if missing and output_score < ENOUGH and not reading.has_frames:
            output_score = 0  # a few typed words are in some output by chance
        agreeing = reading.symptoms & bug.symptoms
        found = {
            "issue number": bool(bug.issues & reading.terms),
            "message": any(message <= passage for message in entry.messages for passage in reading.passages),
            "frames": any(self._same_frames(stack, output) for stack in reading.stacks for output in entry.outputs),
            WORDS: bool(agreeing) and self._are_about(bug, prose_words) and prose_score >= ENOUGH,
        }
        proofs = tuple(kind for kind, is_found in found.items() if is_found)
        places = [entry.windows[family][position] for family, position in named.builds if family in entry.windows]
        hints = {
            "symptom": bool(agreeing - {VAGUE}),
            "version": HAS in places,
            "some words": WORDS not in proofs and word_score >= (COMMON if self._are_about(bug, words) else ENOUGH),
            "some output": not proofs and output_score >= COMMON,
        }
        evidence = (*proofs, *(kind for kind, is_found in hints.items() if is_found))
        if not evidence:
            return None
        doubt = _doubt(entry, reading, named, places)
        if not doubt and set(proofs) <= {WORDS}:
            doubt = _doubt_of_words(entry, reading, named)
        for_it, against_it = hints["symptom"] + hints["version"] + len(proofs), bool(doubt)
        score = word_score + output_score + UNIQUE * (for_it - against_it)
        match = Match(bug.title, bool(proofs) and not doubt, score, evidence, doubt)
        return _Candidate(match, word_score + output_score if agreeing else 0, proofs, missing)

    def _sum(self, shared: Iterable[str]) -> int:
        return sum(self.rarity[term] for term in shared)

    def _likeness(self, output: Output, reading: Reading) -> tuple[int, int]:
        """How much of it the text has, and how much it lacks."""
        return self._sum(output.terms & reading.terms), self._sum(output.terms - reading.terms)

    def _are_about(self, bug: KnownBug, words: frozenset[str]) -> bool:
        """Whether one is in its title, or is an identifier that no other bug has."""
        return any(word in bug.title_terms or (word in bug.names and self.rarity[word] == UNIQUE) for word in words)

    def _best_words(self, entry: _Entry, passages: Sequence[frozenset[str]]) -> tuple[int, frozenset[str]]:
        return max((self._words(entry, passage) for passage in passages), key=lambda found: found[0])

    def _words(self, entry: _Entry, passage: frozenset[str]) -> tuple[int, frozenset[str]]:
        """Most of a script is boilerplate, so of the names in its code only the rarest counts."""
        words = passage & entry.points.keys()
        names = sorted((passage & entry.bug.names) - words, key=lambda name: (-self.rarity[name], name))[:1]
        return sum(entry.points[term] for term in words) + self._sum(names), frozenset([*words, *names])

    def _same_frames(self, stack: Sequence[str], output: Output) -> bool:
        """Whether the run has the innermost frame and most of the next, and shares some frame that no other bug has."""
        innermost = stack[:INNERMOST]
        for theirs in output.stacks:
            shared = set(stack).intersection(theirs)
            if len(shared) > 1 and stack[0] in theirs[:INNERMOST] and 2 * len(shared & set(innermost)) > len(innermost):
                unique = [frame for frame in shared if self.rarity[frame] == UNIQUE]
                if len(unique) > output.sampled:
                    return True
        return False

    def document(self) -> dict[str, object]:
        """All that the page's search.js needs to answer as `search` does. A term is given by its place in `terms`."""
        listed = sorted(self.rarity)
        place = {term: number for number, term in enumerate(listed)}

        def places(some: Collection[str]) -> list[int]:
            return sorted(place[term] for term in some)

        def described(entry: _Entry) -> dict[str, object]:
            bug = entry.bug
            return {
                "title": bug.title,
                "titleTerms": places(bug.title_terms),
                "points": sorted((place[term], points) for term, points in entry.points.items()),
                "names": places(bug.names),
                "issues": sorted(bug.issues),
                "messages": list(map(sorted, entry.messages)),
                "outputs": [
                    [places(each.terms), [[place[frame] for frame in stack] for stack in each.stacks], each.sampled]
                    for each in entry.outputs
                ],
                "symptoms": sorted(bug.symptoms),
                "families": sorted(entry.families),
                "windows": list(entry.windows.items()),
                "operations": entry.operations,
            }

        return {
            "reading": terms.document(),
            "packages": self._packages.document(),
            "terms": listed,
            "rarity": [self.rarity[term] for term in listed],
            "bugs": list(map(described, self._entries)),
            "unique": UNIQUE,
            "enough": ENOUGH,
            "common": COMMON,
            "vague": VAGUE,
        }


def _histories(bugs: Sequence[KnownBug]) -> dict[str, list[Build]]:
    builds: dict[str, set[Build]] = {}
    for bug in bugs:
        for family, places in bug.windows.items():
            builds.setdefault(family, set()).update(places)
    return {family: sorted(builds[family], key=lambda build: (build.order, build.package)) for family in sorted(builds)}


def _doubt(entry: _Entry, reading: Reading, named: Named, places: Sequence[str]) -> str | None:
    """What rules out a strong match, whatever the evidence."""
    if reading.symptoms - {VAGUE} and not reading.symptoms & entry.bug.symptoms:
        return "that bug has another symptom"
    if named.families and entry.families and not named.families & entry.families:
        return "that bug has not been seen in this package"
    if places and set(places) == {OUTSIDE}:
        return "that bug is not in this version"
    return None


def _doubt_of_words(entry: _Entry, reading: Reading, named: Named) -> str | None:
    """What outweighs a likeness in words alone."""
    if named.others and not named.families:
        return f"that bug has not been seen in {named.others[0]}"
    if entry.operations and not reading.terms.intersection(entry.operations):
        dialects = {operation.partition(".")[0] for operation in entry.operations}
        if any("." in name and name.partition(".")[0] in dialects for name in reading.names - entry.bug.names):
            return "that bug is about another operation"
    theirs = {frame for output in entry.outputs for stack in output.stacks for frame in stack[:INNERMOST]}
    mine = [stack for stack in reading.stacks if 2 * len(stack) >= INNERMOST]
    is_sampled = any(output.sampled for output in entry.outputs)
    if theirs and mine and not is_sampled and not any(stack[0] in theirs for stack in mine):
        return "that bug has other frames"
    return None


def _among(candidate: _Candidate, candidates: Sequence[_Candidate]) -> Match:
    """Words prove nothing if another bug has harder evidence, or has the symptom and is more like the text."""
    if candidate.match.strong and candidate.proofs == (WORDS,):
        for other in candidates:
            if set(other.proofs) - {WORDS} or other.likeness > candidate.likeness:
                return replace(candidate.match, strong=False, doubt="another bug is more like it")
    return candidate.match


def best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (not match.strong, -match.score))
