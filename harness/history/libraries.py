"""The native libraries of an installed package, and the symbols that they import."""

from __future__ import annotations

import csv
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

_LIBRARY = re.compile(r"\.so(\.\d+)*$")


@dataclass(frozen=True)
class Library:
    """A native library or program, and the symbols that it imports.

    `name` is the same in every build: it has no Python tag, version or hash. `path` is as installed.
    """

    name: str
    path: str
    imports: frozenset[str]


def metadata_folder(site_packages: Path, package: str) -> Path | None:
    folders = site_packages.glob("*.dist-info")
    return next((found for found in folders if canonicalize_name(found.name.partition("-")[0]) == package), None)


def library_name(path: str) -> str:
    return re.sub(r"-[0-9a-f]{8}$", "", path.rpartition("/")[2].partition(".")[0])


def libraries_of(site_packages: Path, package: str) -> list[Library]:
    """Shared libraries, and programs too."""
    folder = metadata_folder(site_packages, package)
    if not folder or not (folder / "RECORD").is_file():
        return []
    paths = (row[0] for row in csv.reader((folder / "RECORD").read_text("utf-8", "replace").splitlines()) if row)
    native = (path for path in paths if _LIBRARY.search(path) or "." not in path.rpartition("/")[2])
    return [library for path in native if (library := _read(site_packages, path))]


def _read(site_packages: Path, path: str) -> Library | None:
    try:
        with (site_packages / path).open("rb") as file:
            if file.read(4) != b"\x7fELF":
                return None
            from elftools.common.exceptions import ELFError
            from elftools.elf.elffile import ELFFile

            try:
                elf = ELFFile(file)
                table = next(elf.iter_sections("SHT_DYNSYM"), None)
                if table is None:
                    return None
                entries, names = table.data(), elf.get_section(table["sh_link"]).data()
            except ELFError:
                return None
        # pyelftools takes seconds over the symbols of a large library. Of each, only the name and the section matter.
        form = ("<" if elf.little_endian else ">") + ("I2xH16x" if elf.elfclass == 64 else "I10xH")
        starts = [start for start, section in struct.iter_unpack(form, entries) if start and not section]
    except (OSError, struct.error):
        return None
    imports = frozenset(names[start : names.find(b"\0", start)].decode(errors="replace") for start in starts)
    return Library(library_name(path), path, imports)
