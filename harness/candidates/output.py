"""The smallest candidate so far, on disk."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.model.errors import BadInput
from harness.reduce.candidate import Candidate
from harness.system.written import Written, first_free

_MUST_LEAD = re.compile(r"(?:#!.*\n)?(?:#.*coding[:=].*\n)?")


@dataclass(frozen=True)
class Output:
    """Where the result goes: to `path` if it is one file, and else to a folder of that name, less the suffix.

    `origin` is the input's digest, and `inputs` are its files. A path that the user has `chosen` is never changed.
    """

    path: Path
    origin: str
    inputs: Sequence[Path] = ()
    chosen: bool = False

    @property
    def folder(self) -> Path:
        return self.path.with_suffix("") if self.path.suffix else self.path.with_name(f"{self.path.name}-files")

    @property
    def written(self) -> Written:
        return Written(self.path.parent, self.origin)

    def free_for(self, original: Candidate) -> Output:
        """This output, or the next that would replace nothing of the user's. Raises BadInput if it was chosen."""
        if self.chosen and (obstacle := self._obstacle(original)):
            raise BadInput(f"--output: {obstacle}")
        return replace(self, path=first_free(self.path, lambda path: not replace(self, path=path)._obstacle(original)))

    def write(self, candidate: Candidate, header: str) -> Path:
        """Returns the file to run."""
        paths = self._paths(candidate)
        for name, text in candidate.files.items():
            if name == candidate.entry:
                leading = _MUST_LEAD.match(text)
                start = leading.end() if leading else 0
                text = text[:start] + header + text[start:]
            self.written.write(paths[name], text.encode(errors="surrogateescape"))
        for path in self._earlier_files():
            if path not in paths.values():
                self.written.remove(path)
        return paths[candidate.entry]

    def name_of(self, candidate: Candidate) -> str:
        """Of the file to run."""
        return self._paths(candidate)[candidate.entry].name

    def _paths(self, candidate: Candidate) -> dict[str, Path]:
        if len(candidate.files) == 1:
            return {candidate.entry: self.path}
        return {name: self.folder / name for name in candidate.files}

    def _earlier_files(self) -> list[Path]:
        return [path for path in self.written.files() if path == self.path or path.is_relative_to(self.folder)]

    def _obstacle(self, original: Candidate) -> str | None:
        if self.path.is_dir():
            return f"{self.path} is a folder. Name a file."
        if len(original.files) > 1 and self._is_someone_elses(self.folder):
            return f"a result of several files would go to {self.folder}/, which is in use. Choose another."
        targets = [self.path, *self._paths(original).values()]
        for own in filter(Path.exists, self.inputs):
            if any(path.exists() and own.samefile(path) for path in (*targets, *self._earlier_files())):
                return f"the result would overwrite {own}, which is part of the input."
        for path in targets:
            if not self.written.is_free(path):
                return f"{path} exists, and is not an earlier result for this input. Remove it, or choose another."
        return None

    def _is_someone_elses(self, folder: Path) -> bool:
        if not os.path.lexists(folder) or any(path.is_relative_to(folder) for path in self.written.files()):
            return False
        return folder.is_symlink() or not folder.is_dir() or bool(os.listdir(folder))
