"""The evidence that the page's script shows, small enough to embed."""

from __future__ import annotations

import json
import shlex

from harness.model.builds import digest
from harness.model.records import Record
from harness.report.overview import Overview
from harness.store.views import cell_key
from harness.system.text import clip

MOST_BYTES = 5_500_000
LIMITS = (100_000, 4_000, 1_000, 300, 80, 0)  # characters of each long text, tried in turn


def cell_id(overview: Overview, record: Record) -> str:
    """The same in every later report, so that a link to a cell keeps working."""
    return digest(cell_key(record, overview.python(record)))[:10]


def _options(overview: Overview, record: Record) -> str:
    """The command that measures the cell again, up to the options for its build and Python."""
    repro = overview.repros[record.repro]
    words = ["repro-matrix", "matrix", "--fresh", f"--repro={repro.name if repro.needs else repro.filename}"]
    words += [f"--with={extra}" for extra in record.extras]
    words += [*record.options, *(f"--env={shown}" for shown in record.env)]
    if not repro.needs:
        words += [f"--arg={word}" for word in repro.arguments]
        words += [
            f"--{name}" if value is True else f"--{name}={value}" for name, value in repro.judging.settings.items()
        ]
    if record.workaround:
        words.append("--workarounds")
    if record.budget and record.budget != repro.budget:
        words.append(f"--timeout={record.budget:g}")
    if record.runs > 1:
        words.append(f"--repeat={record.runs}")
    if record.nightly:
        words.append("--nightly")
    return shlex.join(words)


def _fields(overview: Overview, record: Record) -> dict[str, str | None]:
    repro = overview.repros[record.repro]
    workaround = record.workaround and f"{record.workaround}: {repro.workarounds.get(record.workaround, '')}"
    runs = ", ".join(f"{number} {outcome}" for outcome, number in record.counts.items())
    where = [f"--build={record.package}=={record.version}", f"--python={overview.python(record)}"]
    if not record.on_python:
        where = ["--build=python", f"--python={record.python}"]
    others = (f"{name}=={version}" for name, version in record.installed.items() if name != record.package)
    return {
        "repro": record.repro,
        "build": record.build.title,
        "python": record.python,
        "outcome": overview.style(record),
        "label": overview.label(record),
        "workaround": workaround,
        "phase": record.phase,
        "signature": record.signature,
        "reason": record.reason or overview.criterion(record).judge(record).reason,
        "stale": "Measured with an earlier version of the script." if overview.is_stale(record) else None,
        "other": "yes" if record.failed and not overview.is_bug(record) else None,
        "runs": runs if record.runs > 1 else None,
        "seconds": None if record.seconds is None else f"{record.seconds:.1f} s",
        "day": record.measured_at[:10],
        "time": record.measured_at[11:16],
        "platform": f"{record.platform}, {record.system}",
        "commit": record.commit,
        "resolved": record.lock_note or (record.resolved_as_of and f"as of {record.resolved_as_of[:10]}"),
        "lastPass": record.last_pass,
        "stackSource": record.stack_source,
        "command": _options(overview, record),
        "where": shlex.join(where),
        "installed": "\n".join(others),
        "stack": record.stack,
        "ir": record.ir,
        "stdout": record.stdout,
        "stderr": record.stderr,
    }


def embed(overview: Overview) -> str:
    """JSON with each distinct text once. Long texts are cut until it fits; records.json has them whole."""
    rows = [_fields(overview, record) for record in overview.records]
    ids = [cell_id(overview, record) for record in overview.records]
    for limit in LIMITS:
        texts = {"": 0}
        cells = {
            name: [texts.setdefault(_shorten(key, value or "", limit), len(texts)) for key, value in row.items()]
            for name, row in zip(ids, rows, strict=True)
        }
        document = {"fields": list(rows[0]) if rows else [], "texts": list(texts), "cells": cells}
        text = json.dumps(document, separators=(",", ":")).replace("<", "\\u003c")
        if len(text) <= MOST_BYTES:
            break
    return text


def _shorten(key: str, text: str, limit: int) -> str:
    if key in ("stack", "ir", "installed"):
        return clip(text, limit, 0)
    return clip(text, 0, limit) if key in ("stdout", "stderr") else text
