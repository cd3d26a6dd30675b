"""Which of the packages that a repro imports its failure arises in."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import inf

from harness.judge.frames import first_thread
from harness.judge.tracebacks import last_traceback
from harness.model.families import Family, within
from harness.model.records import Record
from harness.model.repros import name_of
from harness.model.settings import Config
from harness.model.snapshots import Snapshot

_LIBRARY_FRAME = re.compile(r'^  File "(.*)", line', re.MULTILINE)
# numpy.testing and its like only word the repro's own check.
_CHECKS = ("testing", "_testing")


def by_suspicion(families: Sequence[Family], failure: Record, config: Config, own: Snapshot | None) -> list[Family]:
    """First the one in whose code it arises, then those that called it, and then the rest in the order given."""
    return sorted(families, key=lambda family: depth_in(failure, family, config, own))


def depth_in(failure: Record, family: Family, config: Config, own: Snapshot | None) -> float:
    """How many frames lie between the failure and the family's code. It is infinite if that was not running."""
    modules = _modules_of(family, config, own)
    for depth, name in enumerate(_running_modules(failure)):
        if any(within(name, module) for module in modules):
            return depth
    return inf


def _running_modules(failure: Record) -> list[str]:
    """Innermost first: those of the native frames, and then those of Python's."""
    evidence = failure.evidence
    libraries = {path.rpartition("/")[2]: path for path in evidence.libraries}
    files = [libraries[frame.library] for frame in first_thread(evidence.stack or "") if frame.library in libraries]
    files += _LIBRARY_FRAME.findall(evidence.python_stack or "")
    if traceback := last_traceback(evidence.stderr) or last_traceback(evidence.stdout):
        files += [frame.file for frame in reversed(traceback.frames)]
    paths = [re.split(r"(?:site|dist)-packages/", file)[-1].split("/") for file in files]
    return [".".join(parts) for parts in paths if not any(part in _CHECKS for part in parts)]


def _modules_of(family: Family, config: Config, own: Snapshot | None) -> set[str]:
    modules = {*family.modules, *(package.replace("-", "_") for package in family.packages)}
    modules.update(module for module, text in config.imports.items() if name_of(text) in family.packages)
    for pin in own.pins if own else ():
        if pin.package in family.packages:
            modules.update(pin.modules)
    return modules
