"""The records that the page's script shows and offers for download, small enough to embed."""

from __future__ import annotations

import base64
import json
import shlex
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace

from harness.analysis.overview import Overview
from harness.analysis.table import PythonColumns
from harness.model.builds import TREE
from harness.model.digests import digest
from harness.model.records import Record
from harness.report.sentences import signature_of
from harness.store.codec import record_fields
from harness.store.views import cell_key
from harness.system.text import clip

MOST_CHARACTERS = 12_000_000  # of all long texts together
LIMITS = (100_000, 4_000, 1_000, 300, 80, 0)  # characters of each long text, tried in turn


def cell_namer(overview: Overview) -> Callable[[Record], str]:
    """A cell's id is the same in every later report, so that a link to it keeps working."""
    ids: dict[object, str] = {}

    def cell_id(record: Record) -> str:
        key = cell_key(record, overview.python(record))
        if key not in ids:
            ids[key] = digest(key)[:10]
        return ids[key]

    return cell_id


def _command(overview: Overview, record: Record, python: str) -> str:
    """That measures the cell again."""
    repro = overview.repros[record.repro]
    words = ["repro-matrix", "matrix", "--fresh", f"--repro={repro.name if repro.needs else repro.filename}"]
    words += [f"--with={extra}" for extra in record.variant.extras]
    words += [option for option in record.variant.options if option != TREE]
    words += [f"--env={shown}" for shown in record.variant.env]
    if not repro.needs:
        words += [f"--arg={word}" for word in repro.arguments]
        for name, value in repro.judging.settings.items():
            words.append(f"--{name}" if value is True else f"--{name}={value}")
    if record.variant.workaround:
        words.append("--workarounds")
    if record.measures.budget and record.measures.budget != repro.budget:
        words.append(f"--timeout={record.measures.budget:g}")
    if record.runs > 1:
        words.append(f"--repeat={record.runs}")
    if record.publication.nightly:
        words.append("--nightly")
    if record.is_python:
        return shlex.join([*words, "--build=python", f"--python={record.python}"])
    # A record keeps only the name of a tree's folder, so the command is for the folder above it.
    build = f"./{record.tree_name}" if record.is_tree else record.build.requirement
    return shlex.join([*words, f"--build={build}", f"--python={python}"])


def _reading(overview: Overview, record: Record, columns: Mapping[str, PythonColumns]) -> dict[str, object]:
    """What the page says of a record that is not in the record."""
    repro, symptoms = overview.repros[record.repro], overview.symptoms
    return {
        "bug": repro.title,
        "shows": symptoms.is_bug(record),
        "setting": overview.setting(record),
        "style": symptoms.style(record),
        "label": symptoms.label(record),
        "remedy": record.variant.workaround
        and f"{record.variant.workaround}: {repro.workarounds.get(record.variant.workaround, '')}",
        "told": signature_of(record),
        "why": (record.verdict.reason or symptoms.ruling(record).reason).replace(
            "the budget ran out", "its time was up"
        ),
        "stale": symptoms.is_stale(record),
        "command": _command(overview, record, columns[repro.title].name(record)),
    }


def _clipped(record: Record, limit: int) -> Record:
    whole = record.evidence
    evidence = replace(
        whole,
        stack=whole.stack and clip(whole.stack, limit, 0),
        python_stack=whole.python_stack and clip(whole.python_stack, limit, 0),
        ir=whole.ir and clip(whole.ir, limit, 0),
        stdout=clip(whole.stdout, 0, limit),
        stderr=clip(whole.stderr, 0, limit),
    )
    return replace(record, evidence=evidence)


def _columns(rows: list[dict[str, object]]) -> dict[str, list[object]]:
    if not rows:
        return {}
    return {name: [row[name] for row in rows] for name in rows[0]}


def embed(overview: Overview, cell_id: Callable[[Record], str], steps: Mapping[str, Record]) -> str:
    """Deflated JSON, in base 64. Long texts are cut until they fit, and the records are then not `whole`.

    The records of bisections' `steps`, by id, come after the `cells`.
    """
    records = [*overview.records, *steps.values()]
    ids = [*map(cell_id, overview.records), *steps]
    lengths = [
        len(text)
        for r in records
        for text in (r.evidence.stack, r.evidence.python_stack, r.evidence.ir, r.evidence.stdout, r.evidence.stderr)
        if text
    ]
    limit = next(limit for limit in LIMITS if sum(min(length, limit) for length in lengths) <= MOST_CHARACTERS)
    whole = limit >= max(lengths, default=0)
    # Deflate looks back only 32 kB, so like values go together: field by field, and like records side by side.
    places = sorted(range(len(records)), key=lambda n: (records[n].repro, records[n].outcome, records[n].order))
    ordered = [records[place] for place in places]
    columns = {topic.title: PythonColumns(topic.records, overview.symptoms) for topic in overview.by_bug}
    document = {
        "whole": whole,
        "places": places,
        "cells": len(overview.records),
        "ids": [ids[place] for place in places],
        "records": _columns(
            [
                overview.fields(record) | record_fields(record if whole else _clipped(record, limit))
                for record in ordered
            ]
        ),
        "readings": _columns([_reading(overview, record, columns) for record in ordered]),
    }
    text = json.dumps(document, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()
