"""Repro files, and the folder of them."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from harness.config.fields import read_limited
from harness.config.header import find_block, parse_header
from harness.config.kinds import SUFFIXES, kind_of
from harness.model.builds import digest
from harness.model.errors import BadInput, suggest
from harness.model.repros import Repro
from harness.system.text import one_line

MAX_REPRO_BYTES = 10_000_000


def load_repro(path: Path) -> Repro:
    source = read_limited(path, MAX_REPRO_BYTES).decode(errors="surrogateescape")
    if "\0" in source:
        raise BadInput(f"{path}:1: not readable as text. Save it as UTF-8.")
    text = source.removeprefix("\ufeff")
    lines = re.split(r"\r\n|\r|\n", text)
    kind = kind_of(path, text)
    block = find_block(str(path), lines, kind.comment)
    header = parse_header(block)
    settings = header.tool.repro_matrix
    if block and settings.workarounds and not kind.has_workarounds:
        raise BadInput(f"{block.where(('workarounds',))}: only a Python script can have workarounds.")
    code = [line for number, line in enumerate(lines) if line and not (block and number in block.span)]
    repro = Repro(
        name=one_line(path.stem),
        filename=path.name,
        source=source,
        code_digest=digest(code, sorted(header.dependencies)),
        summary=settings.summary,
        bug=settings.bug,
        note=settings.note,
        links=tuple(settings.links),
        needs=tuple(settings.needs),
        requirements=tuple(header.dependencies),
        requires_python=header.requires_python,
        budget=settings.timeout,
        memory_mb=settings.memory_mb,
        workarounds=settings.workarounds,
        expectations=tuple(each.load() for each in settings.expect),
        form=kind.name,
        language=kind.language,
        comment=kind.comment,
    )
    repro = kind.complete(repro, path, lines)
    return replace(repro, digest=digest(path.name, repro.source))


def is_repro(path: Path) -> bool:
    return path.suffix in SUFFIXES and not path.name.startswith((".", "_")) and path.name != "conftest.py"


def corpus_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if is_repro(path))


def load_corpus(folder: Path) -> tuple[list[Repro], list[str]]:
    """The repros that can be read, and an error for each that cannot."""
    repros: dict[str, Repro] = {}
    errors: list[str] = []
    for path in corpus_files(folder):
        try:
            repro = load_repro(path)
            if repros.setdefault(repro.name, repro) is not repro:
                raise BadInput(f"{path}:1: {repros[repro.name].filename} has the same name. Rename one.")
        except BadInput as error:
            errors.append(str(error))
    return list(repros.values()), errors


def find_repro(wanted: str, folder: Path, origin: str) -> Repro:
    """A repro by file, or by its name in the corpus. `origin` is the option or line that asked for it."""
    files = corpus_files(folder)
    named = [path for path in files if wanted in (path.stem, path.name)]
    path = Path(wanted).expanduser()
    if path.is_file() and (path.suffix or not named):
        return load_repro(path)
    if named:
        return load_repro(named[0])
    if "/" in wanted or path.suffix in SUFFIXES:
        nearby = [str(other) for other in corpus_files(path.parent)]
        raise BadInput(f"{origin}: there is no file {wanted}." + suggest(wanted, nearby))
    raise BadInput(f"{origin}: unknown repro '{wanted}'." + suggest(wanted, (path.stem for path in files)))
