"""The smallest draft so far, on disk."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from harness.model.errors import BadInput
from harness.reduce.draft import Draft
from harness.system.files import read_json, write_json

_MUST_LEAD = re.compile(r"(?:#!.*\n)?(?:#.*coding[:=].*\n)?")
LISTING = ".reduced.json"  # marks a folder as ours, and names the files that we put there


class Output:
    """A repro of one file goes to `path`. One of several goes to a folder of that name, less the suffix."""

    def __init__(self, path: Path, header: Callable[[Draft], str]) -> None:
        self._path, self._header = path, header
        self._folder = _folder_for(path)

    def write(self, draft: Draft) -> Path:
        """Returns the file to run."""
        listing, is_lone = self._folder / LISTING, len(draft.files) == 1
        stale = set(read_json(listing) or ()).difference(() if is_lone else draft.files)
        if not is_lone:
            write_json(listing, sorted({*stale, *draft.files}))
        for name, text in draft.files.items():
            if name == draft.entry:
                top = found[0] if (found := _MUST_LEAD.match(text)) else ""
                text = top + self._header(draft) + text.removeprefix(top)
            _replace(self._path if is_lone else self._folder / name, text.encode(errors="surrogateescape"))
        for name in [*stale, *([LISTING] if is_lone and stale else [])]:
            self._remove(name)
        return self._path if is_lone else self._folder / draft.entry

    def _remove(self, name: str) -> None:
        path = Path(os.path.normpath(self._folder / name))
        if path.is_relative_to(os.path.normpath(self._folder)):
            path.unlink(missing_ok=True)
            for folder in path.parents[: len(Path(name).parts)]:
                with suppress(OSError):  # it is not empty
                    folder.rmdir()


def _folder_for(path: Path) -> Path:
    return path.with_suffix("") if path.suffix else path.with_name(f"{path.name}-files")


def check_output(path: Path, original: Draft, inputs: Iterable[Path]) -> None:
    """Raises BadInput if a result could take the place of one of the inputs, or of files in a folder of the user's."""
    if path.is_dir():
        raise BadInput(f"--output: {path} is a folder. Name a file.")
    folder = _folder_for(path)
    is_ours = (folder / LISTING).exists()
    for own in filter(Path.exists, inputs):
        if (path.exists() and own.samefile(path)) or (is_ours and own.resolve().is_relative_to(folder.resolve())):
            raise BadInput(f"--output: the result would overwrite {own}, which is part of the input.")
    if len(original.files) > 1 and folder.exists() and not is_ours and (folder.is_file() or os.listdir(folder)):
        raise BadInput(f"--output: a result of several files would go to {folder}/, which is in use. Choose another.")


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
