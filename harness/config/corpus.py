"""The folder of repros, and finding the one that the user means."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from harness.config.fields import read_limited
from harness.config.kinds import SUFFIXES
from harness.config.repro import MAX_REPRO_BYTES, is_repro, load_folder, load_repro
from harness.model.errors import BadInput, suggest
from harness.model.repros import Repro
from harness.model.settings import Staging
from harness.system.files import is_clutter
from harness.system.text import one_line

GENERIC_NAMES = ("main", "run", "repro")  # in a subfolder, such a file goes by the folder's name
RUN_ONLY_BY_NAME = (".ll", ".bash", ".ipynb")
_HEADER = re.compile(rb"^\W*/// *script\s*$", re.MULTILINE)


@dataclass
class Corpus:
    """A folder of repros, as it was read.

    `members` has each file's repro, or why it cannot be read. `skipped` says, of each other file that might be taken
    for a repro, why it is none. `notices` name the repros that may have been meant as helpers.
    """

    members: dict[Path, Repro | BadInput] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    notices: dict[str, str] = field(default_factory=dict)

    @property
    def repros(self) -> list[Repro]:
        return [member for member in self.members.values() if isinstance(member, Repro)]

    @property
    def errors(self) -> list[str]:
        return [str(member) for member in self.members.values() if isinstance(member, BadInput)]


def _files(folder: Path, exclude: Sequence[str] = ()) -> Iterator[Path]:
    def is_excluded(path: Path) -> bool:
        name = path.relative_to(folder).as_posix()
        return any(fnmatchcase(name, os.path.normpath(pattern)) for pattern in exclude)

    for parent, names, files in os.walk(folder):
        kept = [name for name in (*names, *files) if not (name.startswith("_") or is_excluded(Path(parent, name)))]
        names[:] = [name for name in names if name in kept and not is_clutter(Path(parent, name))]
        yield from (Path(parent, name) for name in files if name in kept and not name.startswith("."))


def corpus_files(folder: Path) -> list[Path]:
    return sorted(filter(is_repro, _files(folder)))


def may_have(folder: Path, name: str) -> bool:
    """Whether a file of the corpus goes by this name. It reads none."""
    return any(name == (_folder_name(path, folder) or one_line(path.stem)) for path in corpus_files(folder))


def _folder_name(path: Path, corpus: Path) -> str | None:
    if path.parent != corpus and path.stem in GENERIC_NAMES:
        return one_line(path.parent.name)
    return None


def load_member(path: Path, corpus: Path, staging: Staging = Staging()) -> Repro:
    repro = load_repro(path, staging)
    return replace(repro, name=_folder_name(path, corpus) or repro.name)


def read_corpus(folder: Path, staging: Staging = Staging(), exclude: Sequence[str] = ()) -> Corpus:
    """All its files but those that match `exclude`, which are patterns for paths from the folder."""
    corpus = Corpus()
    files = sorted(_files(folder, exclude))
    loaded = {path: _try_member(path, folder, staging) for path in files if is_repro(path)}
    repros = {path: repro for path, repro in loaded.items() if isinstance(repro, Repro)}
    takers = {path.parent / name: repro for path, repro in repros.items() for name in repro.files}
    for path in files:
        is_runnable = path.suffix.lower() in (*SUFFIXES, *RUN_ONLY_BY_NAME) and path.name != "conftest.py"
        if is_runnable and path not in loaded and path not in takers:
            corpus.skipped[_shown(path, folder)] = f"a {path.suffix} file runs only if you name it"

    helpers = {path for path in loaded if _may_be_a_helper(path, folder)}
    by_name: dict[str, Repro] = {}
    for path in sorted(loaded, key=lambda path: path in helpers):  # a helper gives way to a repro of its name
        member, shown = loaded[path], _shown(path, folder)
        is_described = isinstance(member, Repro) and bool(member.expectations or member.bug)
        if path in takers and not is_described:
            if path.parent == folder and path.name in takers[path].as_run().files:  # which a workaround's is not
                corpus.skipped[shown] = f"it is a file of {takers[path].name}"
            continue
        if isinstance(member, Repro) and by_name.setdefault(member.name, member) is not member:
            member = BadInput(f"{path}:1: {by_name[member.name].filename} has the same name. Rename one.")
        if path in helpers and isinstance(member, BadInput):
            corpus.skipped[shown] = f"it has no header, and cannot be run: {str(member).partition(': ')[2]}"
            continue
        corpus.members[path] = member
        if path in helpers and isinstance(member, Repro):
            corpus.notices[member.name] = (
                f"{shown} has no header, and runs as a repro. If it is a helper, add it to `exclude` in matrix.yaml"
            )
    corpus.members = dict(sorted(corpus.members.items()))
    return corpus


def load_corpus(
    folder: Path, staging: Staging = Staging(), exclude: Sequence[str] = ()
) -> tuple[list[Repro], list[str]]:
    """The repros that can be read, and an error for each that cannot."""
    corpus = read_corpus(folder, staging, exclude)
    return corpus.repros, corpus.errors


def _try_member(path: Path, folder: Path, staging: Staging) -> Repro | BadInput:
    try:
        return load_member(path, folder, staging)
    except BadInput as error:
        return error


def _shown(path: Path, folder: Path) -> str:
    return one_line(path.relative_to(folder).as_posix())


def _may_be_a_helper(path: Path, folder: Path) -> bool:
    """Whether it has no header, and is a shell script or in a subfolder. The first release passed over those."""
    if path.parent == folder and path.suffix != ".sh":
        return False
    try:
        return not _HEADER.search(read_limited(path, MAX_REPRO_BYTES).replace(b"\r", b"\n"))
    except BadInput:
        return True


def find_repro(wanted: str, folder: Path, origin: str, staging: Staging = Staging()) -> Repro:
    """A repro by file or folder, or by its name in the corpus. `origin` is the option or line that asked for it."""
    file, _, test = wanted.partition("::")
    files = corpus_files(folder)
    named = [path for path in files if file in (_folder_name(path, folder) or path.stem, path.name)]
    path = Path(file).expanduser()
    # A bare word means the corpus's repro of that name, even if a file or a folder here has it too.
    if os.path.isfile(path) and (path.suffix or not named):
        return load_repro(path, staging, test=test)
    if os.path.isdir(path) and not (named or test):
        return load_folder(path, staging)
    if named and test:
        return load_repro(named[0], staging, test=test)
    if named:
        return load_member(named[0], folder, staging)
    if "/" in file or path.suffix in SUFFIXES:
        nearby = [str(other) for other in sorted(path.parent.glob("*")) if is_repro(other)]
        raise BadInput(f"{origin}: there is no file {file}." + suggest(file, nearby))
    names = (_folder_name(path, folder) or path.stem for path in files)
    raise BadInput(f"{origin}: unknown repro '{file}'." + suggest(file, names))
