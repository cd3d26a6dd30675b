"""A YAML file that has been read, and the copy of that reading which saves parsing the file again."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.config.fields import Location, read_limited
from harness.model.digests import digest
from harness.system.files import read_json, sha256_of, write_json

PARSER = Path(__file__).with_name("yaml_parser.py")


@dataclass(frozen=True)
class YamlTree:
    """One YAML file: its `data`, and `where` each value of that stands."""

    path: Path
    data: Any
    lines: dict[Location, int]

    def where(self, location: Location) -> str:
        while location not in self.lines:
            location = location[:-1]
        return f"{self.path}:{self.lines[location]}"


def read_yaml(path: Path, copy: Path | None = None) -> YamlTree:
    """The reading is kept in `copy`, if that can be written, for as long as the file and the parser are unchanged."""
    content = read_limited(path)
    key = digest(content.decode("latin-1"), sha256_of(PARSER))
    kept = read_json(copy) if copy else None
    if kept and kept["key"] == key:
        return YamlTree(path, kept["data"], {tuple(location): line for location, line in kept["lines"]})

    from harness.config.yaml_parser import parse_yaml

    data, lines = parse_yaml(path, content)
    if copy:
        with suppress(OSError):
            write_json(copy, {"key": key, "data": data, "lines": list(lines.items())})
    return YamlTree(path, data, lines)
