"""One line of a results file, to and from a value. docs/results.md describes the format."""

from __future__ import annotations

import json
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from harness.model.records import Bisection, History, Record
from harness.model.repros import Repro

FORMAT = 1
Entry = Record | Repro | History | Bisection
KINDS: dict[str, Any] = {"record": Record, "repro": Repro, "history": History, "bisection": Bisection}


class NewerFormat(Exception):
    pass


def record_fields(record: Record) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(Record)}


def encode(entry: Entry) -> str:
    kind = next(name for name, cls in KINDS.items() if isinstance(entry, cls))
    body = asdict(entry)
    if isinstance(entry, History):
        kept = ("package", "version", "era", "released", "yanked")
        body["builds"] = [{key: getattr(build, key) for key in kept} for build in entry.builds]
    return json.dumps({"format": FORMAT, "kind": kind, **body}, separators=(",", ":"))


def decode(line: bytes) -> Entry:
    """Raises ValueError for a damaged line. Unknown fields are passed over, so that some can be added."""
    try:
        data = json.loads(line)
        if data["format"] > FORMAT:
            raise NewerFormat(data["format"])
        entry: Entry = _reader(KINDS[data["kind"]])(data)
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(error) from error
    return entry


@cache
def _reader(hint: Any) -> Any:
    """A function that checks JSON data against a type and converts it. Built once for each type."""
    origin, arguments = get_origin(hint), get_args(hint)
    if is_dataclass(hint) and isinstance(hint, type):
        readers = {name: _reader(part) for name, part in get_type_hints(hint).items()}
        return lambda data: hint(**{key: readers[key](value) for key, value in data.items() if key in readers})
    if origin in (UnionType, Union):
        (inner,) = (_reader(part) for part in arguments if part is not NoneType)
        return lambda value: None if value is None else inner(value)
    if origin is tuple:
        item = _reader(arguments[0])
        return lambda values: tuple(map(item, values))
    if origin is dict:
        item = _reader(arguments[1])
        return lambda values: {key: item(value) for key, value in values.items()}
    kinds = (int, float) if hint is float else hint

    def check(value: Any) -> Any:
        if not (value in arguments if origin is Literal else isinstance(value, kinds)):
            raise TypeError(value)
        return value

    return check
