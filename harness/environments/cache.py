"""The folder that environments, downloads and locks are kept in."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from harness.environments.disk import Disk
from harness.environments.interpreters import Interpreters
from harness.environments.slots import least_recent_first
from harness.environments.uv_tool import Uv
from harness.model.errors import Inconclusive
from harness.model.settings import Locations, Options
from harness.system import machine
from harness.system.files import lock, read_json, write_json


@dataclass(frozen=True)
class Entry:
    """One environment, as `repro-matrix cache` lists it."""

    python: str
    build: str
    packages: int
    last_used: str


class Cache:
    """The cache's folder, with the uv, the budget and the Pythons that go with it."""

    def __init__(self, options: Options, locations: Locations) -> None:
        self.folder: Path = machine.cache_dir(options.cache_dir)
        self.locations = locations
        self.uv = Uv(self.folder, locations)
        self.disk = Disk(self.folder, self.uv, machine.cache_budget(options.cache_budget))
        self.interpreters = Interpreters(self.folder, self.uv)

    @property
    def is_ours(self) -> bool:
        """Any other folder is not ours to prune."""
        return (self.folder / "id.json").exists()

    def claim(self) -> str:
        """Marks the folder as ours. Returns its id, which ties records to the cache that made them."""
        try:
            with lock(self.folder / "in-use" / "id", "another run to set up the cache"):
                if not read_json(self.folder / "id.json"):
                    write_json(self.folder / "id.json", secrets.token_hex(16))
        except OSError as error:
            cause = f"cannot use the cache folder {self.folder}: {error.strerror}. See --cache-dir."
            raise Inconclusive(cause) from None
        return str(read_json(self.folder / "id.json"))

    def entries(self) -> list[Entry]:
        """The most recently used first."""
        entries = []
        for slot in reversed(least_recent_first(self.folder)):
            if facts := slot.facts:
                used = datetime.fromtimestamp(slot.last_used, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
                entries.append(Entry(facts.python, facts.build, facts.packages or len(facts.wheels), used))
        return entries

    def trim(self) -> None:
        self.disk.trim(self.disk.budget)
