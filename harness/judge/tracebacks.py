"""The last Python traceback in a run's output. Pure."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile

_FRAME = re.compile(r' +File "(?P<file>.*)", line \d+(?:, in (?P<function>.*))?')
_PYTEST_FRAME = re.compile(r"(?P<file>\S.*):\d+: in (?P<function>\S+)")  # of an error while collecting
_RULE = re.compile(r"[=_!-]{5}|\d+ (failed|error)")
_ELSEWHERE = ("<env>", "<python>", "<cache>", "<harness>", "<cwd>", "<tmp>", "/", "~", "..")
_GROUP_START = re.compile(r" +\+ Exception Group Traceback")
_IN_GROUP = re.compile(r" +(?:\||\+-|\+ Exception Group Traceback)")
_BETWEEN_MEMBERS = re.compile(r"^ +\+-.*\n?", re.MULTILINE)
_MARGIN = re.compile(r"^ +\| ?", re.MULTILINE)
_GROUP = re.compile(r"\(\d+ sub-exceptions?\)$", re.MULTILINE)
_HEADLINE = re.compile(r"[A-Za-z_][\w.<>]*(:|$)")
MESSAGE_LINES = 12


@dataclass(frozen=True)
class Frame:
    """One entry of a Python traceback."""

    file: str
    function: str
    source: str

    @property
    def is_own(self) -> bool:
        """The repro's files are named from its folder, and all others from a place that the scrubber knows."""
        return not self.file.startswith(_ELSEWHERE)


@dataclass(frozen=True)
class Traceback:
    """A Python traceback, as read from output.

    `frames` are outermost first, without those of the import machinery and of code that has no file.
    An exception group has the exceptions inside it, at any depth, as its `members`.
    """

    frames: tuple[Frame, ...]
    message: str
    members: tuple[Traceback, ...] = ()

    @property
    def headline(self) -> str:
        """The exception and the first line of its text. Those of numpy.testing begin on the next line."""
        first, _, rest = self.message.partition("\n")
        if first.rstrip() != f"{self.exception}:" or not rest.strip():
            return first
        return f"{self.exception}: {rest.strip().splitlines()[0]}"

    @property
    def exception(self) -> str:
        return self.message.partition("\n")[0].partition(":")[0]

    @property
    def own_frame(self) -> Frame | None:
        return next((frame for frame in reversed(self.frames) if frame.is_own), None)

    @property
    def raised_by_repro(self) -> bool:
        """A module's `__getattr__` only words the refusal of its caller."""
        frames = [frame for frame in self.frames if frame.function != "__getattr__"]
        return not frames or frames[-1].is_own


@lru_cache(maxsize=4_000)  # each view of a record asks again
def last_traceback(text: str) -> Traceback | None:
    found = None
    lines = [line.removeprefix("E   ") for line in text.splitlines()]
    frames: list[list[str]] = []
    group_end = 0
    for number, line in enumerate(lines):
        if number < group_end:
            continue
        if _GROUP_START.match(line):
            block = list(takewhile(_IN_GROUP.match, islice(lines, number, None)))
            found, frames, group_end = _group("\n".join(block[1:])) or found, [], number + len(block)
        elif frame := _FRAME.fullmatch(line) or _PYTEST_FRAME.fullmatch(line):
            frames.append([frame["file"], frame["function"] or "", ""])
        elif frames and line.startswith(" "):
            frames[-1][2] += line.strip(" ^~")
        elif frames:
            if _HEADLINE.match(line):
                message = "\n".join(
                    takewhile(lambda each: not _RULE.match(each), lines[number : number + MESSAGE_LINES])
                )
                found = Traceback(tuple(Frame(*frame) for frame in frames if _is_telling(frame[0])), message)
            frames = []
    return found


def _group(block: str) -> Traceback | None:
    """A group is named after what is inside it, as `ExceptionGroup[KeyError]`, whatever their order and number."""
    outer, *parts = (_MARGIN.sub("", part) for part in _BETWEEN_MEMBERS.split(block))
    group = _member(outer)
    found = (_member(part) for part in parts if not _GROUP.search(part))
    members = sorted(filter(None, found), key=lambda member: member.message)
    if not (group and members):
        return group
    kinds = ", ".join(sorted({member.exception for member in members}))
    words = "; ".join(dict.fromkeys(member.headline.partition(": ")[2] for member in members))
    message = f"{group.exception}[{kinds}]: {words}".removesuffix(": ")
    return Traceback((*group.frames, *members[0].frames), message, tuple(members))


def _member(text: str) -> Traceback | None:
    """One that was never raised has no frames."""
    return last_traceback(text) or (Traceback((), text.strip()) if _HEADLINE.match(text.partition("\n")[0]) else None)


def _is_telling(file: str) -> bool:
    return "/importlib/" not in file and not (file.startswith("<") and file.endswith(">"))
