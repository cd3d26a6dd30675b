"""The ways a job stops short. Each message is written for the user."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal

Obstacle = Literal[
    "no wheel",
    "no interpreter",
    "wrong Python",
    "unresolvable",
    "no tool",
    "no companion",
    "no extra",
    "not installed",
    "no test",
    "no build",
]


class BadInput(ValueError):
    """The user asked for something that cannot be meant. Exit status 2."""


class Unavailable(Exception):
    """The cell cannot exist. `obstacle` is the kind of cause, and the message has the details."""

    def __init__(self, message: str, obstacle: Obstacle) -> None:
        super().__init__(message)
        self.obstacle = obstacle


class Inconclusive(Exception):
    """Our fault or the machine's. Trying again may work."""


class Interrupted(BaseException):
    """A signal asked the harness to stop. Not an Exception, so that it is never stored as an outcome."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of an error message: the valid choices, led by the nearest if one is near."""
    valid = list(dict.fromkeys(choices))
    if not valid:
        return ""
    nearest = "".join(f" Nearest: {near}." for near in get_close_matches(word, valid, n=1))
    return f"{nearest} Valid: {abridge(valid)}."


def abridge(words: list[str], limit: int = 24) -> str:
    """A list for a sentence, without its middle if it is long."""
    if len(words) > limit:
        half = limit // 2
        words = [*words[:half], f"... {len(words) - 2 * half} more ...", *words[-half:]]
    return ", ".join(words)
