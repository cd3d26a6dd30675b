"""Markdown in which text from repros and indexes stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from harness.analysis.changes import CELL_KINDS, BugChange, Changes
from harness.system.text import one_line, printable

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "|": "&#124;", "@": "&#64;"}


def escape(text: str) -> str:
    """One line of inline text. An underscore inside a word is no markup, and stays as it is."""
    markup = r"[\\`*\[\]~#$<>&|@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]"
    return re.sub(markup, lambda found: _ENTITIES.get(found[0], "\\" + found[0]), one_line(text))


def fenced(text: str, language: str = "text") -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escape(line)}" for line in lines)


def changes_markdown(changes: Changes, bugs: Sequence[BugChange] = ()) -> str:
    parts = ["## Changes"]
    if bugs:
        parts.append(bullets(map(str, bugs)))
    parts.append(changes.headline)
    for kind, transitions in changes.kinds.items():
        if transitions:
            parts += [f"### {CELL_KINDS[kind]}", bullets(f"{each.cell}: {each.summary}" for each in transitions)]
    return "\n\n".join(parts) + "\n"
