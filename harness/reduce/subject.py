"""The text that a pass works on: a file, or a part of one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Protocol

from harness.reduce.candidate import Candidate
from harness.reduce.problem import Problem, Taken


class Subject(Protocol):
    """A text that passes can offer smaller versions of."""

    @property
    def text(self) -> str: ...

    def first(self, candidates: Iterable[str | None]) -> Taken | None:
        """Becomes the first candidate that holds. None is one that cannot work."""


class File:
    """One file of the problem's current candidate."""

    def __init__(self, problem: Problem, name: str) -> None:
        self._problem, self._name = problem, name

    @property
    def text(self) -> str:
        return self._problem.current.files[self._name]

    def first(self, candidates: Iterable[str | None]) -> Taken | None:
        current = self._problem.current

        def placed(text: str | None) -> Candidate | None:
            return None if text is None else current.with_text(self._name, text)

        return self._problem.first(map(placed, candidates))


class Part:
    """Some of a subject, such as one string of a script. `place` gives the whole for a new text of the part."""

    def __init__(self, whole: Subject, text: str, place: Callable[[str], str | None]) -> None:
        self.text, self._whole, self._place = text, whole, place

    def first(self, candidates: Iterable[str | None]) -> Taken | None:
        offered: list[str | None] = []

        def placed(text: str | None) -> str | None:
            offered.append(text)
            return None if text is None or text == self.text else self._place(text)

        found = self._whole.first(map(placed, candidates))
        if found is not None:
            self.text = offered[found.position] or ""
        return found
