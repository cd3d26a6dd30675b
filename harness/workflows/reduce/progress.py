"""How far a reduction has come, kept in the cache so that the same command goes on from there."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness import __version__
from harness.model.builds import digest
from harness.model.repros import Cell
from harness.reduce.draft import Draft
from harness.system.files import read_json, write_json

LARGEST = 1_000_000  # characters; the cache's budget does not count these files


@dataclass(frozen=True)
class Progress:
    """What it recalls is only a candidate, which is run like any other."""

    path: Path

    @classmethod
    def of(cls, cache: Path, bad: Cell, good: Cell | None) -> Progress:
        key = digest(
            __version__, bad.repro.digest, bad.environment, good and good.environment, bad.shown_env, bad.patterns
        )
        return cls(cache / "reductions" / f"{key}.json")

    def save(self, draft: Draft, *, finished: bool = False) -> None:
        if sum(map(len, draft.files.values())) <= LARGEST:
            dropped = [text for text in draft.dropped if "@" not in text]  # an address may hold a password
            write_json(self.path, {"files": draft.files, "dropped": dropped, "finished": finished})

    def recall(self, original: Draft) -> tuple[Draft | None, bool]:
        """The smallest draft of an earlier reduction, and whether that came to its end."""
        saved = read_json(self.path)
        with suppress(KeyError, TypeError):
            files = {name: str(saved["files"][name]) for name in original.files if name in saved["files"]}
            if original.entry in files:
                draft = Draft(original.entry, files, original.requirements)
                return draft.without_requirements(saved["dropped"]), bool(saved["finished"])
        return None, False
