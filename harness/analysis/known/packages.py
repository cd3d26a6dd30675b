"""Which of the results' families, and which of their builds, a text names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from harness.analysis.known import vocabulary
from harness.analysis.known.terms import FILLER, Reading
from harness.model.builds import Build

OTHER_PACKAGES = frozenset(vocabulary.OTHER_PACKAGES.split())


@dataclass(frozen=True)
class Named:
    """What a text says that it is about."""

    families: frozenset[str] = frozenset()
    # Each is a family, and a position in its history.
    builds: tuple[tuple[str, int], ...] = ()
    # Packages that the results are not about.
    others: tuple[str, ...] = ()


class Packages:
    """The families of some results, by every name that they go by. `histories` are their builds, oldest first."""

    def __init__(self, histories: Mapping[str, Sequence[Build]]) -> None:
        self.histories = histories
        own = {family: {family, *(build.package for build in builds)} for family, builds in histories.items()}
        # `iree` names the families of both iree-base-compiler and iree-base-runtime.
        self._families = {
            name: [family for family in own if any(f"{other}-".startswith(f"{name}-") for other in own[family])]
            for name in sorted(set().union(*own.values()))
        }
        for other_name, name in vocabulary.OTHER_NAMES.items():
            if name in self._families:
                self._families[other_name] = sorted({*self._families.get(other_name, ()), *self._families[name]})

    def families_of(self, names: Iterable[str]) -> frozenset[str]:
        """A tool goes by the longest name that it starts with, as torch-mlir-opt does by torch-mlir."""
        return frozenset(family for name in names for family in self._families.get(self._known_start(name), ()))

    def named_in(self, reading: Reading) -> Named:
        words = [word for word in reading.words if self._known_start(word) not in vocabulary.EVERYWHERE]
        builds = []
        for word, version in reading.versions:
            if word == "python":
                continue  # a version of Python is no package's, and a bug's windows hold for all of them
            is_bare = not word or word in FILLER
            for family in self.histories if is_bare else sorted(self.families_of([word])):
                position = _position(version, self.histories[family], exactly=is_bare)
                if position is not None:
                    builds.append((family, position))
                    words.append(word)
        others = sorted((reading.words & OTHER_PACKAGES) - self._families.keys())
        return Named(self.families_of(words), tuple(builds), tuple(others))

    def _known_start(self, name: str) -> str:
        while name and name not in self._families:
            name = name.rpartition("-")[0]
        return name

    def document(self) -> dict[str, object]:
        return {
            "names": list(self._families.items()),
            "histories": [(family, [build.version for build in builds]) for family, builds in self.histories.items()],
            "everywhere": vocabulary.EVERYWHERE,
            "others": sorted(OTHER_PACKAGES),
        }


def _position(version: str, builds: Sequence[Build], *, exactly: bool) -> int | None:
    """A version that was never released counts as the one before it, and one that is cut short as its first release."""
    versions = [build.version for build in builds]
    if version in versions:
        return versions.index(version)
    if exactly:
        return None
    for position, other in enumerate(versions):
        if other.startswith(f"{version}."):
            return position
    wanted = _numbers(version)
    # Dates and plain numbers are two ways to count, and do not compare.
    earlier = [
        position
        for position, numbers in enumerate(map(_numbers, versions))
        if (numbers[:1] > [9999]) == (wanted[:1] > [9999]) and numbers <= wanted
    ]
    return earlier[-1] if earlier else None


def _numbers(version: str) -> list[int]:
    return list(map(int, re.findall(r"[0-9]{1,15}", version)))
