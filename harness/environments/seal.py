"""Detects writes to installed files, which hard links would carry into every environment that shares them.

A file is sealed once its hash has been checked against its wheel's RECORD: its modification time is set
to SEAL. Any write moves that time, in every link at once. So a sealed file needs no second look, and an
environment is intact if all its files are sealed and none has come or gone.
"""

from __future__ import annotations

import base64
import csv
import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Set
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import canonicalize_name

from harness.environments.slots import CacheSlot
from harness.system.files import walk_files
from harness.system.scratch import opened_folder

SEAL = 946_684_800 * 10**9
BLOCK = 4096
LARGE = 1_000_000
# Environments that are built side by side often link to one large library, which only the first need read.
_TURNS = [threading.Lock() for _ in range(61)]


def seal(path: str) -> None:
    os.utime(path, ns=(SEAL, SEAL))


@dataclass
class Audit:
    """What checking the files of a new environment found.

    `added` is the disk it newly takes, and `own` the part that no cache shares. `sources` names the content
    of each Python file: its inode as well as its listed hash, since a RECORD can be wrong. `wrong` names the
    packages with a file that is missing or not as RECORD says, and `wrong_content` has those files' hashes by size.
    """

    files: int = 0
    added: int = 0
    own: int = 0
    sources: dict[str, str] = field(default_factory=dict)
    wrong: set[str] = field(default_factory=set)
    wrong_content: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))


def audit(venv: Path, site_packages: Path, trusted: Set[str] = frozenset()) -> Audit:
    """Verifies and seals every file. `trusted` packages came straight from their wheels, whatever RECORD says."""
    expected: dict[str, set[str]] = defaultdict(set)  # several packages may install one path
    owners: dict[str, str] = {}
    for record in site_packages.glob("*.dist-info/RECORD"):
        owner, top = canonicalize_name(record.parent.name.partition("-")[0]), str(site_packages)
        for row in csv.reader(record.read_text(encoding="utf-8", errors="replace").splitlines()):
            if len(row) > 1 and row[1].startswith("sha256=") and "__pycache__" not in row[0]:
                path = os.path.normpath(f"{top}/{row[0]}")
                expected[path].add(row[1].removeprefix("sha256=").rstrip("="))
                owners[path] = owner
    result = Audit()
    folders = set()
    for entry in walk_files(venv):
        folder = entry.path[: -len(entry.name)]
        folders.add(folder)
        hashes = expected.pop(entry.path, set())
        result.files += not folder.endswith("/__pycache__/")
        if entry.is_symlink():
            continue
        stat = entry.stat()
        if stat.st_mtime_ns != SEAL:
            try:
                if _check_and_seal(entry.path, stat, set() if owners.get(entry.path) in trusted else hashes):
                    result.added += stat.st_blocks * 512
            except _WrongContent as wrong:
                result.wrong.add(owners[entry.path])
                result.wrong_content[stat.st_size].add(str(wrong))
                continue
        if stat.st_nlink == 1:
            result.own += stat.st_blocks * 512
        if entry.name.endswith(".py"):
            result.sources[entry.path[len(str(venv)) + 1 :]] = f"{stat.st_ino}-{stat.st_size}-{min(hashes, default='')}"
    result.wrong |= {owners[path] for path in expected} - trusted
    result.own += BLOCK * len(folders)
    result.added += 2 * BLOCK * len(folders)  # uv's cache has the same folders
    return result


class _WrongContent(Exception):
    """A file's hash, which is none of those expected, or was taken while the file changed."""


def _check_and_seal(path: str, stat: os.stat_result, hashes: Set[str]) -> bool:
    """False if another build has sealed it meanwhile, and so has counted the disk that it takes."""
    with _TURNS[stat.st_ino % len(_TURNS)] if stat.st_size > LARGE else nullcontext():
        if stat.st_size > LARGE and os.stat(path).st_mtime_ns == SEAL:
            return False
        if hashes:
            found = content_hash(path)
            modified = os.stat(path).st_mtime_ns
            if found not in hashes or modified not in (stat.st_mtime_ns, SEAL):
                raise _WrongContent(found)
            if modified == SEAL:
                return False
        seal(path)
    return True


def content_hash(path: str) -> str:
    with open(path, "rb") as file:
        return base64.urlsafe_b64encode(hashlib.file_digest(file, "sha256").digest()).decode().rstrip("=")


def inspect(slot: CacheSlot) -> tuple[bool, list[str]]:
    """Whether an environment is intact, and the bytecode that was written into it since the last look.

    One that is not will be built again.
    """
    facts, compiled = slot.facts, list[str]()
    with suppress(OSError, _Changed):
        if facts and (slot.venv / "bin" / "python").exists() and _look_at(str(slot.venv), compiled) == facts.files:
            return True, compiled
    slot.mark_damaged()
    return False, []


class _Changed(Exception):
    """A sealed file has been written to."""


def _look_at(folder: str, compiled: list[str]) -> int:
    """Returns the number of files below a folder, less bytecode. Adds to `compiled` the bytecode that is new."""
    files = 0
    is_pycache = folder.endswith("/__pycache__")
    with opened_folder(folder) as descriptor:  # or the kernel would walk the whole path for each file
        for entry in list(os.scandir(descriptor)):
            if entry.is_dir(follow_symlinks=False):
                files += _look_at(f"{folder}/{entry.name}", compiled)
            elif not is_pycache:
                files += 1
                if not entry.is_symlink() and entry.stat().st_mtime_ns != SEAL:
                    raise _Changed
            elif entry.name.endswith(".pyc") and entry.stat().st_mtime_ns != SEAL:
                if entry.stat().st_nlink > 1:  # Python replaces bytecode, and never writes into it
                    raise _Changed
                compiled.append(f"{folder}/{entry.name}")
    return files
