"""A location that has been found, kept in the cache so that the same command runs nothing for it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from harness.model.locations import Location
from harness.pipelines.printouts import Printouts
from harness.system.files import read_json, sha256_of, write_json


@dataclass(frozen=True)
class Located:
    """A location, and the `file` of the IR that its pass is given, if one was written."""

    location: Location
    file: Path | None = None


def printouts_beside(path: Path) -> Printouts:
    """They are kept until the location is."""
    return Printouts(path.with_suffix(""))


def remember(path: Path, located: Located) -> None:
    file = located.file
    write_json(path, {"location": asdict(located.location), "file": file and [str(file), sha256_of(file)]})
    printouts_beside(path).forget()


def recall(path: Path) -> Located | None:
    """None if there is nothing, or its file is no longer as it was left."""
    with suppress(TypeError, KeyError, ValueError, OSError):
        stored = read_json(path)
        location = TypeAdapter(Location).validate_python(stored["location"])
        if not stored["file"]:
            return Located(location)
        name, sha256 = stored["file"]
        if sha256_of(Path(name)) == sha256:
            return Located(location, Path(name))
    return None
