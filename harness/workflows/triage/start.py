"""From a file alone to a question that `bisect` can answer: the package, a bad build and a Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from harness.model.builds import PYTHON, Build, Family, python_order, version_of
from harness.model.errors import BadInput, abridge
from harness.model.records import Record
from harness.model.repros import Repro
from harness.search import criteria
from harness.search.criteria import Criterion
from harness.sources.selection import locate
from harness.system.files import write_atomic
from harness.workflows.bisect.axes.locks import Locks
from harness.workflows.bisect.axes.pythons import Pythons
from harness.workflows.bisect.question import Question
from harness.workflows.cells import Cells
from harness.workflows.needs import stand_in_notes
from harness.workflows.session import Session
from harness.workflows.triage.own import Own
from harness.workflows.triage.scout import Scout, Sighting
from harness.workflows.triage.subjects import provides, subjects, unknown_imports

MOST_SUBJECTS = 3
SECOND_LOOK_SECONDS = 20.0


@dataclass(frozen=True)
class Start:
    """`question` is None if there is nothing to bisect. With no `sighting`, it is the user's own or a last try.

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
    if Locks.answers(question) or Pythons.answers(question):
        return Start(session, question, Scout(session, question, repro))
    families = _families(session, question, repro, own)
    own = own if own and any(map(own.build_of, families)) else None
    if own:
        installed = [family for family in families if own.build_of(family)]
        families = [*installed, *(family for family in families if family not in installed)]
    histories = _histories(session, repro, families, "--package" if question.package else repro.name)
    family, builds = first = next(histories)
    own = own if own and own.build_of(family) else None
    if own:
        session = _like(session, repro, own, family)
    scout = Scout(session, question, repro)
    criterion = criteria.asked(question.match, repro.judging)
    if repro.expectations and not (question.match or repro.judging.kinds):
        criterion = criteria.known(repro)
    if question.good or criterion.pools or criterion.relative:  # it takes a bisection to weigh such runs
        return Start(session, _asking(question, family, _python(scout, family, builds, own), question.bad), scout)
    mine = _run_own(session, repro, own, family, criterion) if own and not question.bad else None
    if own and mine:
        criterion = criterion.with_bad_end([mine])
        if start := _from_own(scout, own, mine, first, criterion, folder):
            return start
    more = islice(histories, 0 if question.bad else MOST_SUBJECTS - 1)
    return _search(scout, chain([first], more), criterion, own, mine)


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
            history = [] if family is PYTHON else session.history(family.name, origin)[1]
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
    name = "Python itself" if family is PYTHON else " or ".join(family.packages[::-1])
    session.terminal.show(f"Package: {name}{', from conda-forge' if family.conda else ''}")
    for note in stand_in_notes(repro, family):
        session.terminal.warn(note)


def _releases(scout: Scout, family: Family, history: list[Build]) -> list[Build]:
    """Those to try: the one that the user called bad, or all that a bisection would search."""
    if family is PYTHON:
        return [Build(PYTHON.name, "")]
    builds = [build for build in history if scout.session.choices.pre or not build.prerelease] or history
    if scout.question.bad:
        return [locate(scout.question.bad, family, history, builds, "--bad")]
    return [build for build in builds if not build.variant] or [b for b in builds if b.variant == builds[-1].variant]


def _python(scout: Scout, family: Family, history: list[Build], own: Own | None) -> str | None:
    pythons = scout.pythons(family, _releases(scout, family, history), own.python if own else None)
    return pythons[0] if pythons else None


def _asking(question: Question, family: Family, python: str | None, bad: str | None) -> Question:
    return replace(question, package=family.name, python=None if family is PYTHON else python, bad=bad)


def _seen(scout: Scout, sighting: Sighting, mine: Record | None) -> Start:
    cell = sighting.cell
    question = _asking(scout.question, cell.family, cell.python, cell.build.version)
    if cell.family is not PYTHON:
        return Start(scout.session, question, scout, sighting, mine)
    # Bisecting the interpreter downloads its releases, so it keeps to those between a pass and the failure.
    passed = sorted((record.python for record in scout.tried if record.outcome == "clean"), key=python_order)
    older = [python for python in passed if python_order(python) < python_order(cell.build.version)]
    good = next(iter(older[-1:] or passed), None)
    return Start(scout.session, replace(question, good=good) if good else None, scout, sighting, mine)


def _run_own(session: Session, repro: Repro, own: Own, family: Family, criterion: Criterion) -> Record | None:
    """Its failure there, if it fails."""
    record = own.run(repro, family)
    where = f"{own.build_of(family)}, Python {record.python}" if family is not PYTHON else f"Python {record.python}"
    is_bad = criterion.shows_bug(record)
    what = criterion.word if is_bad and not record.failed else record.description
    what = f"the repro does not reach the code ({record.signature})" if record.refusal and not is_bad else what
    session.terminal.show(f"In your environment ({where}): {what}")
    return record if is_bad else None


def _from_own(
    scout: Scout, own: Own, mine: Record, history: tuple[Family, list[Build]], criterion: Criterion, folder: Path
) -> Start | None:
    """The user's build as it was released. If that passes, the cause is among their other packages."""
    family, builds = history
    session, installed = scout.session, own.build_of(family)
    same = [b for b in builds if installed and version_of(b.version) == version_of(installed.version)]
    if not same:
        return None
    if sighting := scout.look(family, same[-1:], [own.python], criterion, described=True):
        return _seen(scout, sighting, mine)
    released = scout.tried[-1] if scout.tried else None
    if not (released and released.outcome == "clean"):
        return None
    if mine.flaky:
        return Start(session, _asking(scout.question, family, own.python, same[-1].version), scout, own=mine)
    names = (*scout.repro.imports, *scout.repro.tools)
    pins = own.snapshot.needed_for(mine.python, names, ()) if own.snapshot else {}
    theirs = released.installed | {name: pin.version for name, pin in pins.items() if not pin.place}
    if theirs == released.installed:
        return None
    session.terminal.show(f"{same[-1]} passes with the dependencies of its day, so yours are compared with those.")
    locks = []
    for name, versions in (("good", released.installed), ("bad", theirs)):
        locks.append(folder / f"{Path(scout.repro.filename).stem}-{name}.txt")
        write_atomic(locks[-1], "".join(f"{package}=={version}\n" for package, version in versions.items()))
    question = replace(scout.question, package=None, python=own.python, good=str(locks[0]), bad=str(locks[1]))
    return Start(session, question, scout, own=mine)


def _search(
    scout: Scout,
    histories: Iterable[tuple[Family, list[Build]]],
    criterion: Criterion,
    own: Own | None,
    mine: Record | None,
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
        sighting = scout.look(family, builds, pythons, criterion, described=described)
        if sighting and sighting.sure:
            return _seen(scout, sighting, mine)
        fallback = fallback or sighting
        passed = [record for record in scout.tried[before:] if record.outcome == "clean"]
        if passed and not last_try and family is not PYTHON:
            python = next((python for python in pythons if passed[0].python.startswith(python)), pythons[0])
            last_try = _asking(question, family, python, passed[0].version)
        if scout.out_of_time:
            break
    if fallback:
        return _seen(scout, fallback, mine)
    if last_try and not question.bad:
        last_try = replace(last_try, seconds=min(question.seconds, SECOND_LOOK_SECONDS))
    return Start(session, last_try, scout, own=mine, is_last_try=True)
