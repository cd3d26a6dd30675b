"""A folder of wheels that is never evicted and works as --find-links.

Beside each wheel, `<wheel>.json` holds its hash and what its page said about it.
"""

from __future__ import annotations

import shutil
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.model.builds import Wheel
from harness.model.errors import Inconclusive
from harness.model.settings import Locations
from harness.sources.pages import describe_file
from harness.system.files import local_path, lock, read_json, sha256_of, write_json
from harness.system.waits import waiting_for

if TYPE_CHECKING:
    from requests import Response

NOTED = ("sha256", "size", "uploaded", "requires_python", "yanked")


def _note(wheel: Path) -> Path:
    return wheel.with_name(wheel.name + ".json")


def archived(path: Path) -> Wheel | None:
    note = read_json(_note(path))
    if not isinstance(note, dict) or not path.is_file():
        return None
    return describe_file(path.name, path.as_uri(), **{key: note[key] for key in NOTED if key in note})


def with_note(wheel: Wheel) -> Wheel:
    """A local wheel with its hash and date, if it lies in an archive."""
    path = local_path(wheel.url)
    return (path and archived(path)) or wheel


def keep(wheel: Wheel, folder: Path, locations: Locations) -> Wheel:
    """The archive's copy of a wheel, fetched and verified if it is not there yet."""
    target = folder / wheel.filename
    with lock(folder / ".locks" / wheel.filename, f"another download of {wheel.filename}"):
        kept = archived(target)
        if kept and wheel.sha256 not in (None, kept.sha256):
            raise Inconclusive(f"the archive holds a different {wheel.filename}; give the new build a new version")
        if kept and kept.sha256 == sha256_of(target):
            return kept
        if kept and local_path(wheel.url) == target:
            raise Inconclusive(f"the archive's {wheel.filename} does not match its hash; delete it to fetch it again")
        wheel = replace(wheel, sha256=kept.sha256 if kept else wheel.sha256)
        partial = folder / f".{wheel.filename}.partial"
        try:
            with waiting_for(f"the download of {wheel.filename}"):
                _fetch(wheel, partial, locations)
            wheel = replace(wheel, url=target.as_uri(), sha256=sha256_of(partial), size=partial.stat().st_size)
            write_json(_note(target), {key: getattr(wheel, key) for key in NOTED})
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        return wheel


def _damage(wheel: Wheel, file: Path) -> str | None:
    if wheel.sha256:
        return None if sha256_of(file) == wheel.sha256 else "its hash is not the one listed"
    try:  # a page without hashes leaves only the checksums inside the file
        with zipfile.ZipFile(file) as content:
            return content.testzip() and "it is damaged"
    except (zipfile.BadZipFile, zlib.error, EOFError):
        return "it is damaged"


def _fetch(wheel: Wheel, partial: Path, locations: Locations) -> None:
    from harness.sources.http import DOWNLOAD_SECONDS, Retry, chunks, fetch

    def save(response: Response) -> bool:
        with partial.open("wb") as file:
            file.writelines(chunks(response, DOWNLOAD_SECONDS))
        if damage := _damage(wheel, partial):
            raise Retry(damage)
        return True

    if path := local_path(wheel.url):
        shutil.copyfile(path, partial)
        if damage := _damage(wheel, partial):
            raise Inconclusive(f"cannot archive {wheel.filename}: {damage}")
    elif locations.offline:
        raise Inconclusive(f"offline, and {wheel.filename} is not in the archive")
    elif not fetch(locations.authorize(wheel.url), wheel.filename, save):
        raise Inconclusive(f"cannot fetch {wheel.filename}: it is gone from its server")
