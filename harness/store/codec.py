"""One line of a results file, to and from a value."""

from __future__ import annotations

import json
from dataclasses import fields
from typing import Any

from harness.model.bisections import Bisection
from harness.model.commits import Upstream
from harness.model.records import History, Record
from harness.model.repros import Repro
from harness.store.shapes import BisectionShape, HistoryShape, RecordShape, ReproShape, Shape, UpstreamShape

FORMAT = 1
Entry = Record | Repro | History | Bisection | Upstream
KINDS = {Record: "record", Repro: "repro", History: "history", Bisection: "bisection", Upstream: "upstream"}
SHAPES: dict[str, type[Shape]] = {
    "record": RecordShape,
    "repro": ReproShape,
    "history": HistoryShape,
    "bisection": BisectionShape,
    "upstream": UpstreamShape,
}


class NewerFormat(Exception):
    pass


def record_fields(record: Record) -> dict[str, Any]:
    """A record as JSON documents and tables show it."""
    return {field.name: getattr(record, field.name) for field in fields(Record)}


def encode(entry: Entry) -> str:
    kind = KINDS[type(entry)]
    # Not pydantic's own JSON, which refuses the surrogates that stand for a script's other bytes.
    return json.dumps({"format": FORMAT, "kind": kind, **SHAPES[kind].of(entry).model_dump()}, separators=(",", ":"))


def decode(line: bytes) -> Entry:
    """Raises ValueError for a damaged line."""
    try:
        data = json.loads(line)
        if data["format"] > FORMAT:
            raise NewerFormat(data["format"])
        shape = SHAPES[data["kind"]]
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError(error) from error
    entry: Entry = shape.model_validate(data).load()
    return entry
