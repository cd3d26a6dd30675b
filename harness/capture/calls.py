"""The calls that a watched script made, read from the notes of probe/hook/calls."""

from __future__ import annotations

import hashlib
import json
import posixpath
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from harness.model.families import Family
from harness.model.repros import Repro
from harness.model.steps import PIPE, CompileStep, RunStep, is_opt_tool, read_steps, toolchain_of

OPT_TOOL = ""  # in place of a tool's name, for passes that ran in the script's own process


@dataclass(frozen=True)
class Buffer:
    """A tensor as the runtime held it. `element` is the runtime's name for its type, such as si32."""

    shape: tuple[int, ...]
    element: str
    file: Path


@dataclass(frozen=True)
class Compilation:
    """One call of a compiler. `ir` is the file that holds its input, or None if that was too large to keep.

    It `failed` if it crashed, gave an error or never returned. `files` are those that its flags name, and `test` is
    the one that pytest was running.
    """

    tool: str
    flags: tuple[str, ...]
    ir: Path | None
    failed: bool
    test: str = ""
    files: dict[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class Execution:
    """One call of a compiled function, which came after the compilations that are `earlier`.

    A call of the runner has its values as it wrote them, in `files` if they name any. A call through the bindings has
    buffers, and also the `results`, where they could be read.
    """

    function: str | None
    flags: tuple[str, ...]
    inputs: tuple[str | Buffer, ...]
    earlier: tuple[Compilation, ...]
    failed: bool
    test: str = ""
    expected: tuple[str, ...] = ()
    results: tuple[str | Buffer, ...] | None = None
    files: dict[str, Path] = field(default_factory=dict)


Call = Compilation | Execution


def read_calls(folder: Path, family: Family) -> list[Call]:
    """In the order in which they began. The script could write to the folder, so a note that is none is passed over."""
    notes: dict[str, dict[str, Any]] = {}
    located: dict[str, Path] = {}
    path = folder / "notes"
    for line in path.read_bytes().splitlines() if _is_plain_file(path) else ():
        with suppress(ValueError, KeyError, TypeError):
            note = json.loads(line)
            if "printed" not in note:
                notes.setdefault(note["call"], {}).update(note)
            elif file := _kept(folder, note["located"]):
                located[note["printed"]] = file

    calls: list[Call] = []
    for note in notes.values():
        with suppress(ValueError, KeyError, TypeError):
            earlier = tuple(call for call in calls if isinstance(call, Compilation))
            call = _call(note, folder, family, earlier)
            if isinstance(call, Compilation) and call.ir:
                printed = hashlib.sha256(call.ir.read_bytes().strip()).hexdigest()
                call = replace(call, ir=located.get(printed, call.ir), flags=_own_flags(call, family))
            if call:
                calls.append(call)
    return calls


def _is_plain_file(path: Path) -> bool:
    """A link could lead to a file of the user's that the script itself may not read."""
    return path.is_file() and not path.is_symlink()


def _kept(folder: Path, name: str | None) -> Path | None:
    return folder / name if name and re.fullmatch("[0-9a-f]{64}", name) and _is_plain_file(folder / name) else None


def _own_flags(call: Compilation, family: Family) -> tuple[str, ...]:
    """Less those that the Python API adds to every call. An opt tool that is given a pass twice runs it twice."""
    implied = family.python_api.implied_flags
    flags = [flag for flag in call.flags if not any(re.fullmatch(each, flag) for each in implied)]
    return tuple(flags if is_opt_tool(call.tool) else dict.fromkeys(flags))


def _call(note: dict[str, Any], folder: Path, family: Family, earlier: tuple[Compilation, ...]) -> Call | None:
    failed, test, toolchain = note.get("failed", True), note["test"], toolchain_of(family)
    if note["kind"] == "tool":
        return _of_a_tool(note, folder, family, earlier)
    if note["kind"] == "passes":
        return Compilation(OPT_TOOL, tuple(note["flags"]), _kept(folder, note["ir"]), failed, test)
    if toolchain is None:
        return None
    if note["kind"] == "compile":
        return Compilation(toolchain.compiler, tuple(note["flags"]), _kept(folder, note["ir"]), failed, test)
    inputs = _values(note["inputs"], folder)
    if inputs is None:
        return None
    flags = (f"{toolchain.device}={note['device']}",) if toolchain.device and note["device"] else ()
    return Execution(note["function"], flags, inputs, earlier, failed, test, (), _values(note.get("outputs"), folder))


def _values(noted: list[dict[str, Any]] | None, folder: Path) -> tuple[str | Buffer, ...] | None:
    values: list[str | Buffer] = []
    for value in noted or ():
        if "number" in value:
            values.append(str(value["number"]))
        elif file := _kept(folder, value["data"]):
            values.append(Buffer(tuple(value["shape"]), value["element"], file))
        else:
            return None
    return None if noted is None else tuple(values)


def _of_a_tool(note: dict[str, Any], folder: Path, family: Family, earlier: tuple[Compilation, ...]) -> Call | None:
    """Its words are read as any repro's command is."""
    files = {path: file for path, name in note["files"].items() if (file := _kept(folder, name))}
    names = dict.fromkeys(map(posixpath.normpath, note["files"]), "")
    steps = read_steps(Repro("", "call.sh", shlex.join(note["words"]), "", form="shell", files=names), family)
    failed, test = note.get("failed", True), note["test"]
    match (*steps.compiles, *steps.runs):
        case (CompileStep() as step,) if step.source != PIPE or note["piped"] or failed:
            sources = [file for path, file in files.items() if posixpath.normpath(path) == step.source]
            ir = _kept(folder, note["piped"]) if step.source == PIPE else next(iter(sources), None)
            return Compilation(step.tool, step.flags, ir, failed, test, _named_in(step.flags, files))
        case (RunStep() as step,):
            named = _named_in((*step.flags, *step.inputs, *step.expected), files)
            return Execution(step.function, step.flags, step.inputs, earlier, failed, test, step.expected, None, named)
    return None


def _named_in(words: tuple[str, ...], files: dict[str, Path]) -> dict[str, Path]:
    return {path: file for path, file in files.items() if any(re.split("[=@]", word)[-1] == path for word in words)}
