"""Confirms a claim: on the reporter's version first, and then on the newest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from harness.judge import Judge, judge_for
from harness.model.bisections import Change
from harness.model.builds import Build, Family, is_version, version_of
from harness.model.records import Record
from harness.model.repros import Repro
from harness.workflows.triage.scout import Scout, Sighting
from harness.workflows.triage.survey import prints_otherwise

NEIGHBOURS = 2  # on each side of the reporter's version, which may be a nightly between two releases
SMALLEST_DATE = 10_000  # a version that starts with a larger number is a date, and compares with no other kind


@dataclass(frozen=True)
class Confirmation:
    """What came of running the reporter's version. It `reproduces` or not, or else that is not known.

    The `sighting` is the failure to go on with, there or on a build beside it. It `is_unjudged` if it ran clean and
    printed something, of which the report says nothing that could be compared.
    """

    reproduces: bool | None
    sighting: Sighting | None = None
    is_unjudged: bool = False


def release_named(written: str, history: Sequence[Build]) -> Build | None:
    """That build; else the release that calls itself so, as 3.6.0 does 3.6.0rc20250718; else the next one after it."""
    if not (written and is_version(written)):
        return None
    version = version_of(written)
    for spelling in (written, version.public, version.base_version):
        if same := [build for build in history if version_of(build.version) == version_of(spelling)]:
            return same[-1]
    is_date = version.major > SMALLEST_DATE
    alike = [build for build in history if (version_of(build.version).major > SMALLEST_DATE) == is_date]
    releases = [build for build in alike if not build.prerelease] or alike
    later = [build for build in releases if version_of(build.version) > version]
    return next(iter(later or releases[-1:]), None)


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
        return _reproduced(scout, Sighting(cell, record), judge)

    sentence, reproduces = _why_not(record, judge)
    is_unjudged = _is_unjudged(record, scout.repro, judge)
    if is_unjudged:
        sentence = f"Cannot be confirmed on {place_of(record)}: it exits 0, and no right or wrong output was read."
        reproduces = None
    terminal.show(sentence, "bold")
    if record.outcome == "clean" and scout.repro.claim.python != pythons[0]:
        for python in pythons[1:]:
            if sighting := scout.look(family, [reported], [python], judge, described=True):
                return _reproduced(scout, sighting, judge)
    sighting = _look_nearby(scout, family, builds, reported, pythons[0], judge)
    if not sighting and record.failed and not record.verdict.refusal and not scout.repro.judging.kinds:
        # A wheel has no assertions, so it often fails in another way than the reporter's own build.
        sighting = Sighting(cell, record, is_unlike_claim=True)
    return Confirmation(reproduces, sighting, is_unjudged)


def _is_unjudged(record: Record, repro: Repro, judge: Judge) -> bool:
    """The bug may be in what it printed, so a clean run does not speak against the report."""
    is_described = judge.claim or judge.pattern or repro.expectations or repro.judging.kinds
    return record.outcome == "clean" and bool(record.evidence.stdout.strip()) and not is_described


def _reproduced(scout: Scout, sighting: Sighting, judge: Judge) -> Confirmation:
    record = sighting.record
    scout.session.terminal.show(f"Reproduces on {place_of(record)}: {ending_of(record, judge)}", "bold")
    return Confirmation(True, sighting)


def _look_nearby(
    scout: Scout, family: Family, builds: Sequence[Build], reported: Build, python: str, judge: Judge
) -> Sighting | None:
    """The nearest first, and the newest last."""
    older = [build for build in reversed(builds) if build.order < reported.order][:NEIGHBOURS]
    newer = [build for build in builds if build.order > reported.order]
    nearby = [build for pair in zip_longest(older, newer[:NEIGHBOURS]) for build in pair if build]
    for build in dict.fromkeys([*nearby, *newer[-1:]]):
        if scout.has_given_up:
            break
        if sighting := scout.look(family, [build], [python], judge, described=True):
            return sighting
    return None


def _why_not(record: Record, judge: Judge) -> tuple[str, bool | None]:
    place, ruling = place_of(record), judge.rule(record)
    if ruling.is_good:
        times = f" {record.runs} times" if record.runs > 1 else ""
        how = "its output is right" if judge.criterion.judges_clean_runs else f"it ran clean{times}"
        return f"Does not reproduce on {place}: {how}.", False
    if record.failed and not record.verdict.refusal:
        return f"Fails on {place}, but not as reported: {record.description}", False
    return f"Cannot be confirmed on {place}: {_why_skipped(record, judge)}.", None


def ask_newest(scout: Scout, sighting: Sighting) -> None:
    """Says whether the newest build has the bug. The report's good version is run beside it."""
    cell, failure = sighting.cell, sighting.record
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
    terminal.show(_about_newest(newest, failure, judge, f"{newest.build}, {which}"), "bold")
    for record in records[1:]:
        if judge.shows_bug(record) and record.build != failure.build:
            terminal.show(f"It fails on {record.build} too, which the report calls good.")


def past_a_yanked_fix(scout: Scout, sighting: Sighting, changes: Sequence[Change]) -> tuple[list[Change], list[Record]]:
    """The changes as advice should take them, and the run that this took.

    A yanked fix is no build to move to, so the next release stands in for it if that is good too.
    """
    cell = sighting.cell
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
    if sighting.record.flaky or not judge.rule(record).is_good:
        return list(changes), [record]
    moved = replace(fix, good=record.version, good_package=record.package)
    return [moved if change is fix else change for change in changes], [record]


def _about_newest(newest: Record, failure: Record, judge: Judge, place: str) -> str:
    ruling = judge.rule(newest, after=judge.failures)
    is_judged_by_text = ruling.is_bad and not newest.failed and newest.evidence.agreement == "different"
    if is_judged_by_text and not newest.evidence.control_output and prints_otherwise(newest, failure):
        return f"It prints something else on {place}, but not what is expected either."
    if ruling.is_bad:
        return f"Not fixed: it still fails on {place}."
    if newest.outcome == "clean" and ruling.is_good:
        doubt = ", in one run of a flaky repro" if failure.flaky else ""
        return f"It passes on {place}{doubt}."
    if ruling.is_good:
        return f"It gives a diagnostic in place of that on {place}: {newest.verdict.signature}"
    if newest.failed and not newest.verdict.refusal:
        return f"It fails in another way on {place}: {newest.description}"
    return f"There is no telling on {place}: {_why_skipped(newest, judge)}."


def _why_skipped(record: Record, judge: Judge) -> str:
    if record.verdict.refusal:
        return f"the repro does not reach the code ({record.verdict.signature})"
    return f"it is a build {judge.rule(record).reason}" if record.outcome == "clean" else record.description


def place_of(record: Record) -> str:
    return f"Python {record.python}" if record.is_python else f"{record.build}, Python {record.python}"


def ending_of(record: Record, judge: Judge) -> str:
    """How a run that shows the bug does so."""
    return record.description if record.failed else judge.rule(record).reason
