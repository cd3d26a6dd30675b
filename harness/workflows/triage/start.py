"""From a file alone to a question that `bisect` can answer: the package, a bad build and a Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from math import inf
from pathlib import Path

from harness.analysis.arising import by_suspicion, depth_in
from harness.analysis.claims import place_of
from harness.axes.question import Question
from harness.axes.registry import is_about_releases
from harness.builds.selection import locate, release_named
from harness.judge import Judge, judge_for, known_judge
from harness.model.builds import Build
from harness.model.families import Family
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.versions import python_order, version_of
from harness.system.written import Written, first_free
from harness.workflows.session import Session
from harness.workflows.triage.own import Own
from harness.workflows.triage.reported import Confirmation, confirm
from harness.workflows.triage.scout import FirstFailure, Scout
from harness.workflows.triage.subjects import History, announce, families_of, histories_of, like_own

MOST_SUBJECTS = 3
SECOND_LOOK_SECONDS = 20.0


@dataclass(frozen=True)
class Start:
    """Where a triage's bisection starts.

    `question` is None if there is nothing to bisect. With no `first_failure`, it is the user's own or a last try.

    `own` is the failure in the user's environment, and the scout's session installs what the repro imports as it is
    there. `others` are the packages to turn to if this one explains nothing. `first_look` is the failure of a bad
    end that was given with a good one. It is only shown, since the bisection checks both ends itself.
    """

    scout: Scout
    question: Question | None
    first_failure: FirstFailure | None = None
    own: Record | None = None
    is_last_try: bool = False
    confirmation: Confirmation | None = None
    others: tuple[Family, ...] = ()
    first_look: FirstFailure | None = None

    @property
    def session(self) -> Session:
        return self.scout.session

    def examined(self) -> Start:
        """With the pass of its failure, which was left until that had been shown."""
        records, first_failure = self.scout.examine(), self.first_failure
        if not (first_failure and first_failure.record.filing.id in records):
            return self
        return replace(self, first_failure=replace(first_failure, record=records[first_failure.record.filing.id]))


def find_start(session: Session, question: Question, repro: Repro, own: Own | None, folder: Path) -> Start:
    """`folder` takes the lock files, should it come to comparing two environments."""
    if not is_about_releases(question):
        return Start(Scout(session, question, repro), question)
    families = families_of(session, question, repro, own)
    judge = _judge(question, repro)
    takes_a_bisection = bool(question.good or judge.criterion.pools or judge.criterion.relative)
    if own and not own.build_of(families[0]):  # the user's environment says nothing of a package that it lacks
        own = None
    mine = None
    if own and not (takes_a_bisection or question.bad or repro.claim.bad):
        families, mine = _run_own(own, repro, families, judge)

    histories = histories_of(session, repro, families, "--package" if question.package else repro.name)
    family, builds = first = next(histories)
    scout = Scout(like_own(session, repro, own, family) if own else session, question, repro)
    reported = None
    if not question.bad and scout.is_claimed(family):
        reported = release_named(repro.claim.bad, builds)
    if takes_a_bisection:
        bad_ones = [reported] if reported else _releases(scout, family, builds)
        python = next(iter(_pythons(scout, family, bad_ones, own)), None)
        bad = reported.version if reported else question.bad
        first_look = None
        if bad and python and not (family.is_python or judge.criterion.pools):
            if question.good:  # a mistake in it is told before anything runs
                locate(question.good, family, builds, builds, "--good")
            first_look = scout.look(family, bad_ones, [python], judge, described=True)
        return Start(scout, _asking(question, family, python, bad), first_look=first_look)

    start = None
    if reported:
        start = _from_report(scout, first, reported, judge)
    elif own and mine:
        judge = judge.with_bad_end([mine])
        start = _from_own(scout, own, mine, first, judge, folder)
    if not start:
        more = islice(histories, 0 if question.bad else MOST_SUBJECTS - 1)
        start = _search(scout, chain([first], more), judge, own, mine)
    return start if question.package or question.bad else _with_the_likeliest(start, families, own)


def other_starts(start: Start, own: Own | None) -> Iterator[Start]:
    """The same failure, as one of each other package in turn."""
    for family in start.others:
        if other := _start_in(start, family, own, "No build of {} is good, so that explains nothing."):
            yield other


def _judge(question: Question, repro: Repro) -> Judge:
    """Options overrule what a header expects, and that overrules a claim."""
    if repro.expectations and not (question.match or repro.judging.kinds):
        return known_judge(repro)
    return judge_for(question.match, repro.judging).with_claim(repro.claim)


def _with_the_likeliest(start: Start, families: list[Family], own: Own | None) -> Start:
    """The package is the one in whose code the failure arises, whichever was being varied when it was seen.

    The one that a report names stays first, so long as it is on the way there.
    """
    if not start.first_failure or len(families) == 1:
        return start
    failure, varied = start.first_failure.record, start.first_failure.cell.family
    installed = [f for f in families if f != varied and not failure.environment.installed.keys().isdisjoint(f.packages)]
    config, snapshot = start.session.config, own.snapshot if own else None
    ranked = by_suspicion([varied, *installed], failure, config, snapshot)
    is_named = start.scout.repro.claim.package and start.scout.is_claimed(varied)
    if ranked[0] != varied and not (is_named and depth_in(failure, varied, config, snapshot) < inf):
        start = _start_in(start, ranked[0], own, "The failure does not arise in the code of {}.") or start
    assert start.first_failure
    others = [family for family in ranked if family != start.first_failure.cell.family]
    return replace(start, others=tuple(others[: MOST_SUBJECTS - 1]))


def _start_in(start: Start, family: Family, own: Own | None, why: str) -> Start | None:
    """From the version of another package that was installed with the failure. `why` has a place for the first one."""
    assert start.first_failure
    failure, repro = start.first_failure.record, start.scout.repro
    session = like_own(own.session, repro, own, family) if own and own.build_of(family) else start.session
    installed = failure.environment.installed
    builds = [] if family.channel else session.cells.releases(family.packages[-1], family)
    same = [build for build in builds if version_of(build.version) == version_of(installed.get(build.package))]
    if not same:
        return None
    session.terminal.show(why.format(start.first_failure.cell.family.name))
    announce(session, repro, family)
    scout = Scout(session, start.scout.question, repro, list(start.scout.tried), announces=start.scout.announces)
    judge = judge_for(scout.question.match, repro.judging).with_bad_end([failure])
    first_failure = scout.look(family, same[-1:], [start.first_failure.cell.python], judge, described=True)
    return replace(_seen(scout, first_failure, start.own), confirmation=start.confirmation) if first_failure else None


def _releases(scout: Scout, family: Family, history: list[Build]) -> list[Build]:
    """Those to try: the one that the user called bad, or all that a bisection would search."""
    if family.is_python:
        return [Build.of_python("")]
    if scout.question.bad:
        builds = [build for build in history if scout.session.choices.pre or not build.prerelease] or history
        return [locate(scout.question.bad, family, history, builds, "--bad")]
    return scout.releases(history)


def _pythons(scout: Scout, family: Family, builds: list[Build], own: Own | None) -> list[str]:
    """The reporter's leads if this machine has it, and else the user's.

    One that is older than all of matrix.yaml's comes last, since the build with the fix may no longer run on it.
    """
    claimed, session = scout.repro.claim.python, scout.session
    preferred = own.python if own else None
    if claimed and session.cache.interpreters.installed(claimed):
        preferred = claimed
    pythons = scout.pythons(family, builds, preferred)
    lack = "has no wheel of that build" if preferred == claimed else "is not on this machine"
    is_old = claimed and all(python_order(claimed) < python_order(python) for python in session.config.pythons)
    if is_old and pythons[:1] == [claimed]:
        pythons, lack = [*pythons[1:], claimed], "is older than those in matrix.yaml"
    if claimed and pythons and pythons[0] != claimed and not scout.question.python:
        session.terminal.warn(f"the report's Python {claimed} {lack}, so {pythons[0]} is used. See --python.")
    return pythons


def _from_report(scout: Scout, history: History, reported: Build, judge: Judge) -> Start:
    """Where the reporter's version passes, a like failure far from it would be another bug, so none is sought."""
    family, builds = history
    releases = scout.releases(builds)
    pythons = _pythons(scout, family, [reported], None)
    if not pythons:
        scout.session.terminal.warn(f"the report's {reported} has no wheel for a Python that is here. See --python.")
        return _search(scout, [history], judge, None, None)
    confirmation = confirm(scout, family, releases, reported, pythons, judge)
    if confirmation.first_failure:
        start = _seen(scout, confirmation.first_failure, None)
    elif confirmation.reproduces is None and not confirmation.is_unjudged:
        start = _search(scout, [history], judge, None, None)
    else:
        last_try = _asking(scout.question, family, pythons[0], reported.version)
        start = Start(scout, replace(last_try, seconds=min(last_try.seconds, SECOND_LOOK_SECONDS)), is_last_try=True)
    return replace(start, confirmation=confirmation)


def _asking(question: Question, family: Family, python: str | None, bad: str | None) -> Question:
    return replace(question, package=family.name, python=None if family.is_python else python, bad=bad)


def _seen(scout: Scout, first_failure: FirstFailure, mine: Record | None) -> Start:
    cell = first_failure.cell
    question = _asking(scout.question, cell.family, cell.python, cell.build.version)
    if not cell.family.is_python:
        return Start(scout, question, first_failure, mine)
    # Bisecting the interpreter downloads its releases, so it keeps to those between a pass and the failure.
    passed = sorted((record.python for record in scout.tried if record.outcome == "clean"), key=python_order)
    older = [python for python in passed if python_order(python) < python_order(cell.build.version)]
    good = next(iter(older[-1:] or passed), None)
    return Start(scout, replace(question, good=good) if good else None, first_failure, mine)


def _run_own(own: Own, repro: Repro, families: list[Family], judge: Judge) -> tuple[list[Family], Record | None]:
    """The families in the order that its failure there suggests, and that failure, if it fails."""
    record = own.run(repro, families[0])
    ruling = judge.rule(record)
    if ruling.is_bad and len(families) > 1:
        installed = [family for family in families if own.build_of(family)]
        ranked = by_suspicion(installed, record, own.session.config, own.snapshot)
        families = [*ranked, *(family for family in families if family not in ranked)]
        if build := own.build_of(families[0]):
            record = replace(record, family=families[0].name, package=build.package, version=build.version)
    what = ruling.word or record.description
    if record.verdict.refusal and not ruling.is_bad:
        what = f"the repro does not reach the code ({record.verdict.signature})"
    own.session.terminal.show(f"In your environment ({place_of(record)}): {what}")
    return families, record if ruling.is_bad else None


def _from_own(scout: Scout, own: Own, mine: Record, history: History, judge: Judge, folder: Path) -> Start | None:
    """The user's build as it was released. If that passes, the cause is among their other packages."""
    family, builds = history
    session, installed = scout.session, own.build_of(family)
    same = [b for b in builds if installed and version_of(b.version) == version_of(installed.version)]
    if not same:
        return None
    if first_failure := scout.look(family, same[-1:], [own.python], judge, described=True):
        return _seen(scout, first_failure, mine)
    released = scout.tried[-1] if scout.tried else None
    if not (released and released.outcome == "clean"):
        return None
    if mine.flaky:
        return Start(scout, _asking(scout.question, family, own.python, same[-1].version), own=mine)
    names = (*scout.repro.imports, *scout.repro.tools)
    pins = own.snapshot.needed_for(mine.python, names, ()) if own.snapshot else {}
    theirs = released.environment.installed | {name: pin.version for name, pin in pins.items() if not pin.place}
    if theirs == released.environment.installed:
        return None
    session.terminal.show(f"{same[-1]} passes with the dependencies of its day, so yours are compared with those.")
    good = _write_lock(folder, scout.repro, "good", released.environment.installed)
    bad = _write_lock(folder, scout.repro, "bad", theirs)
    question = replace(scout.question, package=None, python=own.python, good=str(good), bad=str(bad))
    return Start(scout, question, own=mine)


def _write_lock(folder: Path, repro: Repro, side: str, versions: dict[str, str]) -> Path:
    written = Written(folder, repro.code_digest)
    path = first_free(folder / f"{Path(repro.filename).stem}-{side}.txt", written.is_free)
    written.write(path, "".join(f"{package}=={version}\n" for package, version in versions.items()))
    return path


def _search(scout: Scout, histories: Iterable[History], judge: Judge, own: Own | None, mine: Record | None) -> Start:
    """Each subject in turn. Where none fails, the newest build gets bisect's retries, and today's dependencies."""
    session, question, repro = scout.session, scout.question, scout.repro
    described = bool(mine or question.match or question.bad or repro.judging.kinds or repro.expectations or judge.claim)
    scout.announces = not described
    fallback = last_try = None
    for family, history in histories:
        builds = _releases(scout, family, history)
        if not (pythons := _pythons(scout, family, builds, own)):
            session.terminal.warn(f"no build of {family.name} has a wheel for a Python that is here. See --python.")
            continue
        before = len(scout.tried)
        first_failure = scout.look(family, builds, pythons, judge, described=described)
        if first_failure and first_failure.sure and not (first_failure.old and first_failure.record.outcome == "error"):
            return _seen(scout, first_failure, mine)
        fallback = fallback or first_failure
        passed = [record for record in scout.tried[before:] if record.outcome == "clean"]
        if passed and not last_try and not family.is_python:
            python = next((python for python in pythons if passed[0].python.startswith(python)), pythons[0])
            last_try = _asking(question, family, python, passed[0].version)
        if scout.has_given_up:
            break
    if fallback:
        return _seen(scout, fallback, mine)
    if last_try and not question.bad:
        last_try = replace(last_try, seconds=min(question.seconds, SECOND_LOOK_SECONDS))
    return Start(scout, last_try, own=mine, is_last_try=True)
