"""Reads the commits of a range, and ranks them against a failure."""

from __future__ import annotations

from collections.abc import Iterable, Set
from dataclasses import dataclass, replace

from harness.history.ancestry import Ancestry
from harness.history.clues import Clues, words_in
from harness.history.diffs import DiffReader
from harness.history.pins import subject_of, why
from harness.history.ranking import CommitFacts, rank, sought_in_diffs
from harness.history.repository import Repository
from harness.model.commits import Suspect
from harness.model.errors import Inconclusive
from harness.system.text import count

MOST_SHOWN = 10
WEAKEST = 0.1  # of the best one's score
MOST_READ = 30_000  # commits in one range


@dataclass(frozen=True)
class Lineup:
    """The suspects of a range. `scored` are best first, and `notes` say what could not be read."""

    scored: tuple[tuple[float, Suspect], ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def joined(cls, lineups: Iterable[Lineup]) -> Lineup:
        lineups = list(lineups)
        scored = sorted((each for lineup in lineups for each in lineup.scored), key=lambda each: -each[0])
        return cls(tuple(scored), tuple(note for lineup in lineups for note in lineup.notes))

    @property
    def best(self) -> tuple[Suspect, ...]:
        shown = self.scored[:MOST_SHOWN]
        return tuple(suspect for score, suspect in shown if score >= WEAKEST * shown[0][0])


def line_up(repository: Repository, ancestry: Ancestry, inside: Set[str], clues: Clues) -> Lineup:
    if len(inside) > MOST_READ:
        return Lineup(
            (), (f"No suspects in {repository.name}: {len(inside):,} commits are over the {MOST_READ:,} read.",)
        )
    # A merge's message repeats those of its commits, and it has no diff of its own.
    commits = [commit for commit in ancestry.in_order(inside) if len(ancestry.parents[commit]) < 2]
    messages = repository.messages(commits)
    candidates, notes = [CommitFacts(commit, messages[commit]) for commit in commits], []
    try:
        edits = repository.edits(commits, (parent for commit in commits for parent in ancestry.parents[commit]))
        candidates = [replace(each, paths=tuple(edit.path for edit in edits[each.commit])) for each in candidates]
        readable = repository.readable({commit: edits[commit] for commit in _likeliest_first(candidates, clues)})
        reader = DiffReader(sought_in_diffs(clues), clues.calls)
        repository.stream_diffs(readable, reader.feed)
        candidates = [replace(each, touched=reader.touched[each.commit]) for each in candidates]
        if unread := len(commits) - len(readable):
            notes.append(
                f"To keep the fetch small, the diffs of {count(unread, 'commit')} of {repository.name} were not read. "
                "With a clone as --source, all are read."
            )
    except Inconclusive as cause:
        notes.append(f"The commits of {repository.name} were ranked without their diffs: {why(cause)}")
    scored = (
        (each.score, Suspect(repository.address, each.commit, subject_of(messages[each.commit]), each.evidence))
        for each in rank(candidates, clues)
    )
    return Lineup(tuple(scored), tuple(notes))


def _likeliest_first(candidates: list[CommitFacts], clues: Clues) -> list[str]:
    """By paths and messages alone. In a large repository, a library's name tells which part is its source."""
    scores = {each.commit: each.score for each in rank(candidates, clues)}

    def promise(candidate: CommitFacts) -> tuple[bool, float]:
        tops = words_in(" ".join({path.partition("/")[0] for path in candidate.paths}))
        return bool(tops & clues.places), scores.get(candidate.commit, 0)

    return [candidate.commit for candidate in sorted(candidates, key=promise, reverse=True)]
