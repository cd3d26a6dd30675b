"""Whether a run printed the right output, apart from what varies between good runs. Pure.

Spacing, the way that a number is written, its last digit and addresses never count. The order of rows is another
matter, since a wrong order is a common bug. So `compare` only says that nothing else differs, and its caller finds out
whether the order varies by itself.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Literal

Likeness = Literal["same", "reordered", "different"]

_TOKEN = re.compile(
    r"""
      (?P<address> 0x[0-9a-fA-F]{8,} )
    | (?P<number> (?<![\w.]) [-+]? (?:\d{1,400}(?:\.(?!\.)\d{0,400})? | \.\d{1,400})
                  (?:[eE][-+]?\d{1,3})? (?!\.?\w) )
    | \w+ (?:\.\w+)* (?:\[\d+\](?=:))?  # a word, a version such as 1.2.3, or a label such as result[0]
    | \.\.\. | \n | \S
    """,
    re.VERBOSE | re.ASCII,
)
OPENING, CLOSING, GAP = "([{", ")]}", "..."
# Two roundings of one value differ by this many units of the last digit, or by this share where all digits are printed.
LAST_DIGITS, DOUBLE_ROUNDING = 5, Decimal("1e-12")
MOST_ROUNDING = Decimal("1e-4")
# Runs that must all give one order before it is taken as steady. Two rows in a random order do so once in 128 times.
RUNS_FOR_AN_ORDER = 8


@dataclass(frozen=True, slots=True)
class Token:
    """A word, a sign or a number of an output, and the line that it is on."""

    text: str
    line: int
    number: Decimal | None = None

    @property
    def value(self) -> Decimal | str:
        return self.text if self.number is None else self.number


def tokens_of(text: str) -> list[Token]:
    tokens, line = [], 0
    for found in _TOKEN.finditer(text):
        if found[0] == "\n":
            line += 1
        elif found["number"]:
            tokens.append(Token(found[0], line, Decimal(found[0])))
        else:
            tokens.append(Token("0x" if found["address"] else found[0].replace('"', "'"), line))
    return tokens


def compare(output: str, right: str, *, unsteady: Collection[int] = ()) -> Likeness:
    """Of two whole outputs. The tokens at the `unsteady` places may be anything."""
    ours, theirs = tokens_of(output), tokens_of(right)
    if len(ours) == len(theirs) and set(_differing_places(ours, theirs)) <= set(unsteady):
        return "same"
    return "reordered" if Counter(_rows(ours)) == Counter(_rows(theirs)) else "different"


def unsteady_places(one: str, other: str) -> list[int] | None:
    """Where two good runs differ, as times do. None if they differ in more than that."""
    ones, others = tokens_of(one), tokens_of(other)
    if len(ones) != len(others):
        return None
    places = _differing_places(ones, others)
    numbers = [place for place, token in enumerate(ones) if token.number is not None]
    leaves_nothing = numbers and set(numbers) <= set(places)
    return None if leaves_nothing else places


def find(output: str, expected: str, *, exactly: bool = False) -> Likeness:
    """Of a part of an output, in which `...` stands for anything. If `exactly`, rounding counts too."""
    ours, wanted = tokens_of(output), tokens_of(expected)
    if _holds(ours, wanted, exactly=exactly):
        return "same"
    return "reordered" if _holds_rows(_rows(ours), _rows(wanted)) else "different"


def against_expected(output: str, expected: str | None, wrong: str | None) -> Likeness:
    """A known `wrong` output shows what matters: if it is the right one rounded or reordered, then that is the bug.

    With nothing `expected`, any output but the wrong one is right.
    """
    if not expected:
        return "different" if find(output, wrong or "", exactly=True) == "same" else "same"
    if not wrong:
        return find(output, expected)
    exactly = find(wrong, expected) == "same"
    likeness = find(output, expected, exactly=exactly)
    as_in_the_right, as_in_this = find(expected, wrong, exactly=True), find(output, wrong, exactly=True)
    if as_in_this not in ("different", as_in_the_right) and as_in_the_right != "same":
        return "different"  # the right one may be there too, printed by another line
    if likeness == "different" and _has_the_numbers(output, expected) and not _has_the_numbers(wrong, expected):
        return "same"  # the numbers are the bug, and the reporter wrote the right ones down in a way of their own
    if likeness != "reordered":
        return likeness
    return "same" if find(wrong, expected, exactly=exactly) == "different" else "reordered"


def _has_the_numbers(output: str, expected: str) -> bool:
    """Whether the expected text is one list of numbers, which the output has with any brackets and commas."""
    ours, wanted = (
        [token for token in tokens_of(text) if token.text not in OPENING + CLOSING + ","] for text in (output, expected)
    )
    places = [place for place, token in enumerate(wanted) if token.number is not None]
    is_one_list = len(places) > 1 and places[-1] - places[0] == len(places) - 1
    return is_one_list and _holds(ours, wanted[places[0] : places[-1] + 1], exactly=False)


def is_written_in(code: str, output: str) -> bool:
    """Whether the code has an output's text, or has all its words and numbers on one line."""
    if output.strip() in code or find(code, output) == "same":
        return True
    values = Counter(token.value for token in tokens_of(output) if token.number is not None or token.text[0].isalnum())
    lines = groupby(tokens_of(code), key=lambda token: token.line)
    return bool(values) and any(values <= Counter(token.value for token in line) for _, line in lines)


def sorted_rows(output: str) -> list[str]:
    """Equal for outputs that differ only in the order of their rows."""
    return sorted(" ".join(map(str, row)) for row in _rows(tokens_of(output)))


def _differing_places(ones: Sequence[Token], others: Sequence[Token]) -> list[int]:
    return [place for place, (one, other) in enumerate(zip(ones, others, strict=True)) if not _are_equal(one, other)]


def _are_equal(one: Token, other: Token, *, exactly: bool = False) -> bool:
    if one.value == other.value:
        return True
    if exactly or one.number is None or other.number is None:
        return False
    last_digit = min(int(one.number.as_tuple().exponent), int(other.number.as_tuple().exponent))
    if one.text.lstrip("+-").isdigit() and other.text.lstrip("+-").isdigit():
        return False  # whole numbers are not rounded
    size = max(abs(one.number), abs(other.number))
    rounding = max(Decimal(LAST_DIGITS).scaleb(last_digit), size * DOUBLE_ROUNDING)
    return abs(one.number - other.number) <= min(rounding, size * MOST_ROUNDING)


def _holds(ours: Sequence[Token], wanted: Sequence[Token], *, exactly: bool) -> bool:
    pieces: list[list[Token]] = [[]]
    for token in wanted:
        if token.text == GAP:
            pieces.append([])
        else:
            pieces[-1].append(token)
    start: int | None = 0
    for piece in filter(None, pieces):
        if start is not None:
            start = _end_of(piece, ours, start, is_last=piece is pieces[-1], exactly=exactly)
    return start is not None


def _end_of(piece: Sequence[Token], ours: Sequence[Token], start: int, *, is_last: bool, exactly: bool) -> int | None:
    """Where the piece first ends. `1 2` is not in `1 2 3`, nor `2 3`: a list of numbers must be whole."""
    for at in range(start, len(ours) - len(piece) + 1):
        end = at + len(piece)
        if not all(_are_equal(ours[at + offset], token, exactly=exactly) for offset, token in enumerate(piece)):
            continue
        if not (_list_goes_on(ours, at, -1) and start == 0) and not (is_last and _list_goes_on(ours, end - 1, 1)):
            return end
    return None


def _list_goes_on(tokens: Sequence[Token], place: int, step: int) -> bool:
    """Whether a number has another beside it on its line, in that direction."""
    beside = place + step
    if 0 <= beside < len(tokens) and tokens[beside].text == ",":
        beside += step
    if not 0 <= beside < len(tokens) or tokens[beside].line != tokens[place].line:
        return False
    return tokens[place].number is not None and tokens[beside].number is not None


Row = tuple[Decimal | str, ...]


def _rows(tokens: Sequence[Token]) -> list[Row]:
    """The lines, and on a line the items of an outermost list, set or dictionary."""
    rows: list[list[Decimal | str]] = [[]]
    brackets: list[str] = []
    line = 0
    for token in tokens:
        was_inside_an_item = len(brackets) > 1
        if token.text in OPENING:
            brackets.append(token.text)
        elif token.text in CLOSING and brackets:
            brackets.pop()
        is_between_items = brackets in (["["], ["{"]) and (token.text == "," or was_inside_an_item)
        is_outermost_bracket = token.text in "[]{}" and not was_inside_an_item and len(brackets) <= 1
        if is_between_items or is_outermost_bracket or token.line != line:
            rows.append([])
        if token.text not in OPENING + CLOSING + ",":
            rows[-1].append(token.value)
        line = token.line
    return [tuple(row) for row in rows if row]


def _holds_rows(ours: Sequence[Row], wanted: Sequence[Row]) -> bool:
    """Whether some rows that follow one another are the wanted ones, in any order."""
    missing = Counter(wanted)
    for end, row in enumerate(ours):
        missing[row] -= 1
        if end >= len(wanted):
            missing[ours[end - len(wanted)]] += 1
        if missing[row] == 0 and end >= len(wanted) - 1 and not any(missing[each] for each in wanted):
            return True
    return False
