"""Records in groups, and what a group is called."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from harness.model.builds import TREE
from harness.model.records import Record
from harness.model.versions import minor_of, python_order

Key = TypeVar("Key")


def grouped(records: Iterable[Record], key: Callable[[Record], Key]) -> dict[Key, list[Record]]:
    groups: dict[Key, list[Record]] = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return dict(groups)


def builds_of(records: Iterable[Record]) -> str:
    """`circt 1.106.0; iree-base-compiler 3.3.0 to 3.6.0 (4 builds)`."""
    in_order = sorted(records, key=lambda record: record.order)
    spans = []
    for own in grouped(in_order, lambda record: record.package).values():
        first, last = own[0].build, own[-1].version
        builds = len({record.version for record in own})
        if builds == 1:
            spans.append(str(first))
        elif builds == 2:
            spans.append(f"{first} and {last}")
        else:
            spans.append(f"{first} to {last} ({builds} builds)")
    return "; ".join(spans)


def pythons_of(records: Iterable[Record], *, by_patch: bool = False) -> str:
    return python_ranges((record.python for record in records), by_patch=by_patch)


def python_ranges(pythons: Iterable[str], *, by_patch: bool = False) -> str:
    """`3.9-3.11 and 3.13`. A range never spans a Python that is not in it."""
    names = set(pythons) if by_patch else set(map(minor_of, pythons))
    ranges: list[list[str]] = []
    for python in sorted(names, key=python_order):
        if ranges and _follows(python, ranges[-1][-1]):
            ranges[-1].append(python)
        else:
            ranges.append([python])
    return " and ".join(each[0] if len(each) == 1 else f"{each[0]}-{each[-1]}" for each in ranges)


def _follows(python: str, previous: str) -> bool:
    major, _, minor = python.partition(".")
    return minor.isdigit() and previous == f"{major}.{int(minor) - 1}"


def by_evidence(record: Record) -> tuple[bool, bool]:
    """A key for `max`, which then gives the run that has most to show of a failure."""
    return bool(record.evidence.python_stack), bool(record.evidence.stack)


def added_by_the_user(record: Record) -> tuple[str, ...]:
    """Less being a build tree, which is compared with its family's releases, since that is how a fix is tried."""
    return tuple(word for word in record.variant.asked if word != TREE)


def apart_from_its_build(record: Record) -> object:
    """Equal for the records of one repro or test that differ only in their build, be that a release or a tree."""
    python = record.on_python and minor_of(record.python)
    variant = record.build.variant, added_by_the_user(record), record.variant.workaround
    return record.family, variant, python, record.environment.platform
