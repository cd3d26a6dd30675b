"""Confirms a claim: on the reporter's version first, and then on the newest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from harness.analysis import claims
from harness.analysis.claims import ending_of, place_of
from harness.builds.selection import release_named
from harness.judge import Judge, judge_for
from harness.model.bisections import Change
from harness.model.builds import Build
from harness.model.families import Family
from harness.model.records import Record
from harness.model.versions import version_of
from harness.workflows.triage.scout import FirstFailure, Scout

NEIGHBOURS = 2  # on each side of the reporter's version, which may be a nightly between two releases


@dataclass(frozen=True)
class Confirmation:
    """What came of running the reporter's version. It `reproduces` or not, or else that is not known.

    The `first_failure` is the one to go on with, there or on a build beside it. It `is_unjudged` if it ran clean and
    printed something, of which the report says nothing that could be compared.
    """

    reproduces: bool | None
    first_failure: FirstFailure | None = None
    is_unjudged: bool = False


def confirm(
    scout: Scout, family: Family, builds: Sequence[Build], reported: Build, pythons: Sequence[str], judge: Judge
) -> Confirmation:
    """`builds` are the releases, and `pythons` those that fit, best first."""
    terminal, written = scout.session.terminal, scout.repro.claim.bad
    if version_of(reported.version).base_version != version_of(written).base_version:
        terminal.warn(f"the report's {written} is no release, so {reported.version} stands in for it")
    cell = scout.cell(family, reported, pythons[0])
    (record,) = scout.measure([cell])
    if judge.rule(record).is_good and not judge.criterion.judges_clean_runs:
        record = scout.try_again(cell)
    if judge.shows_bug(record):
        return _reproduced(scout, FirstFailure(cell, record), judge)

    sentence, reproduces = claims.why_not(record, judge)
    is_unjudged = claims.is_unjudged(record, scout.repro, judge)
    if is_unjudged:
        sentence = f"Cannot be confirmed on {place_of(record)}: it exits 0, and no right or wrong output was read."
        reproduces = None
    terminal.show(sentence, "bold")
    if record.outcome == "clean" and scout.repro.claim.python != pythons[0]:
        for python in pythons[1:]:
            if first_failure := scout.look(family, [reported], [python], judge, described=True):
                return _reproduced(scout, first_failure, judge)
    first_failure = _look_nearby(scout, family, builds, reported, pythons[0], judge)
    if not first_failure and record.failed and not record.verdict.refusal and not scout.repro.judging.kinds:
        # A wheel has no assertions, so it often fails in another way than the reporter's own build.
        first_failure = FirstFailure(cell, record, is_unlike_claim=True)
    return Confirmation(reproduces, first_failure, is_unjudged)


def _reproduced(scout: Scout, first_failure: FirstFailure, judge: Judge) -> Confirmation:
    record = first_failure.record
    scout.session.terminal.show(f"Reproduces on {place_of(record)}: {ending_of(record, judge)}", "bold")
    return Confirmation(True, first_failure)


def _look_nearby(
    scout: Scout, family: Family, builds: Sequence[Build], reported: Build, python: str, judge: Judge
) -> FirstFailure | None:
    """The nearest first, and the newest last."""
    older = [build for build in reversed(builds) if build.order < reported.order][:NEIGHBOURS]
    newer = [build for build in builds if build.order > reported.order]
    nearby = [build for pair in zip_longest(older, newer[:NEIGHBOURS]) for build in pair if build]
    for build in dict.fromkeys([*nearby, *newer[-1:]]):
        if scout.has_given_up:
            break
        if first_failure := scout.look(family, [build], [python], judge, described=True):
            return first_failure
    return None


def ask_newest(scout: Scout, first_failure: FirstFailure) -> None:
    """Says whether the newest build has the bug. The report's good version is run beside it."""
    cell, failure = first_failure.cell, first_failure.record
    if cell.family.is_python:
        return
    terminal, history = scout.session.terminal, scout.session.history(cell.family.name, "--package")[1]
    releases = [build for build in scout.releases(history) if not build.yanked]
    fitting = scout.fitting(cell.family, releases, cell.python) if releases else []
    if not fitting:
        return
    good = release_named(scout.repro.claim.good, history) if scout.is_claimed(cell.family) else None
    builds = [fitting[0], *([good] if good in fitting[1:] and good else [])]
    records = scout.measure([scout.cell(cell.family, build, cell.python) for build in builds])

    judge = judge_for(scout.question.match, scout.repro.judging).with_bad_end([failure])
    which = "the newest build"
    if fitting[0] != releases[-1]:
        which += f" that has a wheel for Python {failure.python}"
    newest = failure if fitting[0].order <= cell.build.order else records[0]
    terminal.show(claims.about_newest(newest, failure, judge, f"{newest.build}, {which}"), "bold")
    for record in records[1:]:
        if judge.shows_bug(record) and record.build != failure.build:
            terminal.show(f"It fails on {record.build} too, which the report calls good.")


def past_a_yanked_fix(
    scout: Scout, first_failure: FirstFailure, changes: Sequence[Change]
) -> tuple[list[Change], list[Record]]:
    """The changes as advice should take them, and the run that this took.

    A yanked fix is no build to move to, so the next release stands in for it if that is good too.
    """
    cell = first_failure.cell
    fix = next((change for change in changes if change.direction == "fixed" and change.good), None)
    if not fix or cell.family.is_python:
        return list(changes), []
    releases = scout.releases(scout.session.history(cell.family.name, "--package")[1])
    yanked = next((build for build in releases if build.version == fix.good and build.yanked), None)
    later = [build for build in releases if yanked and build.order > yanked.order and not build.yanked]
    fitting = scout.fitting(cell.family, later, cell.python) if later else []
    if not fitting:
        return list(changes), []
    (record,) = scout.measure([scout.cell(cell.family, fitting[-1], cell.python)])
    judge = judge_for(scout.question.match, scout.repro.judging)
    if first_failure.record.flaky or not judge.rule(record).is_good:
        return list(changes), [record]
    moved = replace(fix, good=record.version, good_package=record.package)
    return [moved if change is fix else change for change in changes], [record]
