"""One version of a repro, as the reducer sees it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from harness.model.digests import digest


@dataclass(frozen=True)
class Candidate:
    """One version of a repro during a reduction: the original, a smaller one to try, or the best so far.

    `files` are texts by path, and `entry` is the one that is run, less its header. `requirements` are those that it
    still has, and `dropped` those that it has lost.
    """

    entry: str
    files: dict[str, str]
    requirements: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        return digest(self.files, self.requirements)

    @property
    def lines(self) -> int:
        return sum(len(text.splitlines()) for text in self.files.values())

    @property
    def size(self) -> tuple[int, ...]:
        """Orders candidates by how much there is to read. The sum of the digits puts 1xf32 before 8xf32."""
        texts = self.files.values()
        digits = sum(digit * text.count(str(digit)) for text in texts for digit in range(10))
        return self.lines, len(self.files), sum(map(len, texts)), len(self.requirements), digits

    def with_text(self, name: str, text: str) -> Candidate:
        return replace(self, files={**self.files, name: text})

    def without_files(self, names: Collection[str]) -> Candidate:
        return replace(self, files={name: text for name, text in self.files.items() if name not in names})

    def without_requirements(self, unwanted: Collection[str]) -> Candidate:
        kept = tuple(text for text in self.requirements if text not in unwanted)
        return replace(self, requirements=kept, dropped=(*self.dropped, *unwanted))
