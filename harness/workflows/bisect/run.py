"""A whole bisection, from the user's words to an answer."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import partial

from harness.config.corpus import find_repro
from harness.environments.tags import best_wheel
from harness.model.builds import Build, Interpreter
from harness.model.errors import BadInput, Inconclusive, abridge
from harness.model.records import Bisection, Change, Record
from harness.report.files import import_ahead
from harness.search.observations import Tally
from harness.sources.selection import is_prerelease, locate
from harness.system.text import count
from harness.workflows.bisect import answer, ends
from harness.workflows.bisect.header import corpus_header
from harness.workflows.bisect.isolate import isolate, prepare
from harness.workflows.bisect.narrow import Narrowing, Reach
from harness.workflows.bisect.trail import NoAnswer, Trail
from harness.workflows.session import Session


@dataclass(frozen=True)
class Question:
    good: str | None = None
    bad: str | None = None
    package: str | None = None
    repro: str | None = None
    python: str | None = None
    match: str | None = None
    flaky: bool = False
    confidence: float = 0.99
    seconds: float = 600.0


@dataclass
class Findings:
    """`failure` and `passing` are the records on either side of the first change, for a bug report."""

    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    answered: bool = True
    failure: Record | None = None
    passing: Record | None = None
    header: str | None = None


def bisect(session: Session, question: Question) -> tuple[Bisection, Findings, Trail]:
    trail, history = _prepare(session, question)
    interpreter = session.measurer.interpreters.find(trail.python)
    pre = session.pre or session.nightly or is_prerelease(question.good) or is_prerelease(question.bad)
    builds = [build for build in history if pre or not build.prerelease] or history
    good, bad = _bounds(trail, question, history, builds, interpreter)
    session.results.note_history(trail.family.name, builds)
    left_out = [build for build in set(history) - set(builds) if best_wheel(build.wheels, interpreter)]

    bounds = " ".join(f"--{name} {end.version}" for name, end in (("good", good), ("bad", bad)) if end)
    scope = f"{count(len(builds), 'build')} of {trail.family.name}"
    session.terminal.say(f"Bisecting {trail.repro.name} on Python {interpreter.version}, in {scope}. {bounds}".strip())
    import_ahead()
    try:
        findings = _search(trail, question, builds, good, bad, left_out)
        sentence = " ".join(change.sentence for change in findings.changes) or findings.notes.pop(0)
    except NoAnswer as why:
        findings, sentence = Findings(answered=False), str(why)
    bisection = Bisection(
        repro=trail.repro.name,
        family=trail.family.name,
        python=interpreter.version,
        answer=sentence,
        answered=findings.answered,
        changes=tuple(findings.changes),
        trail=trail.steps(),
        notes=(*findings.notes, *session.catalog.warnings),
        bounds=bounds,
    )
    session.results.add_bisection(bisection)
    session.finish()
    return bisection, findings, trail


def _prepare(session: Session, question: Question) -> tuple[Trail, list[Build]]:
    config = session.config
    wanted, package = question.repro or config.bisect_repro, question.package or config.bisect_package
    if not wanted or not package:
        raise BadInput(f"give --{'package' if wanted else 'repro'}, or set it under bisect in matrix.yaml.")
    repro = find_repro(wanted, config.corpus, "--repro" if question.repro else config.bisect_origin)
    family = config.family_of(package)
    if not repro.applies_to(family) and (family.configured or not question.repro):
        session.history(package, "--package")  # an unknown package is the better explanation
        raise BadInput(
            f"{repro.name} needs {', '.join(repro.needs)}, which {family.name} lacks. See --repro and --package."
        )
    python = question.python or config.bisect_python or config.pythons[-1]
    python = os.path.abspath(python) if "/" in python else python
    session.check_python(python)
    for notice in repro.notices:
        session.terminal.warn(notice)
    _, history = session.history(package, "--package" if question.package else config.bisect_origin)
    return Trail(session, repro, python, family, question.match), history


def _bounds(
    trail: Trail, question: Question, history: list[Build], builds: list[Build], interpreter: Interpreter
) -> tuple[Build | None, Build | None]:
    family = trail.family
    usable = [build for build in builds if best_wheel(build.wheels, interpreter)]
    exist = f"Builds with wheels for Python {interpreter.minor}: {abridge([b.version for b in usable]) or 'none'}."
    try:
        good, bad = (
            locate(bound, family, history, usable, option) if bound else None
            for option, bound in (("--good", question.good), ("--bad", question.bad))
        )
    except BadInput:
        if doubt := trail.session.catalog.doubt(family):
            raise Inconclusive(doubt) from None
        raise
    if good and good == bad:
        raise BadInput(f"--good and --bad are the same build, {good}. {exist} {family.note}".strip())
    for build in filter(None, (good, bad) if usable or good or bad else builds[-1:]):
        if build not in usable and not build.doubt:
            offered = abridge(sorted({wheel.filename.split("-")[-3] for wheel in build.wheels})) or "none"
            raise BadInput(
                f"--python: {build} has no wheel for Python {interpreter.minor} here; its wheels are for: "
                f"{offered}. {exist} {family.note}".strip()
            )
    return good, bad


def _search(
    trail: Trail, question: Question, builds: list[Build], good: Build | None, bad: Build | None, left_out: list[Build]
) -> Findings:
    if good and bad:
        first, last = sorted(map(builds.index, (good, bad)))
        trail.recall(builds[first : last + 1])
        reaches = [Reach(builds.index(good) == last, good, outward=False)]
    else:
        trail.recall(builds[builds.index(good) if good else 0 :])
        reaches = [Reach(False, good), Reach(True)]

    def narrowing(anchor: Build) -> Narrowing:
        limits = question.confidence, question.seconds, question.flaky
        return Narrowing(trail, builds, anchor, reaches, *limits, on_pair=partial(prepare, trail))

    if bad:
        narrowing(bad).foresee({bad: Tally(fails=1)} | ({good: Tally(passes=1)} if good else {}))
    ends.run_ends(trail, list(filter(None, (good, bad))))
    if bad:
        ends.establish_bad(trail, bad, good, question.seconds)
    else:
        bad = ends.hunt(trail, builds[builds.index(good) + 1 if good else 0 :], good, flaky=question.flaky)
    if good:
        ends.establish_good(trail, good)
    return _conclude(narrowing(bad), left_out)


def _conclude(search: Narrowing, left_out: list[Build]) -> Findings:
    trail, findings = search.trail, Findings()
    for reach, edge in zip(search.reaches, search.run(), strict=True):
        bad = search.builds[edge.bad]
        if edge.good is None:
            findings.changes.append(answer.open_change(search, edge, newer=reach.newer))
            findings.failure = findings.failure or trail.failure(bad)
            continue
        good = search.builds[edge.good]
        sure = edge.confidence is None or edge.confidence >= search.confidence
        isolation = isolate(trail, good, bad, flaky=search.flaky, seconds=search.seconds) if sure else None
        findings.answered &= sure
        if isolation and isolation.innocent:
            pair = f"{good.version} passes and {bad.version} fails"
            findings.notes.insert(0, f"The build is not the cause, although {pair}. {isolation.note}")
            findings.answered = False
            continue
        findings.changes.append(answer.closed_change(search, edge, left_out, isolation.note if isolation else ""))
        if not findings.passing:
            findings.failure, findings.passing = trail.failure(bad), trail.summary(good)
        low, high = sorted((edge.bad, search.builds.index(search.anchor)))
        if not search.flaky and (again := [b.version for b in search.builds[low:high] if trail.tally(b).good]):
            findings.notes.append(f"The bug comes and goes: {abridge(again)} ran well, so there are more changes.")
    if findings.changes and not trail.repro.expectations:
        findings.header = corpus_header(trail, search.builds, flaky=trail.flaky)
    return findings
