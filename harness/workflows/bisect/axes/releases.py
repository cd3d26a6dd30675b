"""The releases of a package or a family, on one Python."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

from harness.model.builds import Build, Family
from harness.model.errors import BadInput, Inconclusive, Unavailable, abridge
from harness.model.repros import Cell, Repro
from harness.search.trail import BadEndPasses
from harness.sources.selection import is_prerelease, locate
from harness.workflows.bisect.axes.axis import AskedAxis
from harness.workflows.bisect.axes.builds import Builds
from harness.workflows.bisect.conclude import Conclusion
from harness.workflows.bisect.culprits import between_cells
from harness.workflows.bisect.inquiry import Inquiry, Result
from harness.workflows.bisect.question import Question
from harness.workflows.cells import TODAY
from harness.workflows.needs import stand_in_notes
from harness.workflows.session import Session


class Releases(Builds, AskedAxis):
    isolates = has_header = True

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

    def pursue(self, inquiry: Inquiry) -> Result:
        """Where the build is not the cause, goes on between two environments to find what is."""
        result = inquiry.search(self)
        if isinstance(result.stop, BadEndPasses):
            return self._with_todays_dependencies(inquiry, result)
        if not (pair := result.conclusion.environments):
            return result
        cause = between_cells(inquiry, *pair, result.same_bug)
        found, other = result.conclusion, cause.conclusion
        if not other.answered:
            return replace(result, conclusion=replace(found, notes=(*found.notes, other.sentence)))
        changes = (*found.changes, *other.changes)
        notes = (*found.notes, *other.notes) if found.changes else (found.sentence, *other.notes)
        sentence = " ".join(change.sentence for change in changes)
        return replace(cause, conclusion=Conclusion(sentence, True, changes, notes, other.exhibit))

    def _with_todays_dependencies(self, inquiry: Inquiry, result: Result) -> Result:
        """A build that is fine as it was released may fail with what it resolves to now."""
        trail = result.search.trail
        ran = [position for position in result.search.span if trail.tally(position).good]
        position = max(ran, default=None) if self.bad is None else self.bad
        if position is None or not (dated := self.cell(position)).dated:
            return result
        today = replace(dated, dated=False, options=(*dated.options, TODAY))
        try:
            if inquiry.bench.backend.resolve(dated).versions == inquiry.bench.backend.resolve(today).versions:
                return result
        except (Unavailable, Inconclusive):
            return result
        inquiry.bench.say(f"{dated.build} is not bad with the dependencies of its day. Trying today's.")
        cause = between_cells(inquiry, dated, today, None)
        found = result.conclusion
        if isinstance(cause.stop, BadEndPasses):
            return replace(
                result, conclusion=replace(found, notes=("With today's dependencies it is not bad either.",))
            )
        note = f"{dated.build} is fine with the dependencies of its day, and fails with today's."
        notes = (note, *cause.conclusion.notes) if cause.conclusion.changes else (found.sentence,)
        return replace(cause, conclusion=replace(cause.conclusion, notes=notes))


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
    for note in stand_in_notes(repro, family):
        session.terminal.warn(note)
    if not repro.applies_to(family, stand_ins=True) and (
        family.configured or not (question.repro or session.choices.staging.command)
    ):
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
