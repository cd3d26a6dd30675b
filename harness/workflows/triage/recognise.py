"""Whether a failure is one of the corpus's bugs, and what is known of that bug."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.config.matrix import bundled
from harness.model.bisections import Change
from harness.model.builds import Build
from harness.model.records import Record
from harness.model.repros import Repro
from harness.report.known import Index, Match
from harness.report.known_terms import api_names
from harness.report.overview import Overview, Remedy
from harness.store.results import Results


@dataclass(frozen=True)
class Known:
    """`remedies` were measured on the corpus's repros, not on the user's."""

    match: Match
    links: tuple[str, ...]
    remedies: tuple[Remedy, ...]


def recognise(
    folder: Path, corpus: Sequence[Repro], failure: Record, script: str, changes: Sequence[Change]
) -> list[Known]:
    """The bugs that it is, and then those that it only resembles."""
    results = Results(folder)  # read anew, so that the user's report gains none of the bundled ones
    results.include(bundled("results"))
    overview = Overview(results)
    bad = [Build(change.bad_package or "", change.bad) for change in changes]
    good = [Build(change.good_package or "", change.good) for change in changes if change.good]
    topics = {topic.title: topic for topic in overview.by_bug}
    found = []
    for match in Index.of(overview, corpus).recognise(failure, script, bad=bad, good=good):
        links = dict.fromkeys(link for repro in corpus if repro.title == match.title for link in repro.links)
        remedies = topics[match.title].remedies if match.title in topics else []
        # Where several repros have a workaround of one name, it is worded as for the one most like this script.
        remedies = sorted(remedies, key=lambda remedy: _likeness(script, overview.repros[remedy.repro].source))
        working = {remedy.name: remedy for remedy in remedies if remedy.passed == remedy.tried}
        found.append(Known(match, tuple(links), tuple(working.values())))
    return found


def _likeness(script: str, other: str) -> float:
    mine, theirs = api_names(script), api_names(other)
    return len(mine & theirs) / (len(mine | theirs) or 1)
