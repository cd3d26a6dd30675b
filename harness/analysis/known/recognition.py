"""The known bugs that a failing run may be of, and what is known of them.

The run goes to the one matcher as a text: all that it printed, and its script. Its symptom and its builds were
measured, so they are not read from that text.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from harness.analysis.known.bugs import KnownBug, printed_by
from harness.analysis.known.index import WORDS, BugIndex, Match, best_first
from harness.analysis.known.packages import Named
from harness.analysis.known.terms import code_of, read
from harness.analysis.overview import Overview, Workaround
from harness.analysis.symptoms import symptom_of
from harness.judge import Ruling
from harness.model.bisections import Change
from harness.model.builds import Build
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.versions import minor_of

# A run that exits 0 is bad by its criterion, which a record does not name.
BY_A_CRITERION = frozenset(["wrong", "slow", "large"])
HARD_EVIDENCE = ("message", "frames")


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
    symptom = overview.symptoms.word(failure) if failure.repro in overview.repros else None
    found = []
    for match in matches_of(BugIndex.of(overview, corpus), failure, script, bad=bad, good=good, symptom=symptom):
        links = dict.fromkeys(link for repro in corpus if repro.title == match.title for link in repro.links)
        found.append(Recognised(match, tuple(links), _workarounds(overview, match.title, script)))
    return found


def _workarounds(overview: Overview, title: str, script: str) -> tuple[Workaround, ...]:
    """Where several repros have a workaround of one name, it is worded as for the one most like this script."""
    topic = overview.bug(title)
    mine = read(code_of(script)).names

    def likeness(workaround: Workaround) -> float:
        theirs = read(code_of(overview.repros[workaround.repro].source)).names
        return len(mine & theirs) / max(1, len(mine | theirs))

    working = [workaround for workaround in topic.workarounds if workaround.always_works] if topic else []
    by_name = {workaround.name: workaround for workaround in sorted(working, key=likeness)}
    return tuple(by_name.values())


def matches_of(
    index: BugIndex,
    failure: Record,
    script: str = "",
    *,
    bad: Iterable[Build] = (),
    good: Iterable[Build] = (),
    symptom: str | None = None,
) -> list[Match]:
    """Best first, without the bugs that share only a symptom. `failure` may be a run that its criterion calls bad.

    `script` is its repro's text, best after reducing. `bad` and `good` are other builds that it was run on with the
    same Python, such as a bisection's edges.
    """
    if symptom not in BY_A_CRITERION:
        symptom = symptom_of(failure, Ruling("bad"))
    said = [failure.verdict.signature if failure.outcome != "hang" else "", printed_by(failure)]
    reading = read("\n".join(filter(None, [*said, failure.evidence.last_pass, code_of(script)])))
    is_unnamed = symptom in ("clean", "inconclusive")
    symptoms = BY_A_CRITERION if is_unnamed else frozenset([symptom])
    reading = replace(
        reading, symptoms=symptoms, prose=reading.passages
    )  # `_as_measured` asks more of a script's words
    fails_on = dict.fromkeys(good, False) | dict.fromkeys([failure.build, *bad], True)
    bugs = {bug.title: bug for bug in index.bugs}
    return best_first(
        _as_measured(match, bugs[match.title], failure, reading.symptoms, fails_on)
        for match in index.match(reading, Named())
        if {WORDS, *HARD_EVIDENCE}.intersection(match.evidence)
    )


def _as_measured(
    match: Match, bug: KnownBug, failure: Record, symptoms: frozenset[str], fails_on: dict[Build, bool]
) -> Match:
    """A script has many words that say nothing of its bug, so those count only with a window that is the bug's too."""
    same_window, window_doubt = _compare_windows(bug, minor_of(failure.python), fails_on)
    doubt = match.doubt or window_doubt
    if not symptoms & bug.symptoms or (failure.verdict.phase or "body") not in bug.phases:
        doubt = "that bug has another symptom"
    evidence = [kind for kind in match.evidence if kind in HARD_EVIDENCE]
    is_proven = bool(evidence) or same_window
    evidence += ["words in the script"] * (WORDS in match.evidence) + ["window"] * same_window
    return replace(match, strong=is_proven and not doubt, evidence=tuple(evidence), doubt=doubt)


def _compare_windows(bug: KnownBug, python: str, fails_on: dict[Build, bool]) -> tuple[bool, str | None]:
    """Whether the windows are alike, and any build on which they disagree."""
    answers = set()
    for build, fails in fails_on.items():
        has_it = bug.is_in(build, python)
        if has_it is True and not fails:
            return False, f"{build} has that bug, and passes this"
        if has_it is False and fails:
            return False, f"{build} does not have that bug"
        answers.add(has_it)
    share_an_edge = True in answers and False in answers
    neither_ever_passes = len(fails_on) > 1 and answers == {True} and all(bug.builds.values())
    return share_an_edge or neither_ever_passes, None
