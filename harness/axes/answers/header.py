"""The header that makes a bisected file part of the corpus."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from harness.axes.axis import Axis
from harness.judge.failures import COMPARISON
from harness.model.records import Record
from harness.model.repros import DEFAULT_BUDGET, Cell
from harness.model.versions import minor_of, version_of
from harness.search.bisection import SearchResult
from harness.search.trail import Trail
from harness.system.text import without_userinfo


def corpus_header(found: SearchResult, axis: Axis, match: str | None, others: Sequence[SearchResult] = ()) -> str:
    """Expects what was measured: the bug from each first to last bad build, and other failures one by one.

    `others` are searches of part of the history, on other Pythons.
    """
    cell = axis.cell(found.anchor)
    repro = cell.repro
    top = {"requires-python": repro.requires_python, "dependencies": _dependencies(cell)}
    lines = ["/// script", *_assignments(top), "[tool.repro-matrix]", *_assignments(_settings(cell, found))]
    lines += _assignments({f"workarounds.{name}": summary for name, summary in repro.workarounds.items()})
    # The patch level is kept if the user chose it.
    ran_on = found.reference.python
    python = "==" + (cell.python if cell.python == minor_of(ran_on) else ran_on)
    tables = [_bug(found, match, python, newest=len(found.trail.points) - 1), *_other_failures(found.trail, python)]
    for other in others:
        python = f"=={minor_of(other.reference.python)}"
        tables += [_bug(other, match, python, newest=None), *_other_failures(other.trail, python)]
    for table in tables:
        lines += ["", "[[tool.repro-matrix.expect]]", *_assignments(table)]
    return "\n".join(f"{repro.comment} {line}".rstrip() for line in [*lines, "///"])


def _dependencies(cell: Cell) -> list[str]:
    """What was asked for in the end: --with has replaced the header's own, and the build keeps only its extras."""
    own = [f"{cell.build.package}[{','.join(cell.features)}]"] if cell.features else []
    return [*own, *(without_userinfo(text) for text in cell.requirements if text not in cell.family.requires)]


def _settings(cell: Cell, found: SearchResult) -> dict[str, object]:
    repro, trail, roles = cell.repro, found.trail, cell.repro.link_roles
    needs = [need for need in repro.needs if need not in repro.tools]
    good = None if trail.baseline is None else trail.summary(trail.baseline).version
    symptom = trail.judge.rule(found.reference).word or found.reference.ending
    return {
        "bug": repro.bug or f"{repro.name}: {symptom}",
        "summary": repro.summary,
        **{role: [link for link, its in roles.items() if its == role] for role in dict.fromkeys(roles.values())},
        "links": [link for link in repro.links if link not in roles],
        "issue": repro.issue,
        "needs": needs if repro.needs else [cell.family.name],
        "timeout": None if cell.budget == DEFAULT_BUDGET else cell.budget,
        "memory-mb": repro.memory_mb,
        "arguments": list(repro.arguments),
        "files": list(repro.files),
        **replace(repro.judging, good=good).settings,
    }


def _measured(trail: Trail) -> list[int]:
    """In the order of their versions, which a range goes by, and on whichever branch."""
    return [position for position in range(len(trail.points)) if trail.has_run(position)]


def _bug(found: SearchResult, match: str | None, python: str, *, newest: int | None) -> dict[str, object]:
    """A bug that the `newest` build has is expected of later builds too."""
    trail, reference = found.trail, found.reference
    measured = _measured(trail)
    answered = [at for at in measured if trail.summary(at).has_verdict or trail.tally(at).bad]
    ranges = []
    for bad, group in groupby(answered, key=lambda at: trail.tally(at).bad):
        window = list(group)
        if bad:
            ranges += _ranges([trail.summary(at) for at in window], is_open=window[-1] == newest)
    failures = list(filter(None, map(trail.failure, measured)))
    # "error" alone would expect too much, so the message is expected too, unless the harness worded it.
    if not match and reference.outcome == "error" and reference.verdict.signature != reference.verdict.reason:
        match = "|".join(dict.fromkeys(filter(None, map(_pattern, failures))))
    return {
        "builds": ranges,
        "python": python,
        "outcome": sorted({"clean" if trail.judge.rule(each).word else each.outcome for each in failures}),
        "phase": reference.verdict.phase if len({record.verdict.phase for record in failures}) == 1 else None,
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


def _other_failures(trail: Trail, python: str) -> list[dict[str, object]]:
    summaries = [trail.summary(position) for position in _measured(trail) if not trail.failure(position)]
    others = [record for record in summaries if record.failed]
    tables: list[dict[str, object]] = []
    for outcome in sorted({record.outcome for record in others}):
        pins = [f"{record.package}=={record.version}" for record in others if record.outcome == outcome]
        tables.append({"builds": pins, "python": python, "outcome": outcome, "unrelated": True})
    return tables


def _pattern(failure: Record) -> str:
    """Its signature, with any number in the place of each. Of a failed comparison, only the words that say so."""
    signature = failure.verdict.signature or ""
    if comparison := COMPARISON.search(signature):
        signature = comparison[0]
    parts = re.split(r"[-+]?\d[\d.]*", signature)
    return r"[-+]?[\d.]+".join(re.escape(part).replace("\\ ", " ") for part in parts)


def _assignments(table: Mapping[str, object]) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items() if value]
