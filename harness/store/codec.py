"""One line of a results file, to and from a value of the model. docs/results.md describes the format.

pydantic checks a line against the model's own dataclasses, so a field that is added there with a default is stored too.
The names of those fields are thus the format, and tests/release notices if one changes. Unknown fields are passed over,
so that an earlier release can read a later one's lines.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, get_type_hints

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from pydantic import TypeAdapter
from pydantic_core import from_json

from harness.model.bisections import Bisection
from harness.model.commits import Upstream
from harness.model.errors import Obstacle
from harness.model.records import OUTCOMES, History, Record
from harness.model.repros import Repro

FORMAT = 1
Entry = Record | Repro | History | Bisection | Upstream
Fields = dict[str, Any]
T = TypeVar("T")

_PARTS = {name: kind for name, kind in get_type_hints(Record).items() if is_dataclass(kind)}
# For each flat field, the part that holds it. That is None for the few that the record holds itself.
PART_OF = {field.name: None for field in fields(Record) if field.name not in _PARTS} | {
    field.name: part for part, kind in _PARTS.items() for field in fields(kind)
}
# The order of the columns, which scripts may count on. A field that is not listed comes after these.
_RELEASED_ORDER = """
    repro python package version outcome phase signature reason stack seconds cached workaround extras held family
    era released yanked nightly commit platform system proof exit_status stack_source stdout stderr last_pass ir
    counts budget peak_mb installed wheel wheel_sha256 resolved_as_of lock_note measured_at id run key repro_digest
    code_digest obstacle signal missing_tool detail exception refusal diagnostic matched missed clipped examined
    revision setup env cpu_seconds timings peaks_mb outputs cut_short options channel python_from python_stack
    libraries
"""
RECORD_FIELDS = tuple(dict.fromkeys([*_RELEASED_ORDER.split(), *PART_OF]))
_read_fields = attrgetter(*(".".join(filter(None, [PART_OF[name], name])) for name in RECORD_FIELDS))
# The rest of a build, such as its files, is listed again by each run.
_STORED_OF_A_BUILD = ("package", "version", "era", "released", "yanked")
# The first release stored no obstacle, only a reason that starts with one of these.
_OBSTACLE_BY_REASON: dict[str, Obstacle] = {
    "no wheel": "no wheel",
    "no interpreter": "no interpreter",
    "dependencies cannot be resolved": "unresolvable",
}


class NewerFormat(Exception):
    """A line was written by a later release, in a format that this one cannot read."""


def record_fields(record: Record) -> Fields:
    """A record as the flat fields that stored lines, JSON documents, the CSV and the DataFrame all have."""
    return dict(zip(RECORD_FIELDS, _read_fields(record), strict=True))


def record_from_fields(flat: Fields) -> Record:
    """The reverse of `record_fields`. Raises ValueError for anything that is not a record's fields."""
    flat = _validated(dict, flat)
    record = _validated(Record, flat | dict.fromkeys(_PARTS, flat))  # each part passes over the others' fields
    for outcome, count in record.measures.counts.items():
        if outcome not in OUTCOMES or count < 0:
            raise ValueError(f"no cell can have {count} runs that are {outcome!r}")
    if record.measures.counts and not record.measures.counts.get(record.outcome):
        raise ValueError("the counts lack the outcome")

    if record.outcome == "unavailable" and "obstacle" not in flat:
        reason = (record.verdict.reason or "").partition(":")[0]
        return replace(record, verdict=replace(record.verdict, obstacle=_OBSTACLE_BY_REASON.get(reason)))
    return record


def _repro_from_fields(stored: Fields) -> Repro:
    given = dict(stored)
    for optional in ("rules", "judging"):
        if given.get(optional) is None:
            given.pop(optional, None)
    repro = _validated(Repro, given)

    # Reports use these as they are, and one that cannot be parsed would stop the whole report.
    _check_pattern(repro.judging.fail_on)
    _check_pattern(repro.judging.good_if)
    for expectation in repro.expectations:
        _check_pattern(expectation.match)
        SpecifierSet(expectation.python)
        for build in expectation.builds:
            _check_requirement(build)

    # The first release stored no form, and only its lit files had a command.
    if repro.command and "form" not in stored:
        return replace(repro, form="lit", language="mlir", comment="//")
    return repro


_check_requirement = cache(Requirement)


def _check_pattern(pattern: str | None) -> None:
    try:
        re.compile(pattern or "")
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(error) from None


def _history_fields(history: History) -> Fields:
    builds = [{name: getattr(build, name) for name in _STORED_OF_A_BUILD} for build in history.builds]
    return {"family": history.family, "builds": builds}


def _history_from_fields(stored: Fields) -> History:
    """A build's other fields are passed over like any unknown one, so that a line cannot name files to install."""
    listed = stored.get("builds")
    if not isinstance(listed, list) or not all(isinstance(build, dict) for build in listed):
        raise ValueError("the builds are not a list of objects")
    builds = [{name: build[name] for name in _STORED_OF_A_BUILD if name in build} for build in listed]
    return _validated(History, {**stored, "builds": builds})


_adapters: dict[type, TypeAdapter[Any]] = {}


def _validated(model: type[T], data: Fields) -> T:
    # An adapter takes some milliseconds to make, so a command makes only those for the lines that it meets.
    if model not in _adapters:
        _adapters[model] = TypeAdapter(model)
    value: T = _adapters[model].validate_python(data)
    return value


@dataclass(frozen=True)
class _LineKind:
    """One kind of stored line: its `kind` in the file, and how its value becomes fields and comes back."""

    name: str
    to_fields: Callable[[Any], Fields]
    from_fields: Callable[[Fields], Entry]


_KIND_BY_TYPE = {
    Record: _LineKind("record", record_fields, record_from_fields),
    Repro: _LineKind("repro", asdict, _repro_from_fields),
    History: _LineKind("history", _history_fields, _history_from_fields),
    Bisection: _LineKind("bisection", asdict, lambda stored: _validated(Bisection, stored)),
    Upstream: _LineKind("upstream", asdict, lambda stored: _validated(Upstream, stored)),
}
_KIND_BY_NAME = {kind.name: kind for kind in _KIND_BY_TYPE.values()}


def encode(entry: Entry) -> str:
    """Raises ValueError for an entry that could not be read again."""
    kind = _KIND_BY_TYPE[type(entry)]
    # Reading it back first also gives each value its field's type, so that a budget of 30 is always written as 30.0.
    checked = kind.from_fields(kind.to_fields(entry))
    # Not pydantic's own JSON, which refuses the surrogates that stand for a script's other bytes.
    return json.dumps({"format": FORMAT, "kind": kind.name, **kind.to_fields(checked)}, separators=(",", ":"))


def _parsed(line: bytes) -> Any:
    """pydantic's parser is twice as quick, but refuses the surrogates that `encode` may have written."""
    try:
        return from_json(line)
    except ValueError:
        return json.loads(line)


def decode(line: bytes) -> Entry:
    """Raises ValueError for a damaged line."""
    try:
        stored = _parsed(line)
        if stored["format"] > FORMAT:
            raise NewerFormat(stored["format"])
        kind = _KIND_BY_NAME[stored["kind"]]
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError(error) from error
    return kind.from_fields(stored)


def is_of_a_suite(line: bytes) -> bool:
    """Whether `encode` wrote it for a suite's test, told without parsing it. In a string, these quotes are escaped."""
    return b',"suite":"' in line and b',"suite":null' not in line
