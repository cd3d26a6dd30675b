"""The notes of one process: a line of JSON before each call and one after it, and a file for each piece of data."""

from __future__ import annotations

import hashlib
import itertools
import json
import os
from collections.abc import Iterable
from typing import Any

MOST_BYTES, MOST_BYTES_IN_ALL, MOST_CALLS = 100_000_000, 1_000_000_000, 2000


class Notes:
    """With no `folder` among its orders it notes nothing, and only the flags are changed."""

    def __init__(self, orders: str) -> None:
        self.orders: dict[str, Any] = json.loads(orders)
        self.folder: str | None = self.orders["folder"]
        self._numbers = itertools.count()
        self._is_full = False

    @property
    def are_wanted(self) -> bool:
        return self.folder is not None and not self._is_full

    def without_dropped(self, flags: Iterable[str]) -> list[str]:
        return [flag for flag in flags if flag not in self.orders["drop"]]

    def edited(self, flags: Iterable[str]) -> list[str]:
        """The same if it is done twice, as it is where a tool's launcher is a Python script."""
        kept = self.without_dropped(flags)
        return kept + [flag for flag in self.orders["add"] if flag not in kept]

    def say_it_failed(self) -> None:
        """A script may pass over a failure of the compiler, and other flags would then seem to avoid its bug."""
        if self.orders["add"] or self.orders["drop"]:
            os.write(2, b"\nerror: the compiler failed with the other flags\n")

    def keep(self, data: bytes) -> str | None:
        """The name of a file that holds the data. None if it is too much."""
        assert self.folder
        name = hashlib.sha256(data).hexdigest()
        path = os.path.join(self.folder, name)
        if os.path.exists(path):
            return name
        used = sum(entry.stat().st_size for entry in os.scandir(self.folder))
        if len(data) > MOST_BYTES or used + len(data) > MOST_BYTES_IN_ALL:
            return None
        with open(path, "wb") as file:
            file.write(data)
        return name

    def begin(self, kind: str, **facts: object) -> str:
        """Before the call, which may never return. Gives what `end` knows it by."""
        number = next(self._numbers)
        self._is_full = number >= MOST_CALLS
        call = f"{os.getpid()}-{number}"
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        self.write(call=call, kind=kind, test=test, **facts)
        return call

    def end(self, call: str, *, failed: bool, **facts: object) -> None:
        self.write(call=call, failed=failed, **facts)

    def write(self, **line: object) -> None:
        assert self.folder
        with open(os.path.join(self.folder, "notes"), "ab", buffering=0) as file:  # one write, which no other splits
            file.write(json.dumps(line).encode() + b"\n")
