"""The files that come with a report: beside it on disk, or linked from it. Nothing here is unpacked onto the disk."""

from __future__ import annotations

import io
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import IO

from harness.config.bundle import MAX_BYTES, MAX_FILES
from harness.config.fields import read_limited
from harness.model.errors import BadInput

ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")


class Attachments:
    """Files by their bare names, read when first asked for. An archive stands for the files in it."""

    def __init__(self, files: Mapping[str, bytes | Path]) -> None:
        self._files = dict(files)
        self._archives = [name for name in files if name.endswith(ARCHIVES)]

    @classmethod
    def beside(cls, report: Path, text: str, given: tuple[Path, ...]) -> Attachments:
        """Plain files in the report's own folder that its text names, and those `given` with --file.

        The report chooses the names, so it gets nothing hidden, nothing that a link leads to, and nothing from the
        home folder itself.
        """
        folder = report.parent
        is_home = os.path.realpath(folder) == os.path.realpath(Path.home())
        files = {} if is_home else {path.name: path for path in sorted(folder.iterdir()) if path.name != report.name}
        named = {
            name: path
            for name, path in files.items()
            if name.partition(".")[0] and name.partition(".")[0] in text and path.is_file() and not path.is_symlink()
            if name in text or not name.endswith(ARCHIVES)
        }
        return cls(named | {path.name: path for path in given if path.is_file()})

    @property
    def names(self) -> tuple[str, ...]:
        self._unpack()
        return tuple(dict.fromkeys(re.sub(r"(\.\w+)\.txt$", r"\1", name) for name in self._files))

    def get(self, name: str) -> bytes | None:
        """GitHub takes few kinds of file, so people add .txt to the others."""
        self._unpack()
        stem = name.rpartition(".")[0]
        found = next((self._files[each] for each in (name, f"{name}.txt", f"{stem}.txt") if each in self._files), None)
        return read_limited(found, MAX_BYTES) if isinstance(found, Path) else found

    def _unpack(self) -> None:
        room = MAX_BYTES
        while self._archives:
            archive = self._archives.pop(0)
            stored = self._files[archive]
            content = read_limited(stored, MAX_BYTES) if isinstance(stored, Path) else stored
            try:
                for number, (path, size, member) in enumerate(_members(archive, content)):
                    room -= size
                    if room < 0 or number >= MAX_FILES:
                        limit = f"{MAX_FILES} files or {MAX_BYTES // 10**6} MB"
                        raise BadInput(f"{archive} unpacks to more than the limit of {limit}.")
                    name = PurePosixPath(path.replace("\\", "/")).name
                    if member and not name.startswith("."):
                        self._files.setdefault(name, member.read(size))
            except (zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError, RuntimeError):
                raise BadInput(f"{archive} is damaged, or has a password.") from None


def _members(name: str, content: bytes) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Each one's path and size, and its content if it is a plain file."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for entry in archive.infolist():
                yield entry.filename, entry.file_size, None if entry.is_dir() else archive.open(entry)
        return
    with tarfile.open(fileobj=io.BytesIO(content)) as tar:
        for member in tar:
            yield member.name, member.size, tar.extractfile(member) if member.isfile() else None
