"""From a file alone to a question that `bisect` can answer: the package, a bad build and a Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from harness.axes.question import Question
from harness.axes.registry import is_about_releases
from harness.builds.cells import Cells
from harness.builds.needs import stand_in_notes
from harness.builds.selection import locate
from harness.builds.subjects import provides, subjects, unknown_imports
from harness.judge import Judge, judge_for, known_judge
from harness.model.builds import Build, Family, python_order, version_of
from harness.model.errors import BadInput, abridge
from harness.model.records import Record
from harness.model.repros import Repro
from harness.system.written import Written, first_free
from harness.workflows.session import Session
from harness.workflows.triage.own import Own
from harness.workflows.triage.scout import Scout, Sighting

MOST_SUBJECTS = 3
SECOND_LOOK_SECONDS = 20.0


@dataclass(frozen=True)
class Start:
    """Where a triage's bisection starts.

    `question` is None if there is nothing to bisect. With no `sighting`, it is the user's own or a last try.

    `own` is the failure in the user's environment, and `session` installs what the repro imports as it is there.
    """

    session: Session
    question: Question | None
    scout: Scout
    sighting: Sighting | None = None
    own: Record | None = None
    is_last_try: bool = False


def find_start(session: Session, question: Question, repro: Repro, own: Own | None, folder: Path) -> Start:
    """`folder` takes the lock files, should it come to comparing two environments."""
    if not is_about_releases(question):
        return Start(session, question, Scout(session, question, repro))
    families = _families(session, question, repro, own)
    if own:
        installed = [family for family in families if own.build_of(family)]
        families = installed + [family for family in families if family not in installed]
    histories = _histories(session, repro, families, "--package" if question.package else repro.name)
    family, builds = first = next(histories)
    if own and not own.build_of(family):  # the user's environment says nothing of a package that it lacks
        own = None
    if own:
        session = _like(session, repro, own, family)
    scout = Scout(session, question, repro)
    judge = judge_for(question.match, repro.judging)
    if repro.expectations and not (question.match or repro.judging.kinds):
        judge = known_judge(repro)
    if question.good or judge.criterion.pools or judge.criterion.relative:  # it takes a bisection to weigh such runs
        return Start(session, _asking(question, family, _python(scout, family, builds, own), question.bad), scout)
    mine = _run_own(session, repro, own, family, judge) if own and not question.bad else None
    if own and mine:
        judge = judge.with_bad_end([mine])
        if start := _from_own(scout, own, mine, first, judge, folder):
            return start
    more = islice(histories, 0 if question.bad else MOST_SUBJECTS - 1)
    return _search(scout, chain([first], more), judge, own, mine)


def _families(session: Session, question: Question, repro: Repro, own: Own | None) -> list[Family]:
    config = session.config
    if question.package:
        return [config.family_of(question.package)]
    unknown = unknown_imports(repro, config)
    snapshot = session.choices.like or (own.snapshot if own and unknown else None)
    if families := subjects(repro, config, snapshot, session.choices.extras):
        return families
    raise BadInput(
        f"{repro.filename} uses {abridge(unknown)}, and a name alone may be a stranger's package, so nothing was "
        "installed. Name the package with --package, or run this where it is installed."
    )


def _histories(
    session: Session, repro: Repro, families: list[Family], origin: str
) -> Iterator[tuple[Family, list[Build]]]:
    """Those that have builds, each read and announced only when its turn comes. Raises if none has."""
    problems = []
    for family in families:
        try:
            history = [] if family.is_python else session.history(family.name, origin)[1]
        except BadInput as problem:
            problems.append(str(problem))
            continue
        _announce(session, repro, family)
        yield family, history
    if len(problems) == len(families):
        raise BadInput("\n".join(problems))


def _like(session: Session, repro: Repro, own: Own, family: Family) -> Session:
    """Only for imports that nothing else would bring, since pins keep older builds from resolving."""
    unknown = unknown_imports(repro, session.config)
    if session.choices.like or not unknown or not (snapshot := own.snapshot):
        return session
    if not any(provides(pin.modules, tuple(unknown)) for pin in snapshot.pins if pin.package not in family.packages):
        return session
    choices = replace(session.choices, like=snapshot)
    cells = Cells(session.sources, choices, session.config.imports, session.terminal.warn)
    return replace(session, choices=choices, cells=cells)


def _announce(session: Session, repro: Repro, family: Family) -> None:
    name = "Python itself" if family.is_python else " or ".join(family.packages[::-1])
    session.terminal.show(f"Package: {name}, from {family.channel}" if family.channel else f"Package: {name}")
    for note in stand_in_notes(repro, family):
        session.terminal.warn(note)


def _releases(scout: Scout, family: Family, history: list[Build]) -> list[Build]:
    """Those to try: the one that the user called bad, or all that a bisection would search."""
    if family.is_python:
        return [Build.of_python("")]
    builds = [build for build in history if scout.session.choices.pre or not build.prerelease] or history
    if scout.question.bad:
        return [locate(scout.question.bad, family, history, builds, "--bad")]
    plain = [build for build in builds if not build.variant]
    return plain or [build for build in builds if build.variant == builds[-1].variant]


def _python(scout: Scout, family: Family, history: list[Build], own: Own | None) -> str | None:
    pythons = scout.pythons(family, _releases(scout, family, history), own.python if own else None)
    return pythons[0] if pythons else None


def _asking(question: Question, family: Family, python: str | None, bad: str | None) -> Question:
    return replace(question, package=family.name, python=None if family.is_python else python, bad=bad)


def _seen(scout: Scout, sighting: Sighting, mine: Record | None) -> Start:
    cell = sighting.cell
    question = _asking(scout.question, cell.family, cell.python, cell.build.version)
    if not cell.family.is_python:
        return Start(scout.session, question, scout, sighting, mine)
    # Bisecting the interpreter downloads its releases, so it keeps to those between a pass and the failure.
    passed = sorted((record.python for record in scout.tried if record.outcome == "clean"), key=python_order)
    older = [python for python in passed if python_order(python) < python_order(cell.build.version)]
    good = next(iter(older[-1:] or passed), None)
    return Start(scout.session, replace(question, good=good) if good else None, scout, sighting, mine)


def _run_own(session: Session, repro: Repro, own: Own, family: Family, judge: Judge) -> Record | None:
    """Its failure there, if it fails."""
    record = own.run(repro, family)
    where = f"Python {record.python}" if family.is_python else f"{own.build_of(family)}, Python {record.python}"
    ruling = judge.rule(record)
    what = ruling.word or record.description
    if record.verdict.refusal and not ruling.is_bad:
        what = f"the repro does not reach the code ({record.verdict.signature})"
    session.terminal.show(f"In your environment ({where}): {what}")
    return record if ruling.is_bad else None


def _from_own(
    scout: Scout, own: Own, mine: Record, history: tuple[Family, list[Build]], judge: Judge, folder: Path
) -> Start | None:
    """The user's build as it was released. If that passes, the cause is among their other packages."""
    family, builds = history
    session, installed = scout.session, own.build_of(family)
    same = [b for b in builds if installed and version_of(b.version) == version_of(installed.version)]
    if not same:
        return None
    if sighting := scout.look(family, same[-1:], [own.python], judge, described=True):
        return _seen(scout, sighting, mine)
    released = scout.tried[-1] if scout.tried else None
    if not (released and released.outcome == "clean"):
        return None
    if mine.flaky:
        return Start(session, _asking(scout.question, family, own.python, same[-1].version), scout, own=mine)
    names = (*scout.repro.imports, *scout.repro.tools)
    pins = own.snapshot.needed_for(mine.python, names, ()) if own.snapshot else {}
    theirs = released.environment.installed | {name: pin.version for name, pin in pins.items() if not pin.place}
    if theirs == released.environment.installed:
        return None
    session.terminal.show(f"{same[-1]} passes with the dependencies of its day, so yours are compared with those.")
    good = _write_lock(folder, scout.repro, "good", released.environment.installed)
    bad = _write_lock(folder, scout.repro, "bad", theirs)
    question = replace(scout.question, package=None, python=own.python, good=str(good), bad=str(bad))
    return Start(session, question, scout, own=mine)


def _write_lock(folder: Path, repro: Repro, side: str, versions: dict[str, str]) -> Path:
    written = Written(folder, repro.code_digest)
    path = first_free(folder / f"{Path(repro.filename).stem}-{side}.txt", written.is_free)
    written.write(path, "".join(f"{package}=={version}\n" for package, version in versions.items()))
    return path


def _search(
    scout: Scout, histories: Iterable[tuple[Family, list[Build]]], judge: Judge, own: Own | None, mine: Record | None
) -> Start:
    """Each subject in turn. Where none fails, the newest build gets bisect's retries, and today's dependencies."""
    session, question, repro = scout.session, scout.question, scout.repro
    described = bool(mine or question.match or question.bad or repro.judging.kinds or repro.expectations)
    fallback = last_try = None
    for family, history in histories:
        builds = _releases(scout, family, history)
        if not (pythons := scout.pythons(family, builds, own.python if own else None)):
            session.terminal.warn(f"no build of {family.name} has a wheel for a Python that is here. See --python.")
            continue
        before = len(scout.tried)
        sighting = scout.look(family, builds, pythons, judge, described=described)
        if sighting and sighting.sure:
            return _seen(scout, sighting, mine)
        fallback = fallback or sighting
        passed = [record for record in scout.tried[before:] if record.outcome == "clean"]
        if passed and not last_try and not family.is_python:
            python = next((python for python in pythons if passed[0].python.startswith(python)), pythons[0])
            last_try = _asking(question, family, python, passed[0].version)
        if scout.out_of_time:
            break
    if fallback:
        return _seen(scout, fallback, mine)
    if last_try and not question.bad:
        last_try = replace(last_try, seconds=min(question.seconds, SECOND_LOOK_SECONDS))
    return Start(session, last_try, scout, own=mine, is_last_try=True)
