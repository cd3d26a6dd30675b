"""The releases of a package or a family, on one Python."""

from __future__ import annotations

from harness.axes.question import Question, Workspace, usual_python
from harness.axes.versions import Versions
from harness.builds.needs import stand_in_notes
from harness.builds.selection import is_prerelease, locate
from harness.environments.backends import made_for
from harness.model.builds import Build
from harness.model.errors import BadInput, Inconclusive, abridge
from harness.model.families import Family
from harness.model.repros import Cell, Repro


class Releases(Versions):
    """The axis of published builds, each with the dependencies of its day."""

    is_published = True


def make_axis(session: Workspace, question: Question, repro: Repro) -> Releases:
    python = session.python(question.python or usual_python(session.config))
    family, history = _history(session, question, repro)
    with_pre = session.choices.pre or is_prerelease(question.good) or is_prerelease(question.bad)
    builds = [build for build in history if with_pre or not build.prerelease] or history

    def bare(build: Build) -> Cell:
        return Cell(repro, python, build, family, repro.budget)

    interpreter = session.backends.interpreter(bare(builds[-1]))
    fitting = {build for build in history if session.backends.fits(bare(build))}
    usable = [build for build in builds if build in fitting]
    good, bad = _locate_ends(session, question, family, history, usable)

    variants = _variants(good, bad, usable or builds)
    others = sorted({f"+{build.variant}" for build in builds if build.variant and build.variant not in variants})
    if others:
        session.terminal.warn(f"leaving out {abridge(others)}: a variant is a history of its own, chosen by a bound")
    builds = [build for build in builds if build.variant in variants]
    usable = [build for build in builds if build in fitting]

    listed = abridge([build.version for build in usable]) or "none"
    exist = f"Builds with wheels for Python {interpreter.minor}: {listed}. {family.note}".strip()
    if good and good == bad:
        raise BadInput(f"--good and --bad are the same build, {good}. {exist}")
    needed = [end for end in (good, bad) if end]
    if not needed and not usable:
        needed = builds[-1:]  # none can run, and the newest is the one to explain that by
    for build in needed:
        if build not in fitting and not build.doubt:
            raise BadInput(
                f"--python: {build} has no wheel for Python {interpreter.minor} here; its wheels are for: "
                f"{abridge(made_for(build)) or 'none'}. {exist}"
            )

    session.results.note_history(family.name, builds)
    left_out = [build for build in history if build.variant in variants and build in fitting and build not in builds]

    def cell_of(build: Build) -> Cell:
        return session.cells.make(repro, python, family, build, question.features)

    return Releases(family, builds, cell_of, python=interpreter.version, good=good, bad=bad, left_out=left_out)


def _history(session: Workspace, question: Question, repro: Repro) -> tuple[Family, list[Build]]:
    config = session.config
    package = question.package or config.bisect_package
    if not package:
        raise BadInput("give --package, or set it under bisect in matrix.yaml.")
    family, history = session.history(package, "--package" if question.package else config.bisect_origin)
    for note in stand_in_notes(repro, family):
        session.terminal.warn(note)
    # Nothing says what a package outside matrix.yaml offers, so a repro that the user chose is taken to suit it.
    is_trusted = not family.configured and (question.repro or session.choices.staging.command)
    if not (is_trusted or repro.applies_to(family, stand_ins=True)):
        raise BadInput(
            f"{repro.name} needs {', '.join(repro.needs)}, which {family.name} lacks. See --repro and --package."
        )
    return family, history


def _locate_ends(
    session: Workspace, question: Question, family: Family, history: list[Build], usable: list[Build]
) -> tuple[Build | None, Build | None]:
    try:
        good = locate(question.good, family, history, usable, "--good") if question.good else None
        bad = locate(question.bad, family, history, usable, "--bad") if question.bad else None
    except BadInput:
        # If the history could not be read in full, a bound that is not in it may be no mistake.
        if doubt := session.sources.doubt(family):
            raise Inconclusive(doubt) from None
        raise
    return good, bad


def _variants(good: Build | None, bad: Build | None, builds: list[Build]) -> set[str]:
    """`+cpu` and `+cu121` are not steps of one history. A plain release and a local build of it can be."""
    named = {end.variant for end in (good, bad) if end}
    if len(named - {""}) > 1:
        raise BadInput(f"--good {good} and --bad {bad} are different variants. Give two builds of one.")
    if named:
        return named
    return {builds[-1].variant} if all(build.variant for build in builds) else {""}
