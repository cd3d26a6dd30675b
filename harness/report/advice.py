"""A move in words. The terminal, the page and the Markdown all say it so."""

from __future__ import annotations

import shlex

from harness.analysis.moves import Move
from harness.model.families import Family
from harness.system.text import count


def headline(move: Move, start: str | None = None) -> str:
    """`start` names the user's build, if its package and version do not."""
    start = start or str(move.start)
    if move.advice:
        verb = "Downgrade" if move.downgrade else "Move"
        return f"{verb} from {start} to {move.advice.requirement}. {_counts(move)}"
    if declined := move.declined:
        kind = "a downgrade" if declined.downgrade else "a later build"
        verdict = f"Stay on {start}, unless this bug is the one that stops you."
        if move.has_better_build:
            verdict = f"There are better builds than {start}, but none of them is known to be without this bug."
        return f"{verdict} It is absent from {declined.target}, which is {kind}. {_counts(declined)}"
    if not move.before.has:
        return f"Stay on {start}. It has no known bug."
    return f"Stay on {start}. It has {count(len(move.before.has), 'known bug')}, and no build is known to do better."


def _counts(move: Move) -> str:
    unknown = f", and is untested for {len(move.unknown):,} more" if move.unknown else ""
    has = count(len(move.after.has), "known bug") if move.after.has else "no known bug"
    return f"That has {has}, against {len(move.before.has):,}{unknown}."


def consequences(move: Move) -> dict[str, list[str]]:
    """The titles of bugs under each heading that has any. For a move that was declined, they are that move's."""
    step = move.declined or move
    if step.stay:
        lists = {"Has": step.keeps, "Not known here": step.unknown}
    else:
        lists = {"Avoids": step.avoids, "Brings": step.brings, "Still has": step.keeps, "Not known there": step.unknown}
    return {heading: titles for heading, titles in lists.items() if titles}


def in_one_line(move: Move) -> str:
    step = move.declined or move
    parts = [headline(move)]
    if step.brings:
        parts.append(f"It brings: {'; '.join(step.brings)}.")
    if step.advice:
        parts.append(f"It ran clean on Python {step.advice.pythons} with {shlex.join(step.advice.requirements)}")
    return " ".join(parts)


def what_moves_with(family: Family) -> str:
    """For a reader whose environment is not known. Empty if the family's builds stand alone."""
    names = [partner.packages[-1] for partner in family.partners]
    names += [name for companions in family.companions.values() for name in companions]
    if not names:
        return ""
    return f"If you have {' or '.join(dict.fromkeys(names))}, move that too: the releases must match."


def pin_warnings(move: Move) -> list[str]:
    """What speaks against a pin that avoids the user's own bug."""
    warnings = [f"That is a downgrade from {move.start.version}."] if move.downgrade else []
    return warnings + [f"It brings a known bug: {title}" for title in move.brings]
