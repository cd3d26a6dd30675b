"""The `loc(...)` of operations: taking them out of a text, and reading the user's source line in one."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_START = re.compile(rf"{_STRING}|//.*|(?P<start>(?:^(?P<alias>#[\w.$-]+) *=)? *(?<![\w.$%@])loc\()", re.MULTILINE)
_BRACKET = re.compile(rf"{_STRING}|[()]")
_ALIAS = re.compile(rf"{_STRING}|#[\w.$-]+")
_FILE_LINE = re.compile(r'(?:"(?P<name>[^"]*)"\()?"(?P<file>[^"]*)":(?P<line>\d+)')
_LIBRARY = re.compile(r"(?:site|dist)-packages/|^<|^-$")
LONGEST = 20_000  # of one location with its aliases written out, which may hold a whole stack of calls


def without_locations(text: str) -> tuple[str, dict[int, str]]:
    """The text with every line still in its place, and by the index of a line, the last location that was on it."""
    kept, aliases, found = [], {}, {}
    at = copied = line = 0
    while token := _START.search(text, at):
        at = token.end()
        if token["start"]:
            at = _past_bracket(text, at)
            kept.append(text[copied : token.start()] + "\n" * text.count("\n", token.start(), at))
            line += kept[-1].count("\n")
            if token["alias"]:
                aliases[token["alias"]] = text[token.end() : at - 1]
            else:
                found[line] = text[token.end() : at - 1]
            copied = at
    return "".join([*kept, text[copied:]]), {line: _written_out(each, aliases) for line, each in found.items()}


def _past_bracket(text: str, start: int) -> int:
    depth = 1
    for token in _BRACKET.finditer(text, start):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if not depth:
            return token.end()
    return len(text)


def _written_out(location: str, aliases: dict[str, str]) -> str:
    for _ in range(len(aliases)):
        longer = _ALIAS.sub(lambda found: aliases.get(found[0], found[0]), location)[:LONGEST]
        if longer == location:
            break
        location = longer
    return location


def line_in(location: str) -> int | None:
    """Of a location that the parser gave, which is the operation's place in the text that it read."""
    found = _FILE_LINE.search(location)
    return int(found["line"]) if found else None


def source_in(location: str) -> str | None:
    """Such as "model.py:12 in Block.forward". A callee comes before its caller, and a library's frames are skipped."""
    for found in _FILE_LINE.finditer(location):
        if found["file"] and int(found["line"]) and not _LIBRARY.search(found["file"]):
            place = f"{PurePosixPath(found['file']).name}:{found['line']}"
            is_function = re.fullmatch(r"[\w.<>]+", found["name"] or "")
            return f"{place} in {found['name']}" if is_function else place
    return None
