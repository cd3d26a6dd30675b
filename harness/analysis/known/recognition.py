"""The known bugs that a failing run may be of, and what is known of them.

A run has more to go by than a text: its message, its frames, its script, its last pass, and the builds that it fails
and passes on. A match is strong with two kinds of evidence and no doubt. The outcome is never evidence, though it can
be a doubt.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from harness.analysis.known.bugs import KnownBug, frames_mark, message_mark
from harness.analysis.known.index import HOLDS, BugIndex, Match, best_first, rounded, share
from harness.analysis.known.terms import Terms, api_names
from harness.analysis.overview import Overview, Workaround
from harness.model.bisections import Change
from harness.model.builds import Build, minor_of
from harness.model.records import Record
from harness.model.repros import Repro

SAME_NAMES, NAMES_ALONE = 0.5, 0.75  # the second holds where the run itself left nothing to compare


@dataclass(frozen=True)
class Recognised:
    """A match, with its bug's links and workarounds. Those were measured on the corpus's repros, not on the user's."""

    match: Match
    links: tuple[str, ...]
    workarounds: tuple[Workaround, ...]


def recognise(
    overview: Overview, corpus: Sequence[Repro], failure: Record, script: str, changes: Sequence[Change]
) -> list[Recognised]:
    """The corpus's bugs that it is, and then those that it only resembles. `changes` are those of its bisection."""
    bad = [Build(change.bad_package or "", change.bad) for change in changes]
    good = [Build(change.good_package or "", change.good) for change in changes if change.good]
    found = []
    for match in matches_of(BugIndex.of(overview, corpus), failure, script, bad=bad, good=good):
        links = dict.fromkeys(link for repro in corpus if repro.title == match.title for link in repro.links)
        found.append(Recognised(match, tuple(links), _workarounds(overview, match.title, script)))
    return found


def _workarounds(overview: Overview, title: str, script: str) -> tuple[Workaround, ...]:
    """Where several repros have a workaround of one name, it is worded as for the one most like this script."""
    topic = overview.bug(title)
    mine = api_names(script)

    def likeness(workaround: Workaround) -> float:
        theirs = api_names(overview.repros[workaround.repro].source)
        return len(mine & theirs) / max(1, len(mine | theirs))

    working = [workaround for workaround in topic.workarounds if workaround.always_works] if topic else []
    by_name = {workaround.name: workaround for workaround in sorted(working, key=likeness)}
    return tuple(by_name.values())


def matches_of(
    index: BugIndex, failure: Record, script: str = "", *, bad: Iterable[Build] = (), good: Iterable[Build] = ()
) -> list[Match]:
    """Best first. `failure` may be a clean run that its criterion calls bad.

    `script` is its repro's text, best after reducing. `bad` and `good` are other builds that it was run on with the
    same Python, such as a bisection's edges.
    """
    fails_on = dict.fromkeys(good, False) | dict.fromkeys([failure.build, *bad], True)
    suspect = _Failure(index, failure, script, fails_on)
    return best_first(filter(None, map(suspect.compare, index.bugs)))


class _Failure:
    """A failure, read once to be compared with each known bug."""

    def __init__(self, index: BugIndex, record: Record, script: str, fails_on: dict[Build, bool]) -> None:
        self._index, self._record, self._fails_on = index, record, fails_on
        self._frames, self._names = frames_mark(record), api_names(script)
        self._bugs_using = Counter(name for bug in index.bugs for name in set().union(*bug.scripts))
        message = message_mark(record)
        saying_it = [bug for bug in index.bugs if self._alike(message, bug.messages, HOLDS["strong"])]
        self._message = message if len(saying_it) <= 1 else {}  # what several bugs say tells none of them

    def compare(self, bug: KnownBug) -> Match | None:
        message = self._alike(self._message, bug.messages, HOLDS["strong"])
        frames = self._alike(self._frames, bug.stacks, HOLDS["weak"])
        names = self._same_names(bug)
        if not (message or frames or names):
            return None
        same_window, window_doubt = self._compare_windows(bug)
        shares = {
            "message": message,
            "frames": frames,
            "names in the script": names,
            "pass": 1.0 if self._record.evidence.last_pass in bug.passes else 0.0,
            "window": 1.0 if same_window else 0.0,
        }
        evidence = tuple(kind for kind, amount in shares.items() if amount)
        shares_a_mark = bool(message or frames)
        doubt = self._doubt(bug, window_doubt, shares_a_mark=shares_a_mark)
        strong = (shares_a_mark or names >= NAMES_ALONE) and len(evidence) > 1 and not doubt
        return Match(bug.title, strong, rounded(sum(shares.values())), evidence, doubt)

    def _doubt(self, bug: KnownBug, window_doubt: str | None, *, shares_a_mark: bool) -> str | None:
        """The weightiest."""
        record = self._record
        if (record.outcome, record.verdict.phase or "body") not in bug.symptoms:
            return f"that bug has not been seen as {record.symptom}"
        if self._message and bug.messages and not shares_a_mark:
            return "that bug gives another message"
        if window_doubt:
            return window_doubt
        if self._frames and bug.stacks and not shares_a_mark:
            return "that bug has other frames"
        return None

    def _alike(self, mark: Terms, known: Iterable[Terms], least: float) -> float:
        """How much two marks have in common, if each has at least this share of the other."""
        holds = self._index.holds
        best = max((min(holds(mark, other), holds(other, mark)) for other in known), default=0)
        return best if best >= least else 0

    def _same_names(self, bug: KnownBug) -> float:
        """Either script may be the longer, so the share of each in the other counts."""
        best = 0.0
        for theirs in bug.scripts:
            if self._names & self._own_names(bug, theirs):
                best = max(best, self._share_of_names(theirs, self._names))
                if len(self._names) > 2:  # fewer would be found in almost any script
                    best = max(best, self._share_of_names(self._names, theirs))
        return best if best >= SAME_NAMES else 0

    def _own_names(self, bug: KnownBug, names: set[str]) -> set[str]:
        """Most of a script is boilerplate. These are its rarest names, from the title's if any of those is rare."""
        using = self._bugs_using
        few_bugs = max(1, len(self._index.bugs) / 6)
        pool = {name for name in names & bug.title_terms if using[name] <= few_bugs} or names
        fewest = min((using[name] for name in pool), default=0)
        return {name for name in pool if using[name] == fewest}

    def _share_of_names(self, names: set[str], present: set[str]) -> float:
        return share({name: self._index.rarity(self._bugs_using[name]) for name in names}, present)

    def _compare_windows(self, bug: KnownBug) -> tuple[bool, str | None]:
        """Whether the windows are alike, and any build on which they disagree."""
        python = minor_of(self._record.python)
        answers = set()
        for build, fails in self._fails_on.items():
            has_it = bug.is_in(build, python)
            if has_it is True and not fails:
                return False, f"{build} has that bug, and passes this"
            if has_it is False and fails:
                return False, f"{build} does not have that bug"
            answers.add(has_it)
        share_an_edge = True in answers and False in answers
        neither_ever_passes = len(self._fails_on) > 1 and answers == {True} and all(bug.builds.values())
        return share_an_edge or neither_ever_passes, None
