"""Repro files, and the folder of them."""

from __future__ import annotations

import re
from pathlib import Path

from harness.config.fields import read_limited
from harness.config.header import find_block, parse_header
from harness.config.run_line import parse_run_line
from harness.model.builds import digest
from harness.model.errors import BadInput, suggest
from harness.model.repros import Expectation, Repro
from harness.system.text import one_line

MAX_REPRO_BYTES = 10_000_000
SUFFIXES = (".py", ".mlir")


def load_repro(path: Path) -> Repro:
    source = read_limited(path, MAX_REPRO_BYTES).decode(errors="surrogateescape")
    if "\0" in source:
        raise BadInput(f"{path}:1: not readable as text. Save it as UTF-8.")
    is_mlir = path.suffix.lower() == ".mlir"
    text = source.removeprefix("\ufeff")
    lines = re.split(r"\r\n|\r|\n", text)
    block = find_block(str(path), lines, "//" if is_mlir else "#")
    header = parse_header(block)
    settings = header.tool.repro_matrix
    command, notices = parse_run_line(str(path), lines) if is_mlir else ((), ())
    if is_mlir and block and settings.workarounds:
        raise BadInput(f"{block.where(('workarounds',))}: only a Python script can have workarounds.")
    code = [line for number, line in enumerate(lines) if line and not (block and number in block.span)]
    source = text if is_mlir else source  # Python accepts a byte order mark, and MLIR does not
    return Repro(
        name=one_line(path.stem),
        filename=path.name,
        source=source,
        digest=digest(path.name, source),
        code_digest=digest(code, sorted(header.dependencies)),
        summary=settings.summary,
        bug=settings.bug,
        note=settings.note,
        links=tuple(settings.links),
        needs=(*settings.needs, *command[:1]),
        requirements=tuple(header.dependencies),
        requires_python=header.requires_python,
        budget=settings.timeout,
        memory_mb=settings.memory_mb,
        command=command,
        workarounds=settings.workarounds,
        expectations=tuple(
            Expectation(tuple(e.builds), tuple(e.outcome), e.python, e.phase, e.match, e.flaky, e.unrelated)
            for e in settings.expect
        ),
        notices=notices,
    )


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
