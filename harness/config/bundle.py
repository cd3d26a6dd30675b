"""The other files that a repro is made of."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.config.mentions import Mentions, in_python, in_shell
from harness.model.errors import BadInput
from harness.system.files import is_clutter

MAX_FILES, MAX_BYTES = 200, 50_000_000


class Bundle:
    """The files that go along with a repro, by their paths below `folder`.

    `mentions` gathers what they name that is not among them. `limits` are on their number and their bytes.
    """

    def __init__(self, folder: Path, entry: str, limits: tuple[int, int] | None = None) -> None:
        self.files: dict[str, str] = {}
        self.mentions = Mentions()
        self._folder, self._entry = folder, entry
        self._most_files, self._most_bytes = limits or (MAX_FILES, MAX_BYTES)
        self._bytes = 0

    def follow(self, mentions: Mentions, base: Path = Path()) -> None:
        """Takes what a file in `base` names, and what that names in turn."""
        own = set()
        for name in sorted(mentions.imports | mentions.optional):
            modules = self._modules(name, base)
            if modules:
                own.add(name.partition(".")[0])
                self._take_all(modules)
        absolute = [name for name in mentions.imports if name and not name.startswith(".")]
        foreign = frozenset(name for name in absolute if name.partition(".")[0] not in own)
        self.mentions |= Mentions(imports=foreign, tools=mentions.tools)
        for text in sorted(mentions.paths):
            for start in _starts(base):
                self._take_all(self._named(text, start))

    def add(self, path: Path) -> None:
        """A file or folder that the user named. It keeps its place beside the repro, or below the current folder."""
        if not path.exists():
            raise BadInput(f"--file: there is no file or folder {path}.")
        whole = Path(os.path.abspath(path))
        roots = [Path(os.path.abspath(self._folder)), Path.cwd(), whole.parent]
        root = next(root for root in roots if whole.is_relative_to(root))
        for file in _walk(whole):
            self._take(file.relative_to(root).as_posix(), file)

    def _modules(self, name: str, base: Path) -> list[Path]:
        """The files that an import of `name`, from a file in `base`, would run."""
        dots = len(name) - len(name.lstrip("."))
        if dots:
            upwards = [".."] * (dots - 1)  # one dot is the file's own folder
            starts = [base.joinpath(*upwards)]
        else:
            starts = _starts(base)
        parts = name.lstrip(".").split(".")
        found = []
        for start in starts:
            for depth in range(1, len(parts) + 1):
                stem = start.joinpath(*parts[:depth])
                found += [Path(os.path.normpath(file)) for file in (f"{stem}.py", stem / "__init__.py")]
        return [file for file in found if ".." not in file.parts and os.path.isfile(self._folder / file)]

    def _named(self, text: str, start: Path) -> Iterator[Path]:
        """Never a hidden file, which may hold secrets, and nothing outside the repro's folder."""
        path = Path(os.path.normpath(start / text.replace("\0", "")))
        if path.is_absolute() or not path.parts or any(part.startswith(".") for part in path.parts):
            return
        is_pattern = path.stem == "*" and path.suffix[1:].isalnum()
        matches = sorted((self._folder / path.parent).glob(path.name)) if is_pattern else [self._folder / path]
        for match in matches:
            yield from (file.relative_to(self._folder) for file in _walk(match))

    def _take_all(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._take(path.as_posix(), self._folder / path)

    def _take(self, name: str, path: Path) -> None:
        if name in self.files or name == self._entry:
            return
        try:
            self._bytes += path.stat().st_size
            is_too_large = self._bytes > self._most_bytes
            if len(self.files) >= self._most_files or is_too_large:
                limit = f"{self._most_bytes // 10**6} MB" if is_too_large else f"{self._most_files:,} files"
                raise BadInput(
                    f"{self._folder / self._entry}: with {name}, it is past the limit of {limit}. "
                    "Move it to a folder with only what it needs, or have it read large data by an absolute path."
                )
            text = self.files[name] = path.read_bytes().decode(errors="surrogateescape")
        except OSError as error:
            raise BadInput(f"{path}: {error.strerror}.") from None
        if path.suffix == ".py":
            self.follow(in_python(text), Path(name).parent)
        elif path.suffix == ".sh":
            self.follow(in_shell(text), Path(name).parent)


def _starts(base: Path) -> list[Path]:
    """Where a name in a file in `base` may count from: the folder that the repro runs in, or the file's own."""
    return [Path()] if base == Path() else [Path(), base]


def _walk(path: Path) -> Iterator[Path]:
    if os.path.isfile(path):
        yield path
        return
    if not os.path.isdir(path):
        return
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not is_clutter(Path(folder, name)))
        for name in sorted(names):
            file = Path(folder, name)
            if not name.startswith(".") and file.is_file():
                yield file
