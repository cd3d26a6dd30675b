"""The few lines that show what a pass did to a module. Pure."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

MOST_LINES = 30
MOST_OF_A_SIDE = 9  # of the lines that one change removes, and of those that it adds
WIDTH = 200
MOST_COMPARED = 20_000  # lines that differ; difflib takes time with their square
MOST_READ = 2000  # characters of a line
_RESULT = re.compile(r" *(%[\w.$-]+)(?::\d+)? = ")
_OPERAND = re.compile(r"(%[\w.$-]+)(#\d+)?")
_VALUE = re.compile(r"%[\w.$#-]+|#map\d*")

Change = tuple[range, range]


def short_diff(before: str, after: str, names: tuple[str, str], focus: Collection[str] = ()) -> str | None:
    """Where there is too much to show, it is of the changes that have one of the texts in `focus`."""
    old, new = before.splitlines(), after.splitlines()
    changes = _changes(old, new)

    def is_wanted(line: str) -> bool:
        return any(_shape(text) in _shape(line) for text in focus)

    def has_focus(change: Change) -> bool:
        return any(is_wanted(lines[at]) for lines, span in zip((old, new), change, strict=True) for at in span)

    def side(sign: str, lines: Sequence[str], span: range, others: Sequence[str]) -> list[str]:
        centre = next((at for at in span if is_wanted(lines[at])), span.start)
        first = max(span.start, min(centre - MOST_OF_A_SIDE // 2, span.stop - MOST_OF_A_SIDE))
        last = min(span.stop, first + MOST_OF_A_SIDE)
        shown = [_cut(line, others) for line in lines[first:last]]
        if first > span.start:
            shown.insert(0, "[...]")
        if last < span.stop:
            shown.append("[...]")
        return [sign + line for line in shown]

    hunks: dict[Change, list[str]] = {}
    is_long = sum(1 + len(removed) + len(added) for removed, added in changes) > MOST_LINES
    focused = list(filter(has_focus, changes)) if is_long else []
    for removed, added in focused or changes:
        hunk = [f"@@ -{removed.start + 1},{len(removed)} +{added.start + 1},{len(added)} @@"]
        hunk += [
            *side("-", old, removed, new[added.start : added.stop]),
            *side("+", new, added, old[removed.start : removed.stop]),
        ]
        if sum(map(len, hunks.values())) + len(hunk) > MOST_LINES:
            break
        hunks[removed, added] = hunk
    if not hunks:
        return None
    shown = [line for change in changes for line in hunks.get(change, [])]
    rest = [f"[... {len(changes) - len(hunks)} more ...]"] if len(hunks) < len(changes) else []
    return "\n".join([f"--- {names[0]}", f"+++ {names[1]}", *shown, *rest])


def added_lines(before: str, after: str) -> list[str]:
    """The first few."""
    new = after.splitlines()
    return [new[at].strip() for _, added in _changes(before.splitlines(), new) for at in added][:MOST_LINES]


def _changes(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    """One new value renumbers all that follow, so names count only if nothing else has changed."""
    found = _differences(_without_names(old), _without_names(new))
    visible = [(gone, come) for gone, come in found if [old[at] for at in gone] != [new[at] for at in come]]
    return visible or _differences(old, new)


def _without_names(lines: Sequence[str]) -> list[str]:
    """Each operand goes by the look of the line that defines it, so that two which change places still differ."""
    definitions: dict[str, str] = {}
    found = []
    for line in lines:
        result = _RESULT.match(line)
        rest = line[result.end() if result else 0 :][:MOST_READ]
        operands = (definitions.get(name, re.sub(r"_\d+$", "", name)) + part for name, part in _OPERAND.findall(rest))
        found.append(" ".join([_shape(rest), *operands]))
        if result:
            definitions[result[1]] = _shape(rest)
    return found


def _differences(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    start = _alike_until(old, new)
    matcher = SequenceMatcher(None, old[start:][:MOST_COMPARED], new[start:][:MOST_COMPARED])
    return [
        (range(start + i, start + j), range(start + k, start + m))
        for kind, i, j, k, m in matcher.get_opcodes()
        if kind != "equal"
    ]


def _shape(line: str) -> str:
    return _VALUE.sub("%", line[:MOST_READ].strip())


def _cut(line: str, others: Sequence[str]) -> str:
    """A long line keeps its start, and the place where it parts from the most alike of the `others`."""
    if len(line) <= WIDTH:
        return line
    parting = max((_alike_until(line[:MOST_READ], other) for other in others[:MOST_LINES]), default=0)
    if parting > WIDTH // 2:
        line = f"{line[: WIDTH // 4]} [...] {line[parting - WIDTH // 8 :]}"
    return line if len(line) <= WIDTH else f"{line[: WIDTH - 6]} [...]"


def _alike_until(first: Sequence[str], second: Sequence[str]) -> int:
    """The first place at which they differ, or 0 if one only goes on from the other."""
    return next((at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other), 0)
