"""The operation of a bug that has no wrong value to follow: the one that an error names, or the only one there is."""

from __future__ import annotations

import re
from dataclasses import replace

from harness.model.locations import Operation, Operations
from harness.model.operations import operation_on
from harness.model.records import Record
from harness.model.repros import Repro
from harness.reduce.mlir.locations import source_in, without_locations

MOST_IN_A_GROUP = 3
_ERROR = re.compile(r"^(\S+?):(\d+):\d+: error: (.*)", re.MULTILINE)
_SOURCE = re.compile(r"(.+?):(\d+)")
# What every input has, and what only feeds another operation.
_FRAME = re.compile(r"\.(?:module|func|return|yield)$")
_FEEDER = re.compile(r"[cC]onstant$|constant\.|\.literal$|\.empty$|\.ListConstruct$")


def named_operation(repro: Repro, failure: Record, reduced: Repro | None) -> Operations | None:
    """`reduced` is a smaller repro with the same bug."""
    operations = operations_in(repro)
    if failure.verdict.diagnostic and (error := _ERROR.search(failure.evidence.stderr)):
        file, line = error[1].removeprefix("./"), int(error[2])
        if named := [each for each in operations if (each.file, each.line) == (file, line)]:
            return Operations(named[0])
        # An operation that has a location is known to the error by that, which many may share.
        source = f"{file.rpartition('/')[2]}:{line}"
        for each in operations:
            if (each.source or "").partition(" ")[0] == source and f"'{each.name}'" in error[3]:
                return Operations(each)
    if len(names := {each.name for each in _working(operations)}) == 1:
        return Operations(_in_the_original(names.pop(), operations))
    left = _working(operations_in(reduced)) if reduced else []
    if not 0 < len(left) <= MOST_IN_A_GROUP:
        return None
    group = tuple(dict.fromkeys(_in_the_original(each.name, operations) for each in left))
    return Operations(group[0], group if len(group) > 1 else ())


def in_the_script(operations: Operations, script: Repro) -> Operations:
    """Of a lit file that was captured. The user's input is the script, so each has its line there, if that is known."""

    def moved(operation: Operation) -> Operation:
        place = _SOURCE.match(operation.source or "")
        if place and place[1] in script.texts:
            return replace(operation, file=place[1], line=int(place[2]))
        return operation

    first = operations.first and moved(operations.first)
    return replace(operations, first=first, group=tuple(map(moved, operations.group)))


def operations_in(repro: Repro) -> list[Operation]:
    """Those that start a line of its IR, as printed IR has them."""
    found = []
    for file, text in repro.texts.items():
        code, locations = without_locations(text.partition("\n{-#")[0] if file.endswith(".mlir") else "")
        for index, line in enumerate(code.split("\n")):
            if (name := operation_on(line)) and not _FRAME.search(name):
                found.append(Operation(name, index + 1, file, source_in(locations.get(index, ""))))
    return found


def _working(operations: list[Operation]) -> list[Operation]:
    return [each for each in operations if not _FEEDER.search(each.name)] or operations


def _in_the_original(name: str, operations: list[Operation]) -> Operation:
    """It has a line only if no other there has its name."""
    namesakes = [each for each in operations if each.name == name]
    return namesakes[0] if len(namesakes) == 1 else Operation(name)
