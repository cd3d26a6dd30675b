"""Markdown in which text from repros and indexes stays text."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence

from harness.analysis.changes import CELL_KINDS, BugChange, Changes
from harness.analysis.table import BugTable, Entry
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


def folded(summary: str, *parts: str) -> str:
    if not parts:
        return ""
    return "\n\n".join(
        [f"<details><summary>{html.escape(' '.join(summary.split()))}</summary>", *filter(None, parts), "</details>"]
    )


def with_links(line: str) -> str:
    pieces = re.split(r"(https?://[^\s<>`]*[^\s<>`.,;:)])", line)
    # Text and links alternate, with text first.
    pieces[0::2] = map(_spaced, pieces[0::2])
    pieces[1::2] = [f"<{link}>" for link in pieces[1::2]]
    return "".join(pieces)


def _spaced(text: str) -> str:
    """Escaped, with the spaces at its ends."""
    before = " " if text.startswith(" ") else ""
    after = " " if text.endswith(" ") else ""
    return before + escape(text.strip()) + after


def changes_markdown(changes: Changes, bugs: Sequence[BugChange] = ()) -> str:
    parts = ["## Changes"]
    if bugs:
        parts.append(bullets(map(str, bugs)))
    parts.append(changes.headline)
    for kind, transitions in changes.kinds.items():
        if transitions:
            parts += [f"### {CELL_KINDS[kind]}", bullets(f"{each.cell}: {each.summary}" for each in transitions)]
    return "\n\n".join(parts) + "\n"


def table_markdown(table: BugTable) -> str:
    """With the cells that show the bug in bold, and the notes below."""
    notes = table.notes

    def shown(entry: Entry | None) -> str:
        if entry is None:
            return "-"
        if entry.why:
            return f"{entry.label} ({notes[entry.why]})"
        return entry.label if entry.style in ("clean", "unavailable") else f"**{entry.label}**"

    rows = [["Python", *table.pythons], ["---"] * (1 + len(table.pythons))]
    for section in table.sections:
        rows.append([f"**{escape(', '.join(section.repros))}**", *[""] * len(table.pythons)])
        rows += [[escape(row.title), *map(shown, row.entries)] for row in section.rows]
    grid = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    listed = "".join(f"{number}. {escape(why)}\n" for why, number in notes.items())
    return f"{grid}\n{listed}" if notes else grid
