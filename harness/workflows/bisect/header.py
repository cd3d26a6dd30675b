"""The header that makes a bisected file part of the corpus."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

from harness.model.builds import minor_of, version_of
from harness.model.records import Record
from harness.model.repros import DEFAULT_BUDGET, Cell
from harness.search.bisection import Search
from harness.search.criteria.criterion import is_quiet_bug
from harness.search.trail import Trail
from harness.system.text import without_userinfo
from harness.workflows.bisect.axes.axis import Axis


def corpus_header(search: Search, axis: Axis, match: str | None) -> str:
    """Expects what was measured: the bug from each first to last bad build, and other failures one by one."""
    trail, reference = search.trail, search.reference
    assert reference and search.narrowing
    measured = [position for position in search.narrowing.order if trail.records[position]]
    cell = axis.cell(search.narrowing.anchor)
    repro = cell.repro
    top = {"requires-python": repro.requires_python, "dependencies": _dependencies(cell)}
    lines = ["/// script", *_assignments(top), "[tool.repro-matrix]", *_assignments(_settings(cell, search))]
    lines += _assignments({f"workarounds.{name}": summary for name, summary in repro.workarounds.items()})
    # The patch level is kept if the user chose it.
    python = "==" + (cell.python if cell.python == minor_of(reference.python) else reference.python)
    for table in [
        _bug(trail, measured, reference, match, python, len(trail.points) - 1),
        *_other_failures(trail, measured, python),
    ]:
        lines += ["", "[[tool.repro-matrix.expect]]", *_assignments(table)]
    return "\n".join(f"{repro.comment} {line}".rstrip() for line in [*lines, "///"])


def _dependencies(cell: Cell) -> list[str]:
    """What was asked for in the end: --with has replaced the header's own, and the build keeps only its extras."""
    own = [f"{cell.build.package}[{','.join(cell.features)}]"] if cell.features else []
    return [*own, *(without_userinfo(text) for text in cell.requirements if text not in cell.family.requires)]


def _settings(cell: Cell, search: Search) -> dict[str, object]:
    repro, reference, criterion = cell.repro, search.reference, search.trail.criterion
    assert reference
    needs = [need for need in repro.needs if need not in repro.tools]
    good = None if search.baseline is None else search.trail.summary(search.baseline).version
    return {
        "bug": repro.bug
        or f"{repro.name}: {criterion.word if is_quiet_bug(reference, criterion) else reference.symptom}",
        "summary": repro.summary,
        "links": list(repro.links),
        "needs": needs if repro.needs else [cell.family.name],
        "timeout": None if cell.budget == DEFAULT_BUDGET else cell.budget,
        "memory-mb": repro.memory_mb,
        "arguments": list(repro.arguments),
        "files": list(repro.files),
        **replace(repro.judging, good=good).settings,
    }


def _bug(
    trail: Trail, measured: list[int], reference: Record, match: str | None, python: str, newest: int
) -> dict[str, object]:
    """A bug that the `newest` point has is expected of later builds too."""
    answered = [at for at in measured if trail.summary(at).has_verdict or trail.tally(at).bad]
    ranges = []
    for bad, group in groupby(answered, key=lambda at: trail.tally(at).bad):
        window = list(group)
        if bad:
            ranges += _ranges([trail.summary(at) for at in window], is_open=window[-1] == newest)
    failures = list(filter(None, map(trail.failure, measured)))
    if not match and reference.outcome == "error" and reference.signature != reference.reason:
        match = "|".join(dict.fromkeys(filter(None, map(_pattern, failures))))
    return {
        "builds": ranges,
        "python": python,
        "outcome": sorted({"clean" if is_quiet_bug(r, trail.criterion) else r.outcome for r in failures}),
        "phase": reference.phase if len({record.phase for record in failures}) == 1 else None,
        "match": match,
        "flaky": trail.flaky,
    }


def _ranges(window: list[Record], *, is_open: bool) -> list[str]:
    """A window that spans a rename runs to the end of the old name, and from the start of the new."""
    if any(version_of(record.version).local for record in window):  # a range cannot tell local versions apart
        return [f"{record.package}=={record.version}" for record in window]
    first, last = window[0], window[-1]
    if first is last and not is_open:
        return [f"{first.package}=={first.version}"]
    ranges = []
    for package in dict.fromkeys(record.package for record in window):
        lower = f">={first.version}" if package == first.package else ""
        upper = f"<={last.version}" if package == last.package and not is_open else ""
        ranges.append(f"{package}{','.join(filter(None, [lower, upper]))}")
    return ranges


def _other_failures(trail: Trail, measured: list[int], python: str) -> list[dict[str, object]]:
    others = [trail.summary(at) for at in measured if not trail.failure(at) and trail.summary(at).failed]
    tables: list[dict[str, object]] = []
    for outcome in sorted({record.outcome for record in others}):
        pins = [f"{record.package}=={record.version}" for record in others if record.outcome == outcome]
        tables.append({"builds": pins, "python": python, "outcome": outcome, "unrelated": True})
    return tables


def _pattern(failure: Record) -> str:
    """Its signature, with any number in the place of each."""
    parts = re.split(r"[-+]?\d[\d.]*", failure.signature or "")
    return r"[-+]?[\d.]+".join(re.escape(part).replace("\\ ", " ") for part in parts)


def _assignments(table: Mapping[str, object]) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items() if value]
