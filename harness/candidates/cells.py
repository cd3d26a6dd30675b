"""From a cell to the reducer's candidate of it, and back."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import tomli_w

from harness.config.header import TOOL, find_block
from harness.config.kinds import KINDS
from harness.config.kinds.lit import Lit
from harness.config.mentions import Mentions, in_python, in_shell
from harness.config.repro import code_of, load_repro
from harness.model.families import within
from harness.model.repros import DEFAULT_BUDGET, Cell, Repro, name_of
from harness.reduce.candidate import Candidate
from harness.system.text import is_text


def candidate_of(cell: Cell) -> Candidate:
    """An environment that is given whole keeps all its packages."""
    repro = cell.repro
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", repro.source.removeprefix("\ufeff"))
    block = find_block(repro.filename, [line.rstrip("\r\n") for line in lines], repro.comment)
    code = "".join(line for number, line in enumerate(lines) if not (block and number in block.span))
    is_fixed = cell.exact or cell.held is not None
    return Candidate(repro.filename, {repro.filename: code, **repro.files}, () if is_fixed else cell.requirements)


def cell_for(cell: Cell, candidate: Candidate) -> Cell:
    """Raises BadInput for RUN lines that cannot be read."""
    others = {name: text for name, text in candidate.files.items() if name != candidate.entry}
    repro = replace(cell.repro, source=candidate.files[candidate.entry], files=others)
    if repro.form == "lit" and _run_lines(repro) != _run_lines(cell.repro):
        repro = Lit().complete(repro, Path(repro.filename))
    dropped = set(map(name_of, candidate.dropped))
    return replace(
        cell,
        repro=repro,
        requirements=tuple(text for text in cell.requirements if name_of(text) not in dropped),
        pins=tuple(pin for pin in cell.pins if pin.package not in dropped),
    )


def with_control_of(cell: Cell, filename: str) -> Cell:
    """A control that names the repro's own file must follow it to its new name."""
    repro = cell.repro
    if not repro.judging.control:
        return cell
    old_name = rf"(?<![\w.-]){re.escape(repro.filename)}(?![\w.-])"
    control = re.sub(old_name, lambda _: shlex.quote(filename), repro.judging.control)
    return replace(cell, repro=replace(repro, judging=replace(repro.judging, control=control)))


def read_result(file: Path, original: Repro) -> Repro:
    """A reduced file, read as the same kind of repro as the original, unless a script has become a lit file."""
    if file.suffix != Path(original.filename).suffix:
        return load_repro(file)
    kind = next(kind for kind in KINDS if kind.name == original.form)
    return load_repro(file, test=original.name.partition("::")[2], kind=kind)


def lines_of(repro: Repro) -> int:
    """Of all its text files, without the header."""
    return sum(len(text.splitlines()) for text in (code_of(repro), *filter(is_text, repro.files.values())))


def _run_lines(repro: Repro) -> list[str]:
    return re.findall(r"(?:RUN|DEFINE):.*", repro.source)


def _names_in(candidate: Candidate) -> set[str]:
    """The modules and the tools that it names."""
    mentions = Mentions()
    for name, text in candidate.files.items():
        if name.endswith(".py"):
            mentions |= in_python(text)
        elif name.endswith(".sh"):
            mentions |= in_shell(text)
        for command in re.findall(r"RUN:(.*)", text):
            mentions |= in_shell(command)
    return {*mentions.imports, *mentions.optional, *mentions.tools}


def reaches_the_build(candidate: Candidate, cell: Cell) -> bool:
    """False for a script that has lost its last import from outside Python, so that no build can matter to it."""
    repro = cell.repro
    if repro.language != "python" or not repro.imports or not cell.builds:
        return any(map(str.strip, candidate.files.values()))
    is_dynamic = any("import_module" in text or "__import__" in text for text in candidate.files.values())
    return is_dynamic or any(name.partition(".")[0] not in sys.stdlib_module_names for name in _names_in(candidate))


def _implied(candidate: Candidate, cell: Cell, imports: Mapping[str, str]) -> set[str]:
    """The packages that the candidate would get with no header, and those that are named as it imports them."""
    names = _names_in(candidate)
    mapped = [package for module, package in imports.items() if any(within(name, module) for name in names)]
    return set(map(name_of, [*mapped, *cell.repro.rules.packages, *cell.family.requires]))


def unused_requirements(cell: Cell, imports: Mapping[str, str], candidate: Candidate) -> list[str]:
    implied = _implied(candidate, cell, imports)
    return [text for text in candidate.requirements if name_of(text) not in implied]


def _unnamed_files(candidate: Candidate, repro: Repro) -> list[str]:
    """Those that would not be taken along unless the header listed them."""
    code = candidate.files[candidate.entry]
    named = {"script": in_python, "pytest": in_python, "shell": in_shell}.get(repro.form, lambda _: Mentions())(code)
    found = {*named.paths, *(f"{module}.py" for module in named.imports)}
    return [
        name
        for name in candidate.files
        if name != candidate.entry and (name not in found or re.search(r"(^|/)\.", name))
    ]


def header_for(candidate: Candidate, cell: Cell, imports: Mapping[str, str], *, spins: bool = False) -> str:
    """What the candidate needs in order to run alone. What only described the original is left out.

    A short budget matters only if it `spins` until that runs out.
    """
    repro, implied = cell.repro, _implied(candidate, cell, imports)
    tried = set(map(name_of, candidate_of(cell).requirements))
    dependencies = [text for text in repro.requirements if name_of(text) not in tried]
    dependencies += [text for text in candidate.requirements if text not in implied and "@" not in text]
    settings = {
        "issue": repro.issue,
        "needs": [need for need in repro.needs if need in cell.family.companions],
        "timeout": cell.budget if cell.budget > DEFAULT_BUDGET or (spins and cell.budget < DEFAULT_BUDGET) else None,
        "arguments": list(repro.arguments),
        "files": _unnamed_files(candidate, repro),
        **(repro.judging.settings if repro.judging.kinds else {}),
    }
    own = {name: value for name, value in settings.items() if value}
    tool = {TOOL: own} if own else {}
    table = {"requires-python": repro.requires_python, "dependencies": dependencies, "tool": tool}
    text = tomli_w.dumps({name: value for name, value in table.items() if value})
    text = re.sub(r",\n(?=\])|(?<=\[)\n +", "", text).replace(",\n    ", ", ")  # a list on one line
    lines = ["/// script", *filter(None, text.split("\n")), "///"] if text else []
    return "".join(f"{repro.comment} {line}\n" for line in lines)
