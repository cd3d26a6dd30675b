"""Markdown in which text from repros and indexes stays text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from harness.report.bug_changes import BugChange
from harness.report.changes import KINDS, Changes
from harness.system.text import one_line, printable

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "|": "&#124;", "@": "&#64;"}


def escape(text: str) -> str:
    """One line of inline text. An underscore inside a word is no markup, and stays as it is."""
    markup = r"[\\`*\[\]~#$<>&|@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]"
    return re.sub(markup, lambda found: _ENTITIES.get(found[0], "\\" + found[0]), one_line(text))


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def changes_markdown(changes: Changes, bugs: Sequence[BugChange] = ()) -> str:
    parts = ["## Changes", *filter(None, ["\n".join(f"- {escape(str(bug))}" for bug in bugs)]), changes.headline]
    for kind, transitions in changes.kinds.items():
        if transitions:
            parts += [f"### {KINDS[kind]}", "\n".join(f"- {escape(f'{t.cell}: {t.summary}')}" for t in transitions)]
    return "\n\n".join(parts) + "\n"
