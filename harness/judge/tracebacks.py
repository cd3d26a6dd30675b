"""The last Python traceback in a run's output. Pure."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import takewhile

_FRAME = re.compile(r' +File "(?P<file>.*)", line \d+(?:, in (?P<function>.*))?')
_PYTEST_FRAME = re.compile(r"(?P<file>\S.*):\d+: in (?P<function>\S+)")  # of an error while collecting
_RULE = re.compile(r"[=_!-]{5}|\d+ (failed|error)")
_ELSEWHERE = ("<env>", "<python>", "<cache>", "<harness>", "<cwd>", "<tmp>", "/", "~", "..")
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
    """

    frames: tuple[Frame, ...]
    message: str

    @property
    def headline(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def exception(self) -> str:
        return self.headline.partition(":")[0]

    @property
    def own_frame(self) -> Frame | None:
        return next((frame for frame in reversed(self.frames) if frame.is_own), None)

    @property
    def raised_by_repro(self) -> bool:
        """A module's `__getattr__` only words the refusal of its caller."""
        frames = [frame for frame in self.frames if frame.function != "__getattr__"]
        return not frames or frames[-1].is_own


def last_traceback(text: str) -> Traceback | None:
    found = None
    lines = [line.removeprefix("E   ") for line in text.splitlines()]
    frames: list[list[str]] = []
    for number, line in enumerate(lines):
        if frame := _FRAME.fullmatch(line) or _PYTEST_FRAME.fullmatch(line):
            frames.append([frame["file"], frame["function"] or "", ""])
        elif frames and line.startswith(" "):
            frames[-1][2] += line.strip(" ^~")
        elif frames:
            if re.match(r"[A-Za-z_][\w.<>]*(:|$)", line):
                message = "\n".join(
                    takewhile(lambda each: not _RULE.match(each), lines[number : number + MESSAGE_LINES])
                )
                found = Traceback(tuple(Frame(*frame) for frame in frames if _is_telling(frame[0])), message)
            frames = []
    return found


def _is_telling(file: str) -> bool:
    return "/importlib/" not in file and not (file.startswith("<") and file.endswith(">"))
