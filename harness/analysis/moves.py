"""Where an environment that has known bugs should move to, by the stored results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from harness.analysis.advice import choose, nearest_first, ways_out_of
from harness.analysis.by_build import BuildTable
from harness.analysis.overview import Overview
from harness.analysis.standings import case_of
from harness.model.builds import TREE, Build, minor_of
from harness.model.records import Record


@dataclass(frozen=True)
class Move:
    """A family's build with the fewest known bugs on this Python, and the whole environment that it ran in.

    Of the bugs found here it `avoids` some. Others `remain` there, found here or not, or are `unknown` there.
    """

    family: str
    python: str
    requirement: str
    installed: bool
    advice: list[str]
    avoids: list[str]
    remain: list[str]
    unknown: list[str]


def best_move(mine: Record, found: Sequence[str], overview: Overview, tables: Mapping[str, BuildTable]) -> Move | None:
    """`mine` is any run of the user's build, and `found` are the titles of the bugs that this build has shown."""
    python = minor_of(mine.python)
    table = tables.get(_setting(mine, overview))
    if table is None:
        return None
    advice = table.best(python)
    if advice is None:
        return None
    build = advice.build
    installed = build.package == mine.package and mine.is_version(build.version)
    remain = table.titles(build, "bad", python)
    if installed:  # what has just failed here outweighs any stored pass of the same build
        avoids = []
        remain = list(dict.fromkeys([*remain, *found]))
    else:
        avoids = [title for title in found if title in table.titles(build, "clean", python)]
    undecided = dict.fromkeys([*table.titles(build, "unknown", python), *found])
    unknown = [title for title in undecided if title not in avoids and title not in remain]
    return Move(mine.family or "", python, advice.requirement, installed, advice.requirements, avoids, remain, unknown)


def nearest_without(failures: Sequence[Record], title: str, overview: Overview) -> str | None:
    """A requirement for the closest build on which the scripts that failed here ran clean, on the same Python."""
    mine = failures[0]
    topic = overview.bug(title)
    finding = topic.findings.get(_setting(mine, overview)) if topic else None
    if finding is None:
        return None
    scripts = {record.filing.code_digest for record in failures}

    def is_like_mine(record: Record) -> bool:
        same_python = minor_of(record.python) == minor_of(mine.python)
        return (
            same_python
            and record.filing.code_digest in scripts
            and record.environment.platform == mine.environment.platform
        )

    cases = {case_of(record) for record in finding.records if is_like_mine(record)}
    advice = choose(nearest_first(ways_out_of(finding.standings, cases), _release(mine)))
    return advice.requirement if advice else None


def _release(mine: Record) -> Build:
    """A build tree stands among the releases where it says it does, or else after them all."""
    return replace(mine.build, version=str(mine.release)) if mine.is_tree else mine.build


def _setting(mine: Record, overview: Overview) -> str:
    """That of the releases to move to. Neither the user's own variables nor a build tree make it another."""
    options = tuple(option for option in mine.variant.options if option != TREE)
    return overview.setting(replace(mine, variant=replace(mine.variant, env=(), options=options)))
