"""The folder of repros, and finding the one that the user means."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.config.kinds import SUFFIXES
from harness.config.repro import is_repro, load_folder, load_repro
from harness.model.errors import BadInput, suggest
from harness.model.repros import Repro
from harness.model.settings import Staging
from harness.system.files import is_clutter
from harness.system.text import one_line

GENERIC_NAMES = ("main", "run", "repro")  # in a subfolder, such a file goes by the folder's name


def corpus_files(folder: Path) -> list[Path]:
    def walk() -> Iterator[Path]:
        for parent, names, files in os.walk(folder):
            names[:] = [name for name in names if not (name.startswith("_") or is_clutter(Path(parent, name)))]
            yield from (Path(parent, name) for name in files)

    return sorted(filter(is_repro, walk()))


def _folder_name(path: Path, corpus: Path) -> str | None:
    if path.parent != corpus and path.stem in GENERIC_NAMES:
        return one_line(path.parent.name)
    return None


def load_member(path: Path, corpus: Path, staging: Staging = Staging()) -> Repro:
    repro = load_repro(path, staging)
    return replace(repro, name=_folder_name(path, corpus) or repro.name)


def members(folder: Path, staging: Staging = Staging()) -> dict[Path, Repro | BadInput]:
    """A file that another takes with it is no repro of its own, unless its header says what to expect of it."""
    loaded: dict[Path, Repro | BadInput] = {}
    for path in corpus_files(folder):
        try:
            loaded[path] = load_member(path, folder, staging)
        except BadInput as error:
            loaded[path] = error
    repros = {path: repro for path, repro in loaded.items() if isinstance(repro, Repro)}
    taken = {path.parent / name for path, repro in repros.items() for name in repro.files}
    described = {path for path, repro in repros.items() if repro.expectations or repro.bug}
    return {path: repro for path, repro in loaded.items() if path in described or path not in taken}


def load_corpus(folder: Path, staging: Staging = Staging()) -> tuple[list[Repro], list[str]]:
    """The repros that can be read, and an error for each that cannot."""
    repros: dict[str, Repro] = {}
    errors: list[str] = []
    for path, repro in members(folder, staging).items():
        if isinstance(repro, BadInput):
            errors.append(str(repro))
        elif repro.name in repros:
            errors.append(f"{path}:1: {repros[repro.name].filename} has the same name. Rename one.")
        else:
            repros[repro.name] = repro
    return list(repros.values()), errors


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
