"""What a language gives the reducer, and what it gets in return. `registry.py` lists the languages."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from harness.reduce.choosing import PassRunner
from harness.reduce.subject import Subject


class Printer(Protocol):
    """A build's own parser and printer of IR."""

    def __call__(self, texts: list[str], *, generic: bool) -> list[str | None]:
        """Each text as the build prints it, or None if it does not parse or verify."""


@dataclass(frozen=True)
class Context:
    """All that a language's passes may use, beside the code that they reduce."""

    runner: PassRunner
    # The failure's message, which may say where to look.
    message: str
    # The texts of the repro's other files, which may use what this one defines.
    other_files: Sequence[str]
    printer: Printer | None
    # Runs another text in the code's place, and returns the notes of the tracer that it imports.
    watch: Callable[[str], str] | None
    # For a string literal: whether it seems to be code of some language, and the passes that suit it.
    looks_like_code: Callable[[str], bool]
    reduce_string: Callable[[Subject], None]


@dataclass(frozen=True)
class Language:
    """A syntax that the reducer knows more of than its lines."""

    # As Markdown names it, and `Repro.language` does.
    name: str
    suffixes: tuple[str, ...] = ()
    # Runs its passes. If it returns False, as for a text that it cannot parse, lines are deleted instead.
    reduce: Callable[[Subject, Context], bool] | None = None
    # True if `reduce` goes on until it gains nothing, so that a later round need not give it the same text.
    is_exhaustive: bool = False
    # Finds its code in the string literals of another language.
    telltale: re.Pattern[str] | None = None
    # True if its lines are shell commands, which can lose stages and flags.
    is_commands: bool = False
