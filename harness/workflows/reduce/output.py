"""The smallest draft so far, on disk."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path

from harness.model.errors import BadInput
from harness.reduce.draft import Draft


class Output:
    """A repro of one file goes to `path`. One of several goes to a folder of that name, less the suffix."""

    def __init__(self, path: Path, header: Callable[[Draft], str]) -> None:
        self._path, self._header = path, header
        self._folder = path.with_suffix("") if path.suffix else path.with_name(f"{path.name}-files")
        self._written: set[Path] = set()

    def _places(self, draft: Draft) -> dict[str, Path]:
        return {name: self._folder / name if len(draft.files) > 1 else self._path for name in draft.files}

    def protect(self, original: Draft, inputs: Iterable[Path]) -> None:
        """Raises BadInput if any draft of the original could be written over one of these files."""
        if self._path.is_dir():
            raise BadInput(f"--output: {self._path} is a folder. Name a file.")
        places = [place for place in {self._path, *self._places(original).values()} if place.exists()]
        for own in inputs:
            if own.exists() and any(map(own.samefile, places)):
                raise BadInput(f"--output: the result would overwrite {own}, which is part of the input.")

    def write(self, draft: Draft) -> Path:
        """Returns the file to run."""
        places = self._places(draft)
        for name, text in draft.files.items():
            if name == draft.entry:
                shebang = text[: text.find("\n") + 1] if text.startswith("#!") else ""
                text = shebang + self._header(draft) + text.removeprefix(shebang)
            _replace(places[name], text.encode(errors="surrogateescape"))
        for stale in self._written.difference(places.values()):
            stale.unlink(missing_ok=True)
            for folder in stale.parents:
                if folder.is_relative_to(self._folder) and not os.listdir(folder):
                    folder.rmdir()
        self._written = set(places.values())
        return places[draft.entry]


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
