"""Ranks the commits of a range by what they have in common with a failure.

Each thing in common counts for its kind's weight times log((commits + 1) / commits that have it), so one that a single
commit has says much, and one that most have says nothing. The weights are judged, not fitted: docs/commits.md has how
they fare.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import log
from typing import Literal

from harness.history.clues import Clues, terms_in, words_in
from harness.history.diffs import Touched, is_code
from harness.model.errors import abridge

Kind = Literal["adds", "removes", "function", "names", "file", "pass", "call", "message", "repro", "lines"]
WORDING: dict[Kind, str] = {
    "adds": "adds a use of {}, which the newer build imports",
    "removes": "removes a use of {}, which the newer build no longer imports",
    "function": "changes {}, in the stack",
    "names": "changes lines that name {}, in the stack",
    "file": "changes {}, a file in the stack",
    "pass": "touches the failing pass, {}",
    "call": "changes {}, which the repro calls",
    "message": "shares words with the failure's message: {}",
    "repro": "shares words with the repro: {}",
    "lines": "changes lines that hold {}",
}
WEIGHTS: dict[Kind, float] = {
    "adds": 4,
    "removes": 4,
    "function": 4,
    "names": 1.5,
    "file": 1.5,
    "pass": 3,
    "call": 3,
    "message": 1,
    "repro": 0.6,
    "lines": 0.6,
}
COMMON = 0.2  # a word that more than this share of the commits has is no evidence
FADING = 0.6  # of one kind, each further match counts for this much of the last, or else the largest commit would win


@dataclass(frozen=True)
class CommitFacts:
    """A commit's message, the paths that it changes, and what its diff touches."""

    commit: str
    message: str
    paths: tuple[str, ...] = ()
    touched: Touched = field(default_factory=Touched)


@dataclass(frozen=True)
class Ranked:
    """A commit's score, and the reasons for it."""

    commit: str
    score: float
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class _Match:
    """One thing that a commit has in common with a failure.

    `strength` is from 0 to 1: a frame far from the failure, or a symbol far down the list, says less.
    """

    kind: Kind
    name: str
    strength: float = 1.0


def sought_in_diffs(clues: Clues) -> set[str]:
    names = {term for term in clues.message | clues.repro if not _is_word(term)}
    return {*clues.added, *clues.removed, *clues.functions, *names, *clues.passes}


def rank(commits: Sequence[CommitFacts], clues: Clues) -> list[Ranked]:
    """Best first. A commit with no evidence is left out."""
    matches = {facts.commit: list(_matches(facts, clues)) for facts in commits}
    holders = Counter((match.kind, match.name) for own in matches.values() for match in own)
    ranked = []
    for facts in commits:
        worth: dict[Kind, dict[str, float]] = {kind: {} for kind in WEIGHTS}
        for match in matches[facts.commit]:
            have = holders[match.kind, match.name]
            if match.kind not in ("message", "repro", "lines") or have <= max(2, COMMON * len(commits)):
                worth[match.kind][match.name] = match.strength * log((len(commits) + 1) / have)
        if not _is_evidence(worth):
            continue
        best_first = {kind: sorted(own, key=lambda name: (-own[name], name)) for kind, own in worth.items() if own}
        score = sum(
            WEIGHTS[kind] * worth[kind][name] * FADING**place
            for kind, names in best_first.items()
            for place, name in enumerate(names)
        )
        if facts.paths and not any(map(is_code, facts.paths)):
            score /= 4  # only tests or documents, by their names
        evidence = tuple(WORDING[kind].format(abridge(names[:5])) for kind, names in best_first.items())
        ranked.append(Ranked(facts.commit, score, evidence))
    return sorted(ranked, key=lambda each: -each.score)


def _is_word(term: str) -> bool:
    return term.isalpha() and term.islower()


def _is_evidence(worth: dict[Kind, dict[str, float]]) -> bool:
    """One plain word of the repro's is chance."""
    if any(own for kind, own in worth.items() if kind != "repro"):
        return True
    return len(worth["repro"]) > 1 or not all(map(_is_word, worth["repro"]))


def _matches(facts: CommitFacts, clues: Clues) -> Iterator[_Match]:
    touched = facts.touched
    for place, name in enumerate(clues.added):
        if touched.uses[name] > 0:
            yield _Match("adds", name, _of_symbol(name, place))
    for place, name in enumerate(clues.removed):
        if touched.uses[name] < 0:
            yield _Match("removes", name, _of_symbol(name, place))
    for place, name in enumerate(clues.functions):
        if name in touched.inside:
            yield _Match("function", name, _by_place(place))
        elif name in touched.in_code:
            yield _Match("names", name, _by_place(place))
    code = list(filter(is_code, facts.paths))
    files = {path.rpartition("/")[2] for path in code}
    yield from (_Match("file", name, _by_place(place)) for place, name in enumerate(clues.files) if name in files)
    for name in clues.passes:
        if _touches_pass(facts, code, name):
            yield _Match("pass", name, 1 / len(clues.passes))
    yield from (_Match("call", name) for name in touched.called)
    subject = facts.message.partition("\n")[0]
    loud, quiet = terms_in(subject), terms_in(facts.message[:4000]) | words_in(" ".join(code[:20]))
    for term in quiet & (clues.message | clues.repro):
        yield _Match("message" if term in clues.message else "repro", term, 1 if term in loud else 0.5)
    for name in (touched.in_code | touched.in_tests) & (clues.message | clues.repro) - set(clues.functions):
        yield _Match("lines", name)


def _by_place(place: int) -> float:
    return 3 / (3 + place)


def _of_symbol(name: str, place: int) -> float:
    """A package's libraries gain each other's functions with every feature, and the interpreter's seldom."""
    return _by_place(place) * (1 if name.startswith(("Py", "_Py")) else 0.5)


def _touches_pass(facts: CommitFacts, code: list[str], name: str) -> bool:
    """By its flag, or by a file or a folder that is named for it.

    `stablehlo-canonicalize` is in StableHLO/Canonicalization.cpp, and `convert-torch-to-linalg` in TorchToLinalg/.
    """
    if name in facts.touched.in_code or name in facts.message:
        return True
    stems = [word[:7] for word in name.split("-") if len(word) > 2]
    stems = stems[1:][-3:] if len(stems) > 2 else stems  # a long flag starts with its project's name
    for path in map(str.lower, code if stems else ()):
        *_, folder, file = f"/{path}".split("/")
        if stems[-1] in file and all(stem in path for stem in stems):
            return True
        if len(stems) > 1 and all(stem in folder for stem in stems):
            return True
    return False
