"""Takes single wheels out of uv's cache, while other calls of uv go on.

uv's own commands cannot. `uv cache clean` takes every version of a package, and `uv cache prune` reads the whole cache,
once every download has ended. So this file knows the layout: a folder for each wheel's address, in it a link to the
unpacked wheel, and a store with a hard link to each distinct file. Anything else is left to those commands.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from harness.system.files import walk_files


def folder_in(cache: Path) -> Path:
    return cache / "uv"


def folders_of(cache: Path, wheels: Mapping[str, str]) -> list[Path]:
    """The folders that serve only these wheels, which are given as package by file name."""
    if not wheels:
        return []
    links = [entry.path for bucket in cache.glob("wheels-v*") for entry in walk_files(bucket) if entry.is_symlink()]
    packages = set(wheels.values())
    theirs = {link for link in links if link.split("/")[-2] in packages and _is_one_of(Path(link), wheels)}
    # Equal wheels from two addresses are unpacked once.
    unpacked = set(map(_target, theirs)) - {_target(link) for link in links if link not in theirs}
    ours = [Path(folder) for folder in unpacked if Path(folder).is_relative_to(cache)]
    return [*(Path(link).parents[1] for link in theirs), *ours]


def file_stores(cache: Path) -> list[Path]:
    return list(cache.glob("files-v*"))


def _target(link: str) -> str:
    try:
        return os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
    except OSError:
        return ""


def _is_one_of(link: Path, wheels: Mapping[str, str]) -> bool:
    """A link is `url/ADDRESS/PACKAGE/VERSION-TAGS`. Long tags are hashed, and are then in a note beside it."""
    if link.parents[2].name != "url":
        return False
    keys = [name.removesuffix(".whl").partition("-")[2] for name in wheels if wheels[name] == link.parent.name]
    notes = b""
    for suffix in (".http", ".rev"):
        with suppress(OSError):
            notes += Path(f"{link}{suffix}").read_bytes()
    return any(link.name == key or f"-{key}.whl".encode() in notes for key in keys)
