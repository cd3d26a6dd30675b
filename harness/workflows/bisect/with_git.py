"""Takes one change on into the git histories behind it. Whatever fails there, the change itself stands."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace

from harness.axes.commits import CommitCells
from harness.axes.pairs import Pair
from harness.builds.commits import CommitSource
from harness.history.ancestry import Ancestry
from harness.history.clues import clues_of
from harness.history.origins import Origin
from harness.history.pins import Pins, range_of, unsettled, why
from harness.history.refs import link_between
from harness.history.suspects import Lineup, line_up
from harness.model.bisections import Change
from harness.model.builds import Commit
from harness.model.commits import Range, name_of_repository, short
from harness.model.errors import Inconclusive
from harness.system.text import count
from harness.workflows.bisect.bisector import Bisector
from harness.workflows.bisect.to_commit import CommitAnswer, find_commit


def with_commits(change: Change, repository: str, older: Commit, newer: Commit) -> Change:
    good, bad = (older, newer) if change.direction == "broke" else (newer, older)
    link = link_between(repository, older.ref, newer.ref)
    return replace(change, good_commit=good.ref, bad_commit=bad.ref, exact=good.exact and bad.exact, compare=link)


class GitSteps:
    """The steps from a change to its commits, its suspects and its culprit. `change` gains what each step finds."""

    def __init__(
        self, bisector: Bisector, pins: Pins, change: Change, pair: Pair, older: Origin, newer: Origin
    ) -> None:
        self.change = change
        self._bisector, self._question, self._pins, self._pair = bisector, bisector.question, pins, pair
        # A project moves, and its later release knows where to.
        address = newer.repository or older.repository
        self._older, self._newer = replace(older, repository=address), replace(newer, repository=address)
        own = [*pair.family.packages, *pair.family.modules]
        self._clues = clues_of(pair.failure, pair.passing, bisector.repro, change.symbols, own, change.location)
        self._lineups: list[Lineup] = []

    def run(self) -> Change:
        question = self._question
        try:
            self._in_own_history()
        except (Inconclusive, OSError) as cause:
            self._note(f"The commits between the two are unknown: {why(cause)}")
            addresses = [known.repository for known in self.change.upstream]
        else:
            addresses = [pin.repository for pin in self._pair.family.upstream]
        ranges = {known.repository: known for known in self.change.upstream}
        for address in addresses:
            if found := self._upstream(address):
                ranges[address] = found
        lineup = Lineup.joined(self._lineups)
        if question.suspects and self._lineups and not lineup.scored:
            self._note("No suspects: no commit has anything in common with the failure.")
        self._note(*lineup.notes)
        return replace(self.change, upstream=tuple(ranges.values()), suspects=lineup.best)

    def _note(self, *notes: str) -> None:
        scrub = self._bisector.session.measurer.scrubber()
        self.change = replace(self.change, notes=(*self.change.notes, *map(scrub, notes)))

    def _in_own_history(self) -> None:
        repository = self._pins.own_repository(self._newer)
        older, newer = self._pins.own(self._older), self._pins.own(self._newer)
        first, last = Commit(older.commit, older.exact), Commit(newer.commit, newer.exact)
        self.change = with_commits(self.change, repository.address, first, last)
        ancestry = repository.ancestry([older.commit, newer.commit])
        inside, base = ancestry.between(older.commit, newer.commit), ancestry.merge_base(older.commit, newer.commit)
        if not (base and inside):
            problem = "holds no commit that the older lacks" if base else "shares no history with the older"
            self._note(f"In {repository.name}, the newer release {problem}.")
            return
        self._note(f"The newer release has {count(len(inside), 'commit')} of {repository.name} that the older lacks.")
        if base != older.commit:
            own = count(len(ancestry.between(base, older.commit)), "commit")
            self._note(f"{self._older.build} is no ancestor of it: after {short(base)} it has {own} on another branch.")
        if self._question.suspects or self._question.commit:
            self._lineups.append(line_up(repository, ancestry, inside, self._clues))
        if self._question.commit:
            found = self._build(ancestry, (older.commit, newer.commit))
            self.change = replace(self.change, culprit=found.culprit)
            self._note(*found.notes)
            if found.culprit and found.before:  # only what the culprit did to the pins matters now
                self._older = replace(self._older, commit=found.before, pins={})
                self._newer = replace(self._newer, commit=found.culprit.commit, pins={})
                if self._pair.family.upstream:
                    self._note("The upstream commits are those pinned just before and at the commit that was found.")

    def _build(self, ancestry: Ancestry, ends: tuple[str, str]) -> CommitAnswer:
        session, pair, command = self._bisector.session, self._pair, self._question.build_command
        if not pair.family.has_wheels:
            note = f"--commit builds wheels, and the builds of {pair.family.name} are not wheels."
            return CommitAnswer(None, (note,))
        repository = self._pins.own_repository(self._newer)
        how = f"`{command}`" if command else "the package's own build"
        session.terminal.say(f"Going on to the commit. This runs code from {repository.address}, through {how}.")
        python = session.backends.resolve(pair.bad.cell).interpreter
        suspects = [suspect.commit for suspect in self._lineups[0].best]
        with ExitStack() as held:
            wheels = session.sources[CommitSource].wheels(held, pair.bad.build.package, python, command)
            try:
                cells = CommitCells(session, pair, repository, wheels)
                return find_commit(self._bisector, cells, ancestry, ends, suspects)
            except (Inconclusive, OSError) as cause:
                return CommitAnswer(None, (f"No commit was found: {why(cause)}",))

    def _upstream(self, address: str) -> Range | None:
        """Its own history is read only for suspects, since it may be far larger than the package's."""
        pins, direction, name = self._pins, self.change.direction, name_of_repository(address)
        try:
            plain = unsettled(pins, self._older, self._newer, address, direction)
        except (Inconclusive, OSError) as cause:
            self._note(f"The commits of {name} are unknown: {why(cause)}")
            return None
        if plain.good == plain.bad or not (self._question.suspects or pins.is_given(address)):
            return plain
        try:
            older, newer = pins.on_upstream(self._older, address), pins.on_upstream(self._newer, address)
            repository = pins.repository(address)
            ancestry = repository.ancestry([older.commit, newer.commit])
            inside = ancestry.between(older.commit, newer.commit)
            if self._question.suspects:
                self._lineups.append(line_up(repository, ancestry, inside, self._clues))
        except (Inconclusive, OSError) as cause:
            self._note(f"The history of {name} was not read: {why(cause)}")
            return plain
        return range_of(address, older, newer, direction, len(inside))
