"""How far a reduction has come, kept in the cache so that the same command goes on from there."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from harness.candidates.cells import read_result
from harness.candidates.earlier_runs import EarlierRuns
from harness.candidates.reduction import Reduction
from harness.config.repro import load_repro
from harness.model.confinement import Confinement
from harness.model.locations import Operations
from harness.model.repros import Cell
from harness.reduce.candidate import Candidate
from harness.reduce.mlir.program import ProgramCandidate
from harness.store.codec import record_fields, record_from_fields
from harness.system.files import read_json, write_json

LARGEST = 1_000_000  # characters; the cache's budget does not count these files


@dataclass(frozen=True)
class Progress:
    """One file, which holds the smallest candidate so far and, in the end, the result. Beside it are the `runs` so far.

    The result stands for as long as its files are unchanged.
    """

    path: Path

    @cached_property
    def runs(self) -> EarlierRuns:
        return EarlierRuns(self.path.with_suffix(""))

    def save(self, candidate: Candidate) -> None:
        if _fits(candidate):
            dropped, is_program = _without_addresses(candidate.dropped), isinstance(candidate, ProgramCandidate)
            write_json(self.path, {"files": candidate.files, "dropped": dropped, "is_program": is_program})

    def forget(self) -> None:
        self.path.unlink(missing_ok=True)
        self.runs.forget()

    def save_exhausted(self, smallest: Candidate) -> None:
        """No edit of the smallest candidate is left to try. Only its confirmation and its one-pass form may be."""
        if _fits(smallest):
            self.save(smallest)
            write_json(self.path, {**self._saved(), "exhausted": True})

    def is_exhausted(self) -> bool:
        return bool(self._saved().get("exhausted"))

    def save_result(self, result: Reduction) -> None:
        write_json(self.path, {**self._saved(), "result": _stored(result)})
        self.runs.forget()

    def candidate(self, original: Candidate) -> Candidate | None:
        saved = self._saved()
        with suppress(KeyError, TypeError):
            files = {name: str(saved["files"][name]) for name in original.files if name in saved["files"]}
            if original.entry in files and not saved.get("is_program"):
                return Candidate(original.entry, files, original.requirements).without_requirements(saved["dropped"])
        return None

    def files(self) -> dict[str, str]:
        """Of the smallest candidate so far, if that is a program, whose files are not the original's."""
        saved = self._saved()
        return {name: str(text) for name, text in saved["files"].items()} if saved.get("is_program") else {}

    def save_steps_left(self, positions: Sequence[int]) -> None:
        """How far the search for the operation has come: which of the whole program's steps are left."""
        write_json(self.path, {"steps": list(positions)})

    def steps_left(self) -> list[int]:
        return list(self._saved().get("steps", ()))

    def save_operations(self, operations: Operations) -> None:
        write_json(self.path, {**self._saved(), "operations": asdict(operations)})
        self.runs.forget()

    def operations(self) -> Operations | None:
        with suppress(KeyError, ValueError):
            return TypeAdapter(Operations).validate_python(self._saved()["operations"])
        return None

    def result(self, bad: Cell) -> Reduction | None:
        with suppress(TypeError, KeyError, ValueError):
            return _restored(self._saved()["result"], bad)
        return None

    def _saved(self) -> dict[str, Any]:
        saved = read_json(self.path)
        return saved if isinstance(saved, dict) else {}


def _fits(candidate: Candidate) -> bool:
    return sum(map(len, candidate.files.values())) <= LARGEST


def _without_addresses(requirements: tuple[str, ...]) -> list[str]:
    """An address may hold a password."""
    return [text for text in requirements if "@" not in text]


def _stored(result: Reduction) -> dict[str, object]:
    terms = result.confinement
    return {
        **result.document,
        "digest": result.repro.digest,
        "requirements": _without_addresses(result.cell.requirements),
        "passing": result.passing and record_fields(result.passing),
        "confinement": terms and [sorted(terms.hidden), sorted(terms.peers or ()), terms.sees_reads],
        "one_pass": result.one_pass and _stored(result.one_pass),
    }


def _restored(saved: Any, bad: Cell, *, is_one_pass: bool = False) -> Reduction:
    """Raises ValueError unless the files are still as they were left."""
    file = Path(saved["file"])
    repro = load_repro(file) if is_one_pass else read_result(file, bad.repro)
    if repro.digest != saved["digest"]:
        raise ValueError(file)
    confinement = None
    if saved["confinement"]:
        hidden, peers, sees_reads = saved["confinement"]
        confinement = Confinement(frozenset(hidden), frozenset(peers), sees_reads=sees_reads, hides_leftovers=False)
    kept = tuple(text for text in bad.requirements if text in saved["requirements"] or "@" in text)
    return Reduction(
        file=file,
        lines=saved["lines"],
        runs=0,
        record=record_from_fields(saved["record"]).as_cached(),
        cell=replace(bad, repro=repro, requirements=kept, confinement=confinement),
        passing=saved["passing"] and record_from_fields(saved["passing"]),
        original_lines=saved["original_lines"],
        finished=True,
        notes=tuple(saved["notes"]),
        one_pass=saved["one_pass"] and _restored(saved["one_pass"], bad, is_one_pass=True),
    )
