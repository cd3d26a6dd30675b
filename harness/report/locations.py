"""A location in words, which the terminal, the bug report and the page all use."""

from __future__ import annotations

from dataclasses import dataclass

from harness.model.errors import abridge
from harness.model.locations import Effect, Location, Operation

MOST_PASSES = 12
_EFFECTS: dict[Effect, str] = {
    "wrong": "The IR first goes wrong in {}",
    "fails": "The compiler fails in {}",
    "hangs": "The compiler never leaves {}",
    "slow": "The time goes to {}",
    "slow code": "The IR first gives slow code after {}",
}
_CAUTION = "The fault itself may lie in a folder that the pass runs, or in a later pass that only this IR sets off."


@dataclass(frozen=True)
class Listing:
    """Some lines to show as they are, under a title. `language` names their syntax."""

    title: str
    text: str
    language: str


def sentences_of(location: Location) -> list[str]:
    """One about the operation, and one about the pass."""
    has_neither = location.why_no_pass and location.why_no_pass == location.why_no_operation
    if has_neither:
        return [f"No operation and no pass is named, because {location.why_no_pass}."]
    return [_about_the_operation(location), _about_the_pass(location)]


def remarks_of(location: Location) -> list[str]:
    is_cautioned = location.passes and location.effect in ("wrong", "slow code")
    return [*location.notes, *([_CAUTION] if is_cautioned else [])]


def listings_of(location: Location) -> list[Listing]:
    """The most telling first. The IR that the command reads is not among them."""
    listings = [
        ("What the two builds' pass makes of the same input", location.against_good, "diff"),
        ("The IR before and after the pass", location.diff, "diff"),
        ("The pass alone", location.command, "shell"),
    ]
    return [Listing(title, text, language) for title, text, language in listings if text]


def _about_the_operation(location: Location) -> str:
    if location.operation is None:
        return f"No operation is named, because {location.why_no_operation}."
    if location.group:
        return f"It takes these operations together: {'; '.join(map(_placed, location.group))}."
    return f"The operation is {_placed(Operation(location.operation, location.line, location.file, location.source))}."


def _placed(operation: Operation) -> str:
    place = f"{operation.file}:{operation.line}" if operation.line else ""
    if operation.source and (not place or operation.source.split()[0] == place):
        return f"{operation.name}, from {operation.source}"
    origin = f", from {operation.source}" if operation.source else ""
    return f"{operation.name}, at {place}{origin}" if place else operation.name


def _about_the_pass(location: Location) -> str:
    passes, phase = location.passes, location.phase
    phases = f"the phases {phase}" if phase and " " in phase else f"the phase {phase}"
    if not passes:
        known = f"{_EFFECTS[location.effect].format(phases)}. " if phase else ""
        return f"{known}No pass is named, because {location.why_no_pass}."
    within = f" of {phases}" if phase else ""
    if len(passes) == 1:
        return _EFFECTS[location.effect].format(f"the pass {passes[0]}{f', in {phases}' if phase else ''}") + "."
    which = f"one of {len(passes)} passes{within}: {abridge(list(passes), MOST_PASSES)}"
    return _EFFECTS[location.effect].format(which) + "."
