"""The releases of a package or a family, on one Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import Self

from harness.model.builds import Build, Family, came_out_before, version_of
from harness.model.errors import BadInput, Inconclusive, abridge
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.search.trail import Point
from harness.sources.commits import commit_of, compare_link
from harness.sources.selection import is_prerelease, locate
from harness.system.text import count
from harness.workflows.bisect.axes.axis import Axis, Side
from harness.workflows.bisect.question import Question
from harness.workflows.session import Session


class Releases(Axis):
    """`left_out` are the pre-releases that could have been searched too."""

    def __init__(
        self,
        family: Family,
        builds: list[Build],
        cell: Callable[[Build], Cell],
        python: str,
        ends: tuple[Build | None, Build | None],
        left_out: list[Build],
    ) -> None:
        self._family, self._builds, self._cell, self._left_out = family, builds, cell, left_out
        self.name, self.python = family.name, python
        self.scope = f"on Python {python}, in {count(len(builds), 'build')} of {family.name}"
        self.points = [Point(b.version, str(b), b.order[:-1], _out_before(b, builds)) for b in builds]
        self.good, self.bad = (builds.index(end) if end else None for end in ends)

    @classmethod
    def answers(cls, question: Question) -> bool:
        return True

    @classmethod
    def ask(cls, session: Session, question: Question, repro: Repro) -> Self:
        config, backend = session.config, session.measurer.backend
        python = session.python(question.python or config.bisect_python or config.pythons[-1])
        family, history = _history(session, question, repro)
        pre = session.choices.pre or is_prerelease(question.good) or is_prerelease(question.bad)
        builds = [build for build in history if pre or not build.prerelease] or history

        def bare(build: Build) -> Cell:
            return Cell(repro, python, build, family, repro.budget)

        interpreter = backend.interpreter(bare(builds[-1]))
        fitting = {build for build in history if backend.fits(bare(build))}
        usable = [build for build in builds if build in fitting]
        good, bad = _locate_ends(question, family, history, usable, session.catalog.doubt(family))
        variant = _variant(good, bad, usable or builds)
        if others := sorted({f"+{build.variant}" for build in builds if build.variant not in variant} - {"+"}):
            session.terminal.warn(
                f"leaving out {abridge(others)}: a variant is a history of its own, chosen by a bound"
            )
        history, builds, usable = ([b for b in some if b.variant in variant] for some in (history, builds, usable))
        listed = abridge([build.version for build in usable]) or "none"
        exist = f"Builds with wheels for Python {interpreter.minor}: {listed}. {family.note}".strip()
        if good and good == bad:
            raise BadInput(f"--good and --bad are the same build, {good}. {exist}")
        for build in filter(None, (good, bad) if usable or good or bad else builds[-1:]):
            if build not in fitting and not build.doubt:
                raise BadInput(
                    f"--python: {build} has no wheel for Python {interpreter.minor} here; its wheels are for: "
                    f"{abridge(backend.made_for(build)) or 'none'}. {exist}"
                )
        session.results.note_history(family.name, builds)
        make = session.cells.make
        left_out = [build for build in history if build in fitting and build not in builds]
        return cls(
            family,
            builds,
            lambda b: make(repro, python, family, b, question.features),
            interpreter.version,
            (good, bad),
            left_out,
        )

    def cell(self, position: int) -> Cell:
        return self._cell(self._builds[position])

    def side(self, position: int, record: Record) -> Side:
        build = self._builds[position]
        commit = commit_of(build, self._family, record.commit)
        return Side(build.package, build.version, build.released and build.released[:10], commit, build.yanked)

    def link(self, older: Side, newer: Side) -> str | None:
        return compare_link(self._family, older.commit, newer.commit)

    def remarks(self, older: int, newer: int) -> list[str]:
        low, high = self._builds[older].order, self._builds[newer].order
        if between := sum(low < build.order < high for build in self._left_out):
            return [f"{count(between, 'pre-release')} between these two could narrow the answer: add --pre."]
        return []


def _out_before(build: Build, builds: list[Build]) -> frozenset[int]:
    if not any(version_of(build.version).release[2:]):  # only a patch release can be a backport
        return frozenset()
    return frozenset(position for position, other in enumerate(builds) if came_out_before(other, build))


def _variant(good: Build | None, bad: Build | None, builds: list[Build]) -> set[str]:
    """`+cpu` and `+cu121` are not steps of one history. A plain release and a local build of it can be."""
    named = {end.variant for end in (good, bad) if end}
    if len(named - {""}) > 1:
        raise BadInput(f"--good {good} and --bad {bad} are different variants. Give two builds of one.")
    return named or {"" if any(not build.variant for build in builds) else builds[-1].variant}


def _history(session: Session, question: Question, repro: Repro) -> tuple[Family, list[Build]]:
    config = session.config
    if not (package := question.package or config.bisect_package):
        raise BadInput("give --package, or set it under bisect in matrix.yaml.")
    family, history = session.history(package, "--package" if question.package else config.bisect_origin)
    if not repro.applies_to(family) and (family.configured or not (question.repro or session.choices.staging.command)):
        raise BadInput(
            f"{repro.name} needs {', '.join(repro.needs)}, which {family.name} lacks. See --repro and --package."
        )
    return family, history


def _locate_ends(
    question: Question, family: Family, history: list[Build], usable: list[Build], doubt: str | None
) -> tuple[Build | None, Build | None]:
    """With a `doubt` about the history, a bound that is not in it may be no mistake."""
    try:
        good, bad = (
            locate(bound, family, history, usable, option) if bound else None
            for option, bound in (("--good", question.good), ("--bad", question.bad))
        )
    except BadInput:
        if doubt:
            raise Inconclusive(doubt) from None
        raise
    return good, bad
