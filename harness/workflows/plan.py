"""From a profile and options to a list of cells."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from harness.builds.needs import stand_in_notes
from harness.builds.selection import Selector, locate, select
from harness.config.corpus import load_corpus
from harness.config.repro import load_command
from harness.model.builds import PYTHON, Build, Family, minor_of, python_order, version_of
from harness.model.errors import BadInput, Inconclusive, Unavailable, suggest
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.model.settings import MAX_CELLS, Config, Profile
from harness.search import criteria
from harness.workflows.edges import HEAVY_MB, covering, edge_builds, telling_pythons
from harness.workflows.session import Session

HEAVY_SECONDS = 3.0


@dataclass(frozen=True)
class Request:
    """Each list that is given replaces the profile's."""

    profile: str | None = None
    repros: tuple[str, ...] = ()
    pythons: tuple[str, ...] = ()
    builds: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    workarounds: bool | None = None


@dataclass(frozen=True)
class Plan:
    """`errors` are about corpus files that could not be read."""

    cells: list[Cell]
    workarounds: bool = False
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Chosen:
    """A build that a selector matched, and the extras that it named."""

    build: Build
    family: Family
    features: tuple[str, ...]
    is_latest: bool = False


def choose_profile(config: Config, request: Request) -> Profile:
    name = request.profile or "default"
    if name not in config.profiles and (request.profile or not (request.builds or request.repros)):
        choices = suggest(name, config.profiles) or " Give --build, or add profiles to matrix.yaml."
        raise BadInput(f"--profile: unknown profile '{name}'.{choices}")
    return config.profiles.get(name, Profile())


def make_plan(session: Session, profile: Profile, request: Request) -> Plan:
    config = session.config
    staging = session.choices.staging
    wanted = dict.fromkeys(request.repros, "--repro") or ({} if staging.command else profile.repros)
    is_named = bool(wanted or staging.command)
    repros, errors = (_named_repros(session, wanted), []) if is_named else load_corpus(config.corpus, staging)
    pythons = list(dict.fromkeys(map(session.python, request.pythons or profile.pythons or config.pythons)))
    selectors = dict.fromkeys(request.builds, "--build") or profile.builds
    if is_named and not (request.builds or request.profile) and all(map(_needs_no_build, repros)):
        selectors = {PYTHON.name: "--build"}
    builds = _builds(session, selectors, repros, is_named=is_named)

    def applies(repro: Repro, family: Family) -> bool:  # nothing is known of a package outside the families
        return repro.applies_to(family, stand_ins=is_named) or (is_named and not family.configured)

    pairs = [(repro, choice) for choice in builds for repro in repros if applies(repro, choice.family)]
    if len(pairs) * len(pythons) > MAX_CELLS:
        raise BadInput(f"that is {len(pairs) * len(pythons):,} cells, and the limit is {MAX_CELLS:,}. Select fewer.")
    if not pairs:
        needs = ", ".join(sorted({need for repro in repros for need in repro.needs}))
        why = f"They need: {needs}." if repros else f"{config.corpus} has none that can be read."
        raise BadInput("\n".join([*errors, f"no repro applies to these builds. {why} Give --repro or --build."]))
    for repro in repros:
        for notice in repro.notices if is_named else ():
            session.terminal.warn(notice)
        if request.repros and not any(repro is paired for paired, _ in pairs):
            session.terminal.warn(f"{repro.name} needs {', '.join(repro.needs)}, which none of these builds offer")
    by_edges = profile.edges and not request.builds
    if by_edges:
        pairs = _at_edges(session, pairs, pythons)
    pairs = _with_baselines(session, pairs)
    make = session.cells.make
    for repro, choice in pairs:
        for note in stand_in_notes(repro, choice.family):
            session.terminal.warn(note)
    cells = [make(repro, python, c.family, c.build, c.features) for repro, c in pairs for python in pythons]
    if by_edges and not request.pythons:
        cells = _on_telling_pythons(session, cells, pythons, {choice.build for choice in builds})
    cells = [_with_own_python(session, cell) if cell.family is PYTHON else cell for cell in cells]
    workarounds = profile.workarounds and not request.builds if request.workarounds is None else request.workarounds
    return Plan(shard(cells, *request.shard) if request.shard else cells, workarounds, errors)


def _needs_no_build(repro: Repro) -> bool:
    """Whether it is a script that surely uses nothing but the standard library."""
    may_reach_further = re.search(r"import_module|__import__|subprocess|environ|metadata|exec|os\.system", repro.source)
    return not (repro.command or repro.needs or repro.imports or repro.requirements or may_reach_further)


def _with_own_python(session: Session, cell: Cell) -> Cell:
    """The cell, with its interpreter as its build."""
    try:
        version = session.backends.interpreter(cell).version
        if version == minor_of(version):
            version = session.backends.resolve(cell).interpreter.version
    except (Unavailable, Inconclusive):
        version = os.path.basename(cell.python)
    return replace(cell, build=Build(PYTHON.name, version))


def _at_edges(session: Session, pairs: list[tuple[Repro, Chosen]], pythons: list[str]) -> list[tuple[Repro, Chosen]]:
    """In each family, a repro's own edges replace the profile's pins. One that expects nothing has no edges."""
    families: dict[object, list[tuple[Repro, Chosen]]] = defaultdict(list)
    for repro, choice in pairs:
        families[repro.name, choice.family.name].append((repro, choice))
    found = []
    for group in families.values():
        repro, choice = group[0]
        if not repro.expectations or choice.family is PYTHON or session.catalog.doubt(choice.family):
            found += group
            continue
        _, history = session.history(choice.family.name, "the profile")
        releases = [
            build
            for build in history
            if not (build.prerelease or build.yanked) and _has_a_python(session, repro, choice.family, build, pythons)
        ]
        builds = {*edge_builds(repro, releases, pythons), *(each.build for _, each in group if each.is_latest)}
        found += [(repro, replace(choice, build=build)) for build in sorted(builds, key=lambda build: build.order)]
    return found


def _has_a_python(session: Session, repro: Repro, family: Family, build: Build, pythons: list[str]) -> bool:
    for python in pythons:
        with suppress(Unavailable):
            cell = Cell(repro, python, build, family, 0)
            if session.backends.fits(cell) and session.backends.interpreter(cell).satisfies(repro.requires_python):
                return True
    return False


def _on_telling_pythons(session: Session, cells: list[Cell], pythons: list[str], listed: set[Build]) -> list[Cell]:
    """`listed` are the profile's own builds."""
    named: dict[object, dict[Build, dict[str, Cell]]] = defaultdict(lambda: defaultdict(dict))
    for cell in cells:
        named[cell.repro.name, cell.family.name][cell.build][cell.python] = cell
    kept = []
    for builds in named.values():
        for build, row in builds.items():
            repro, can_run = row[pythons[0]].repro, partial(_can_run, session, row)
            telling = telling_pythons(repro, pythons, list(builds), can_run, wide=build in listed)
            kept += [cell for cell in row.values() if cell.python in telling or not repro.expectations]
    return kept


def _can_run(session: Session, row: dict[str, Cell], python: str) -> bool:
    try:
        session.backends.check(row[python])
    except (Unavailable, Inconclusive):
        return False
    return True


def _with_baselines(session: Session, pairs: list[tuple[Repro, Chosen]]) -> list[tuple[Repro, Chosen]]:
    """Adds the build that a repro compares the others with, where it is not among them."""
    compared = {(repro.name, choice.family.name): (repro, choice) for repro, choice in pairs if repro.judging.good}
    for repro, choice in compared.values():
        family, history = session.history(choice.family.name, "--good")
        good = locate(repro.judging.good or "", family, history, history, f"the good build of {repro.name}")
        if not any(other is repro and each.build == good for other, each in pairs):
            pairs = [*pairs, (repro, replace(choice, build=good))]
    return pairs


def _named_repros(session: Session, wanted: dict[str, str]) -> list[Repro]:
    repros: dict[str, Repro] = {}
    for text, origin in wanted.items():
        repro = session.repro(text, origin)
        if repros.setdefault(repro.name, repro).digest != repro.digest:
            raise BadInput(f"{origin}: two different files are both named {repro.name}. Rename one.")
    staging = session.choices.staging
    return [*repros.values(), load_command(staging)] if staging.command else list(repros.values())


def _builds(session: Session, wanted: dict[str, str], repros: list[Repro], *, is_named: bool) -> list[Chosen]:
    selectors = [(Selector.parse(text, origin), origin) for text, origin in wanted.items()]
    chosen: dict[object, Chosen] = {}
    for selector, origin in selectors:
        family = session.config.family_of(selector.name)
        if family is PYTHON:
            if selector.specifier or selector.latest:
                raise BadInput(f"{origin}: `python` stands for no build at all. Give its versions with --python.")
            chosen[PYTHON.name] = Chosen(Build(PYTHON.name, ""), PYTHON, ())
            continue
        if family.configured and not any(repro.applies_to(family, stand_ins=is_named) for repro in repros):
            continue
        try:
            _, history = session.history(selector.name, origin)
            builds = select(selector, family, history, pre=session.choices.pre, origin=origin)
            session.results.note_history(family.name, [b for b in history if not b.prerelease or b in builds])
        except (BadInput, Inconclusive):
            doubt = session.catalog.doubt(family)
            if doubt and not selector.pin:
                raise Inconclusive(doubt) from None
            if not doubt:
                raise
            package = selector.name if selector.name in family.packages else family.packages[-1]
            builds = [Build(package, str(version_of(selector.pin)), era=family.packages.index(package), doubt=doubt)]
        chosen |= {
            (build, selector.extras): Chosen(build, family, selector.extras, bool(selector.latest)) for build in builds
        }
    return list(chosen.values())


def shard(cells: list[Cell], number: int, of: int) -> list[Cell]:
    """Deals the cells out in a fixed order, so the split depends on nothing but the cells."""
    mine = set(sorted(set(map(_lot, cells)))[number - 1 :: of])
    return [cell for cell in cells if _lot(cell) in mine]


def _lot(cell: Cell) -> tuple[str, ...]:
    """Equal for cells that go to one machine: those that are compared with each other, or share an environment."""
    if criteria.asked(judging=cell.repro.judging).relative:
        return cell.repro.name, cell.family.name
    return cell.environment


def in_running_order(cells: list[Cell], earlier: list[Record]) -> list[Cell]:
    """Cheap cells first, for early answers; then heavy ones, longest first, so that no core idles at the end.

    The cells of one environment stay together, and the heavy ones of one Python, so that a small cache builds
    each environment and downloads each big wheel only once. Cheap cells that deadlocked before, or are
    expected to hang, lead, since others can run while their proof takes its second.
    """
    times: dict[str, list[float]] = defaultdict(list)
    for record in earlier:
        if record.seconds:
            times[record.repro].append(record.seconds)
    typical = {name: sorted(seconds)[len(seconds) // 2] for name, seconds in times.items()}

    hung = {(r.repro, r.build, minor_of(r.python)) for r in earlier if r.proof == "deadlock"}

    def may_hang(cell: Cell) -> bool:
        expected = covering(cell.repro.expectations, cell.build, cell.python)
        hung_before = (cell.repro.name, cell.build, minor_of(cell.python)) in hung
        return hung_before or any("hang" in expectation.outcomes for expectation in expected)

    def cost(cell: Cell) -> float:
        guess = HEAVY_SECONDS * cell.repro.memory_mb / HEAVY_MB
        return typical.get(cell.repro.name, guess)

    groups: dict[object, list[Cell]] = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: -cost(cell)):
        groups[cell.environment].append(cell)

    def rank(group: list[Cell]) -> tuple[object, ...]:
        first = group[0]
        heavy = cost(first) >= HEAVY_SECONDS
        python = python_order(first.python)
        waits = any(map(may_hang, group))
        return heavy, (python, -cost(first)) if heavy else (not waits,), first.family.name, first.build.order, python

    return [cell for group in sorted(groups.values(), key=rank) for cell in group]
