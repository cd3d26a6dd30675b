"""What a repro needs installed beside a build. Pure.

An import leads to a package only through matrix.yaml or --like. Its name alone may be a stranger's package.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from packaging.requirements import Requirement

from harness.model.families import Family, within
from harness.model.repros import Repro, name_of


@dataclass(frozen=True)
class Needs:
    """What is installed beside a build. `companions` and `partners` move with it, and `features` are its extras."""

    requirements: tuple[str, ...]
    companions: tuple[str, ...]
    partners: tuple[Family, ...]
    features: tuple[str, ...]


def needs_of(
    repro: Repro, family: Family, imports: Mapping[str, str], like: Sequence[str], extras: Sequence[str]
) -> Needs:
    """Of two requirements on one package, --with overrides --like, which overrides the header and then the map."""
    names = (*repro.imports, *repro.tools)
    mapped = [package for module, package in imports.items() if any(within(name, module) for name in names)]
    layers = [[*repro.rules.packages, *mapped], [*family.requires, *repro.requirements], like, extras]
    everything = [text for layer in layers for text in layer]
    asked: dict[str, list[str]] = {}
    for layer in layers:
        of_layer: dict[str, list[str]] = {}
        for text in layer:
            of_layer.setdefault(name_of(text), []).append(text)
        asked |= of_layer

    chosen = {name_of(text) for text in extras}
    implied = [need for module, need in family.triggers.items() if any(within(name, module) for name in names)]
    partners = tuple(
        partner
        for partner in family.partners
        if partner.is_used_by(repro.imports, (*repro.tools, *repro.needs)) and chosen.isdisjoint(partner.packages)
    )
    in_step = {package for partner in partners for package in partner.packages}
    moving = [name for need in (*repro.needs, *implied) for name in family.companions.get(need, ())]
    companions = tuple(dict.fromkeys(name for name in moving if name not in chosen | in_step))
    # The build is what varies, so nothing else may ask for it. A pin of a partner would not move with it either.
    fixed = {*family.packages, *companions, *in_step}
    pinned_by_like = set(map(name_of, like)) - chosen
    fixed |= {package for partner in family.partners for package in partner.packages if package in pinned_by_like}
    requirements = [text for name, texts in asked.items() if name not in fixed for text in texts]
    requirements += [name for name in companions if _features([name], everything)]
    return Needs(
        tuple(dict.fromkeys(_with_features(text, everything) for text in requirements)),
        companions,
        partners,
        _features(family.packages, everything),
    )


def _features(packages: Collection[str], requirements: list[str]) -> tuple[str, ...]:
    """The extras of these packages that any of the requirements asks for."""
    own = (Requirement(text) for text in requirements if name_of(text) in packages)
    return tuple(sorted({extra for requirement in own for extra in requirement.extras}))


def _with_features(text: str, requirements: list[str]) -> str:
    requirement = Requirement(text)
    wanted = set(_features([name_of(text)], requirements))
    if wanted == requirement.extras:
        return text
    requirement.extras = wanted
    return str(requirement)


def stand_in_notes(repro: Repro, family: Family) -> list[str]:
    used = {tool: own for tool, own in family.stand_ins.items() if tool in repro.tools}
    return [f"on {family.name}, {repro.name} runs {own} in place of {tool}" for tool, own in used.items()]
