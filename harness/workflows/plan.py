"""From a profile and options to a list of cells."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field

from harness.builds.choosing import BuildChooser, Chosen, Pairing, pair
from harness.builds.edges import HEAVY_MB
from harness.builds.needs import stand_in_notes
from harness.config.corpus import Corpus, read_corpus
from harness.config.matrix import bundled
from harness.config.repro import load_command
from harness.judge import judge_for
from harness.model.errors import BadInput, Unavailable, suggest
from harness.model.families import PYTHON, Family
from harness.model.repros import Cell, Repro
from harness.model.settings import MAX_CELLS, Config, Profile
from harness.model.suites import Suite
from harness.runner.schedule import shard
from harness.workflows.session import Session


@dataclass(frozen=True)
class Request:
    """What the options ask a matrix to measure. Each list that is given replaces the profile's.

    A `suite` takes the place of the repros.
    """

    profile: str | None = None
    repros: tuple[str, ...] = ()
    pythons: tuple[str, ...] = ()
    builds: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    workarounds: bool | None = None
    suite: Suite | None = None


@dataclass(frozen=True)
class Plan:
    """The cells to measure. `errors` are about corpus files that could not be read.

    `skipped` says, for each repro that has no cell in any shard, why not.
    """

    cells: list[Cell]
    workarounds: bool = False
    errors: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)


def choose_profile(config: Config, request: Request) -> Profile:
    name = request.profile or "default"
    if name not in config.profiles and (request.profile or not (request.builds or request.repros)):
        choices = suggest(name, config.profiles) or " Give --build, or add profiles to matrix.yaml."
        raise BadInput(f"--profile: unknown profile '{name}'.{choices}")
    return config.profiles.get(name, Profile())


def make_plan(session: Session, profile: Profile, request: Request) -> Plan:
    named = _named_repros(session, profile, request)
    config = session.config
    corpus = Corpus() if named else read_corpus(config.corpus, session.choices.staging, config.exclude)
    repros, errors = named or corpus.repros, corpus.errors
    wanted_pythons = request.pythons or profile.pythons or session.config.pythons
    pythons = list(dict.fromkeys(map(session.python, wanted_pythons)))

    def applies(repro: Repro, family: Family) -> bool:
        # Nothing is known of a package outside the families, so it may well have what the repro needs.
        if not family.configured and (named or _needs_an_unknown_tool(repro, config)):
            return True
        return repro.applies_to(family, stand_ins=bool(named))

    chooser = BuildChooser(
        session.sources, session.config, session.choices.pre, session.results.note_history, session.terminal.warn
    )
    builds = chooser.choose(_selectors(profile, request, named), lambda f: any(applies(r, f) for r in repros))
    pairings = pair(repros, builds, applies)
    _check_size(len(pairings) * len(pythons), repros, errors, session.config)
    _warn_about(session, named, corpus, pairings)

    by_edges = profile.edges and not request.builds
    in_full = {
        (repro.name, choice.build): (repro, choice) for repro, choice in pairings if repro.name in profile.in_full
    }
    if by_edges:
        pairings = chooser.at_edges(pairings, pythons)
        at_edges = {(repro.name, choice.build) for repro, choice in pairings}
        pairings += [pairing for key, pairing in in_full.items() if key not in at_edges]
    cells = _cells(session, chooser.with_baselines(pairings), pythons, request)
    if by_edges and not request.pythons:
        telling = set(map(id, chooser.on_telling_pythons(cells, pythons, {choice.build for choice in builds})))
        cells = [cell for cell in cells if id(cell) in telling or cell.repro.name in profile.in_full]
    cells = [session.cells.on_python(cell) if cell.family.is_python else cell for cell in cells]

    workarounds = request.workarounds
    if workarounds is None:
        workarounds = profile.workarounds and not request.builds
    running = {cell.repro.name for cell in cells}
    skipped = {repro.name: _why_no_cell(repro, builds, pairings) for repro in repros if repro.name not in running}
    return Plan(shard(cells, *request.shard) if request.shard else cells, workarounds, errors, skipped | corpus.skipped)


def _needs_an_unknown_tool(repro: Repro, config: Config) -> bool:
    """Whether a project's own repro needs only the tool that it runs, and no family is said to have that."""
    is_offered = any(repro.applies_to(family) for family in config.families.values())
    return set(repro.needs) <= set(repro.tools) and not is_offered and config.corpus != bundled("repros")


def _why_no_cell(repro: Repro, builds: list[Chosen], pairings: list[Pairing]) -> str:
    if any(repro.name == paired.name for paired, _ in pairings):
        return "none of its builds can run on these Pythons"
    reason = f"needs {', '.join(repro.needs)}, which none of these builds offer"
    if any(repro.applies_to(choice.family, stand_ins=True) for choice in builds):
        return f"{reason}. Name it, and a stand-in runs in that tool's place"
    return reason


def skipped_lines(skipped: dict[str, str]) -> list[str]:
    """One line for each reason."""
    names: dict[str, list[str]] = defaultdict(list)
    for name, reason in skipped.items():
        names[reason].append(name)
    return [f"{', '.join(alike)}: {reason}" for reason, alike in names.items()]


def cells_on_folder(
    session: Session, folder: str, repros: list[Repro], python: str | None
) -> tuple[list[Cell], dict[str, str]]:
    """One cell for each repro that can run on a build tree, and why each other repro has none."""
    held = session.sources.named(os.path.join(".", os.path.expanduser(folder)), "--build")
    if not held:
        raise BadInput(f"--build: there is no folder {folder}.")
    cells = []
    skipped = {repro.name: f"nothing in {folder} offers {', '.join(repro.needs)}" for repro in repros}
    for repro, choice in pair(repros, [Chosen(build, family) for family, build in held], Repro.applies_to):
        chosen = python or session.sources.pythons(choice.family, choice.build, session.config.pythons)[-1]
        cell = session.cells.make(repro, session.python(chosen), choice.family, choice.build)
        if reason := _why_not(session, cell):
            skipped[repro.name] = reason
        else:
            cells.append(cell)
    running = {cell.repro.name for cell in cells}
    return cells, {name: reason for name, reason in skipped.items() if name not in running}


def _why_not(session: Session, cell: Cell) -> str | None:
    if judge_for(judging=cell.repro.judging).criterion.relative:
        return "it compares two builds"
    try:
        session.backends.check(cell)
    except Unavailable as cause:
        return str(cause)
    if cell.repro.memory_mb >= HEAVY_MB and cell.repro.requirements:  # a quick look should not download gigabytes
        return f"needs {', '.join(cell.repro.requirements)}. Run it with `check --build`"
    return None


def _named_repros(session: Session, profile: Profile, request: Request) -> list[Repro]:
    """Those that the options or the profile name. With none, the whole corpus is meant."""
    if request.suite:
        return [request.suite.repro]
    staging = session.choices.staging
    wanted = dict.fromkeys(request.repros, "--repro")
    if not (wanted or staging.command):
        wanted = profile.repros
    repros: dict[str, Repro] = {}
    for text, origin in wanted.items():
        repro = session.repro(text, origin)
        if repros.setdefault(repro.name, repro).digest != repro.digest:
            raise BadInput(f"{origin}: two different files are both named {repro.name}. Rename one.")
    return [*repros.values(), load_command(staging)] if staging.command else list(repros.values())


def _selectors(profile: Profile, request: Request, named: list[Repro]) -> dict[str, str]:
    """Each with the place where it was given."""
    if request.builds:
        return dict.fromkeys(request.builds, "--build")
    if request.suite and (profile.edges or not profile.builds):  # a suite has no header to take edges from
        raise BadInput("--suite: name the builds to run it on, as with --build iree@latest:3.")
    if named and not (request.profile or request.suite) and all(map(_needs_no_build, named)):
        return {PYTHON.name: "--build"}
    return profile.builds


def _needs_no_build(repro: Repro) -> bool:
    """Whether it is a script that surely uses nothing but the standard library."""
    may_reach_further = re.search(r"import_module|__import__|subprocess|environ|metadata|exec|os\.system", repro.source)
    return not (repro.command or repro.needs or repro.imports or repro.requirements or may_reach_further)


def _check_size(cells: int, repros: list[Repro], errors: list[str], config: Config) -> None:
    if cells > MAX_CELLS:
        raise BadInput(f"that is {cells:,} cells, and the limit is {MAX_CELLS:,}. Select fewer.")
    if not cells:
        needs = ", ".join(sorted({need for repro in repros for need in repro.needs}))
        why = f"They need: {needs}." if repros else f"{config.corpus} has none that can be read."
        raise BadInput("\n".join([*errors, f"no repro applies to these builds. {why} Give --repro or --build."]))


def _warn_about(session: Session, named: list[Repro], corpus: Corpus, pairings: list[Pairing]) -> None:
    paired = {repro.name for repro, _ in pairings}
    notices = [notice for repro in named for notice in repro.notices]
    notices += [notice for name, notice in corpus.notices.items() if name in paired]
    for notice in notices:
        session.terminal.warn(notice)


def _cells(session: Session, pairings: list[Pairing], pythons: list[str], request: Request) -> list[Cell]:
    # Where a build brings its own Pythons, the build that it is compared with has to run on those too.
    own = [session.sources.pythons(choice.family, choice.build, pythons) for _, choice in pairings]
    compared_on: dict[object, dict[str, None]] = defaultdict(dict)
    for (repro, choice), its_pythons in zip(pairings, own, strict=True):
        if not repro.judging.names_as_good(choice.build.version):
            compared_on[repro.name, choice.family.name] |= dict.fromkeys(its_pythons)

    cells = []
    for (repro, choice), its_pythons in zip(pairings, own, strict=True):
        for note in stand_in_notes(repro, choice.family):
            session.terminal.warn(note)
        chosen = its_pythons
        if request.pythons:
            chosen = pythons
        elif repro.judging.names_as_good(choice.build.version):
            chosen = list(compared_on[repro.name, choice.family.name]) or its_pythons
        cells += [session.cells.make(repro, python, choice.family, choice.build, choice.features) for python in chosen]
    return cells
