"""Whether a candidate, run by hand, would do anything to the user's files that the original does not.

Confinement protects the user while candidates run. But the result is later run free, so it must also be as safe as the
original: its accesses may not go beyond the original's.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.model.confinement import HERE, HOME, TEMPORARY, Accesses


@dataclass(frozen=True)
class SafetyLimits:
    """The original's accesses, as the bound on a candidate's. The user may run the result in any of `folders`."""

    original: Accesses
    folders: tuple[Path, ...]

    def excess(self, accesses: Accesses, own_files: Collection[str]) -> str | None:
        """The first thing that a run does beyond the limits, in words. `own_files` are the candidate's."""
        return next(self._excesses(accesses, own_files), None)

    def _excesses(self, accesses: Accesses, own_files: Collection[str]) -> Iterator[str]:
        original = self.original
        if not accesses.is_whole:
            yield "names too many files to be checked"
        for peer in accesses.refused - original.refused:
            yield f"connects to {peer}"
        changes = {
            "deletes": accesses.deleted - original.deleted,
            "writes": (accesses.written - original.written) | (accesses.appended - original.changed),
            "lists": self._listed_anew(accesses),
        }
        for verb, paths in changes.items():
            yield from (f"{verb} {path}" for path in sorted(paths) if not self._is_its_own(path, accesses))

        # What a run finds missing in its scratch folder may well be there in the user's, and then be acted on.
        named = original.read | original.changed
        on_the_way = {folder for path in named for folder in _folders_above(path)}
        for path in sorted(accesses.read - named - {f"{HERE}/{name}" for name in own_files}):
            if (path in on_the_way or self._exists(path)) and not self._is_its_own(path, accesses):
                yield f"looks for {path}"

    def _listed_anew(self, accesses: Accesses) -> set[str]:
        """A pattern such as `*.txt` may match nothing here and much at home, so listing a folder counts too.

        Python lists a script's own folder for its imports, so there only the number of listings can tell.
        """
        before, now = self.original.listed, accesses.listed
        more_often = {folder for folder in now if now[folder] > before[folder]}
        above_a_lost_one = {folder for lost in before.keys() - now.keys() for folder in _folders_above(lost)}
        if HERE in above_a_lost_one and now[HERE] > 1:
            return more_often | {HERE}
        return more_often

    def _is_its_own(self, path: str, accesses: Accesses) -> bool:
        """Names may be random. So a run is free to use one that it made itself, where the original makes some too."""
        made = [each for each in (path, *_folders_above(path)) if each in accesses.created]
        if not made or self._exists(path):
            return False
        return os.path.dirname(made[-1]) in map(os.path.dirname, self.original.created)

    def _exists(self, path: str) -> bool:
        """Among the user's real files."""
        start, _, rest = path.partition("/")
        places = {
            HERE: self.folders,
            "..": tuple(folder.parent for folder in self.folders),
            HOME: (Path.home(),),
            TEMPORARY: (Path(tempfile.gettempdir()),),
        }
        return any(os.path.lexists(folder / rest) for folder in places.get(start, (Path("/"),)))


def _folders_above(path: str) -> list[str]:
    """The nearest first."""
    folders = []
    while path := path.rpartition("/")[0]:
        folders.append(path)
    return folders


def names_the_users_files(accesses: Accesses, own_files: Collection[str]) -> bool:
    """Whether a repro changes a path of the user's, or looks for one that its scratch folder stands in for.

    Most do neither. Looking at an absolute path is harmless: a run finds the real file, so what it then does is seen.
    """
    own = {f"{HERE}/{name}" for name in own_files}
    own |= {HERE, HOME, TEMPORARY, *(folder for path in own for folder in _folders_above(path))}
    temporary = {path for path in accesses.created if path.startswith(f"{TEMPORARY}/")}
    looked_for = {path for path in accesses.read if not path.startswith(("/", f"{TEMPORARY}/"))}
    return bool((looked_for - own) | (accesses.changed - temporary))


def possible_leftovers(accesses: Accesses) -> list[str]:
    """The fixed paths that the original uses and that exist, so that an earlier run of it may have made them.

    Those that it changes come first.
    """
    settled = [Path.cwd(), Path.home(), Path(tempfile.gettempdir()), Path("/dev/shm")]
    paths = [*sorted(accesses.changed), *sorted(accesses.read - accesses.changed)]
    existing = (path for path in paths if path.startswith("/") and os.path.lexists(path))
    return [path for path in existing if not any(folder.resolve().is_relative_to(path) for folder in settled)]
