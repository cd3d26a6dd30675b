"""The packages that a triage may be about, and what the user's environment adds to their cells."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from harness.axes.question import Question
from harness.builds.cells import Cells
from harness.builds.needs import stand_in_notes
from harness.builds.subjects import provides, subjects, unknown_imports
from harness.model.builds import Build
from harness.model.errors import BadInput, abridge
from harness.model.families import Family
from harness.model.repros import Repro, name_of
from harness.workflows.session import Session
from harness.workflows.triage.own import Own

History = tuple[Family, list[Build]]


def families_of(session: Session, question: Question, repro: Repro, own: Own | None) -> list[Family]:
    """The likeliest first: the option's alone; else the claim's, and then those that the user has installed."""
    config = session.config
    if question.package:
        return [config.family_of(question.package)]
    unknown = unknown_imports(repro, config)
    snapshot = session.choices.like or (own.snapshot if own and unknown else None)
    families = subjects(repro, config, snapshot, session.choices.extras)
    if own:
        families.sort(key=lambda family: not own.build_of(family))
    if claimed := _claimed(session, repro, families):
        families = [claimed, *(family for family in families if family.name != claimed.name and not family.is_python)]
    if families:
        return families
    raise BadInput(
        f"{repro.filename} uses {abridge(unknown)}, and a name alone may be a stranger's package, so nothing was "
        "installed. Name the package with --package, or run this where it is installed."
    )


def _claimed(session: Session, repro: Repro, families: list[Family]) -> Family | None:
    """A stranger's word installs only what the configuration knows."""
    if not repro.claim.package:
        return None
    config = session.config
    family = config.family_of(repro.claim.package)
    is_known = family in families or family.configured or family.name in map(name_of, config.imports.values())
    if repro.issue and not (is_known or family.is_python):
        return None
    # A runtime moves in step with its compiler, so that one's history is the one to search.
    return next((each for each in families if family.name in (partner.name for partner in each.partners)), family)


def histories_of(session: Session, repro: Repro, families: Iterable[Family], origin: str) -> Iterator[History]:
    """Those that have builds, each read and announced only when its turn comes. Raises if none has."""
    problems, has_any = [], False
    for family in families:
        try:
            history = [] if family.is_python else session.history(family.name, origin)[1]
        except BadInput as problem:
            problems.append(str(problem))
            continue
        announce(session, repro, family)
        has_any = True
        yield family, history
    if not has_any:
        raise BadInput("\n".join(problems))


def like_own(session: Session, repro: Repro, own: Own, family: Family) -> Session:
    """Only for imports that nothing else would bring, since pins keep older builds from resolving."""
    unknown = unknown_imports(repro, session.config)
    if session.choices.like or not unknown or not (snapshot := own.snapshot):
        return session
    if not any(provides(pin.modules, tuple(unknown)) for pin in snapshot.pins if pin.package not in family.packages):
        return session
    choices = replace(session.choices, like=snapshot)
    cells = Cells(session.sources, choices, session.config.imports, session.terminal.warn)
    return replace(session, choices=choices, cells=cells)


def announce(session: Session, repro: Repro, family: Family) -> None:
    name = "Python itself" if family.is_python else " or ".join(family.packages[::-1])
    session.terminal.show(f"Package: {name}, from {family.channel}" if family.channel else f"Package: {name}")
    for note in stand_in_notes(repro, family):
        session.terminal.warn(note)
