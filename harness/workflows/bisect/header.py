"""The header that makes a bisected file part of the corpus."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from itertools import groupby

from harness.model.builds import Build, minor_of, version_of
from harness.model.repros import DEFAULT_BUDGET
from harness.workflows.bisect.trail import Trail


def corpus_header(trail: Trail, builds: list[Build], *, flaky: bool) -> str:
    """Expects what was measured: the bug from each first to last bad build, and other failures one by one."""
    repro, reference = trail.repro, trail.criterion.reference
    assert reference
    python = {"python": f"=={minor_of(reference.python).removesuffix('t')}"}
    answered = [build for build in builds if trail.tally(build).bad or trail.tally(build).good]
    ranges = []
    for (bad, package), group in groupby(answered, key=lambda build: (trail.tally(build).bad, build.package)):
        first, *rest = group
        if bad and rest:
            ranges.append(f"{package}>={version_of(first.version).public},<={version_of(rest[-1].version).public}")
        elif bad:
            ranges.append(f"{package}=={first.version}")
    failures = list(filter(None, map(trail.failure, builds)))
    bug: dict[str, object] = {"builds": ranges, **python, "outcome": sorted({record.outcome for record in failures})}
    if len({record.phase for record in failures}) == 1:
        bug["phase"] = reference.phase
    if trail.criterion.match or reference.outcome == "error":
        bug["match"] = trail.criterion.match or re.escape(reference.signature or "").replace("\\ ", " ")
    if flaky:
        bug["flaky"] = True
    tables = [bug]
    others = [trail.summary(b) for b in builds if trail.records[b] and not trail.failure(b) and trail.summary(b).failed]
    for outcome in sorted({record.outcome for record in others}):
        pins = [f"{record.package}=={record.version}" for record in others if record.outcome == outcome]
        tables.append({"builds": pins, **python, "outcome": outcome, "unrelated": True})

    cell = trail.cell(builds[0])
    top = {"requires-python": repro.requires_python, "dependencies": [*repro.requirements, *cell.extras]}
    needs = [need for need in repro.needs if need not in repro.command[:1]]
    settings: dict[str, object] = {"bug": repro.bug or f"{repro.name}: {reference.symptom}", "summary": repro.summary}
    settings |= {"links": list(repro.links), "needs": needs or [trail.family.name] * (not repro.command)}
    settings |= {"timeout": cell.budget * (cell.budget != DEFAULT_BUDGET), "memory-mb": repro.memory_mb}
    lines = ["/// script", *_assignments(top), "[tool.repro-matrix]", *_assignments(settings)]
    lines += _assignments({f"workarounds.{name}": summary for name, summary in repro.workarounds.items()})
    for table in tables:
        lines += ["", "[[tool.repro-matrix.expect]]", *_assignments(table)]
    comment = "//" if repro.command else "#"
    return "\n".join(f"{comment} {line}".rstrip() for line in [*lines, "///"])


def _assignments(table: Mapping[str, object]) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items() if value]
