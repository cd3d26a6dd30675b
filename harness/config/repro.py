"""One repro: from a file, a folder or a command."""

from __future__ import annotations

import os
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from harness.config.bundle import Bundle
from harness.config.fields import read_limited
from harness.config.header import find_block, parse_header
from harness.config.kinds import SUFFIXES, kind_of
from harness.config.kinds.kind import Kind
from harness.config.kinds.pytest import Pytest, selecting
from harness.config.kinds.script import PythonScript
from harness.config.kinds.shell import Shell
from harness.config.mentions import Mentions, in_shell
from harness.model.digests import digest
from harness.model.errors import BadInput, abridge
from harness.model.judging import Judging
from harness.model.repros import Repro
from harness.model.settings import Staging
from harness.system.text import one_line

MAX_REPRO_BYTES = 10_000_000
_ARGUMENTS = r"argv|argparse|optparse|docopt|cmdline|\b(?:click|typer|fire|absl)\b"  # how a script reads its own


def load_repro(path: Path, staging: Staging = Staging(), *, test: str = "", kind: Kind | None = None) -> Repro:
    source = read_limited(path, MAX_REPRO_BYTES).decode(errors="surrogateescape")
    if "\0" in source:
        raise BadInput(f"{path}:1: not readable as text. Save it as UTF-8.")
    return read_repro(path, source, staging, test=test, kind=kind)


def read_repro(path: Path, source: str, staging: Staging, *, test: str = "", kind: Kind | None = None) -> Repro:
    text = source.removeprefix("\ufeff")
    lines = re.split(r"\r\n|\r|\n", text)
    if kind is None:
        kind = Pytest() if test else kind_of(path, text)
    block = find_block(str(path), lines, kind.comment(text))
    header = parse_header(block)
    settings = header.tool.repro_matrix
    if block and settings.workarounds and not kind.has_workarounds:
        raise BadInput(f"{block.where(('workarounds',))}: only a Python script can have workarounds.")
    judging = staging.judging
    if not judging.kinds:  # the header's criterion, which may still be given another good build
        judging = replace(settings.judging, good=judging.good or settings.good)
    if not judging.kinds:
        judging = replace(Judging.of_claim(settings.claim.load()), good=judging.good)
    repro = Repro(
        name=one_line(path.stem),
        filename=path.name,
        source=source,
        code_digest="",
        summary=settings.summary,
        bug=settings.bug,
        note=settings.note,
        links=settings.all_links,
        link_roles=settings.link_roles,
        needs=tuple(settings.needs),
        requirements=tuple(header.dependencies),
        requires_python=header.requires_python,
        budget=settings.timeout,
        memory_mb=settings.memory_mb,
        workarounds=settings.workarounds,
        expectations=tuple(each.load() for each in settings.expect),
        form=kind.name,
        language=kind.language,
        comment=kind.comment(text),
        arguments=staging.arguments or tuple(settings.arguments),
        judging=judging,
        claim=settings.claim.load(),
        issue=settings.issue,
    )
    repro = kind.complete(repro, path)
    if not text.strip():
        repro = replace(repro, notices=(*repro.notices, f"{path} is empty, so a clean run says nothing"))
    if test:
        repro = selecting(repro, test)
    for name in settings.files:
        if block and not (path.parent / name).exists():
            raise BadInput(f"{block.where(('files',))}: there is no file or folder {path.parent / name}.")
    repro = _with_files(repro, kind, path, [*(path.parent / name for name in settings.files), *staging.files])
    header_lines = block.span if block else range(0)
    code = [line for number, line in enumerate(lines) if line and number not in header_lines]
    return identified(_without_lost_workarounds(repro, code), code)


def _without_lost_workarounds(repro: Repro, code: list[str]) -> Repro:
    """A script that was copied without its workarounds' files would ignore their names, and seem to disprove them."""
    texts = "\n".join([*code, *repro.as_run().files.values()])
    lost = []
    for name in repro.workarounds:
        has_file = repro.workaround_file(name) in repro.files
        may_be_an_argument = re.search(rf"{_ARGUMENTS}|['\"]{name}['\"]", texts)
        if not has_file and not may_be_an_argument:
            lost.append(name)
    if not lost:
        return repro
    notice = f"{repro.name}: workarounds left out, for want of {abridge(list(map(repro.workaround_file, lost)))}"
    kept = {name: summary for name, summary in repro.workarounds.items() if name not in lost}
    return replace(repro, workarounds=kept, notices=(*repro.notices, notice))


def _with_files(repro: Repro, kind: Kind, path: Path, named: list[Path]) -> Repro:
    bundle = Bundle(path.parent, repro.filename)
    values = frozenset(argument.rpartition("=")[2] for argument in repro.arguments)
    bundle.follow(kind.mentions(repro) | Mentions(paths=values) | in_shell(repro.judging.control or ""))
    variants = (path.with_name(repro.workaround_file(name)) for name in repro.workarounds)
    for extra in [*named, *filter(os.path.isfile, variants)]:
        bundle.add(extra)
    imports = (name for name in bundle.mentions.imports if name.partition(".")[0] not in sys.stdlib_module_names)
    tools = tuple(dict.fromkeys([*repro.tools, *sorted(bundle.mentions.tools)]))
    taken = list(replace(repro, files=bundle.files).as_run().files)
    notices = (f"{repro.name} takes {abridge(taken, 12)} with it",) if taken else ()
    return replace(
        repro, files=bundle.files, imports=tuple(sorted(imports)), tools=tools, notices=(*repro.notices, *notices)
    )


def identified(repro: Repro, code: list[str]) -> Repro:
    """With its digests. `code` is its own file's lines, less the header.

    What the first release did not have enters a digest only where it is set, so that its records still match.
    """
    is_lone = not (repro.files or repro.arguments or repro.rules.shell or repro.form == "pytest")
    how = () if is_lone else (repro.files, repro.arguments, repro.command)
    judged = (repro.judging.identity,) if repro.judging.kinds else ()
    # A run is compared as it is made, so its record says nothing about any other right output.
    right = repro.judging.control, repro.judging.expected_output, repro.judging.wrong_output
    compared = right if any(right) else ()
    return replace(
        repro,
        code_digest=digest(code, sorted(repro.requirements), *how, *compared),
        digest=digest(repro.filename, repro.source, *how, *judged),
    )


def load_folder(folder: Path, staging: Staging) -> Repro:
    """All its files. The one to run is the only one that no other names."""
    repros, errors = [], []
    for path in sorted(folder.iterdir()):
        if not (path.is_file() and is_repro(path)):
            continue
        try:
            repros.append(load_repro(path))
        except BadInput as error:
            errors.append(str(error))
    entries = [repro.filename for repro in repros if not any(repro.filename in other.files for other in repros)]
    if len(entries) > 1:
        raise BadInput(f"{folder} has several files that could be run: {abridge(entries)}. Name one, and add --file.")
    if not entries:
        why = f" {errors[0]}" if errors else f" It needs a {' or '.join(SUFFIXES)} file that no other names, or --run."
        raise BadInput(f"{folder} has no file to run.{why}")
    repro = load_repro(folder / entries[0], replace(staging, files=(folder, *staging.files)))
    return replace(repro, name=one_line(folder.resolve().name))


def load_command(staging: Staging) -> Repro:
    """`python FILE` and `pytest FILE` are read as those files are, which tells more than a shell can."""
    command = (staging.command or "").strip()
    if not command:
        raise BadInput("--run: the command is empty.")
    simple = _python_or_pytest(command)
    if simple:
        kind, target, arguments = simple
        file, _, test = target.partition("::")
        if "/" not in file and Path(file).is_file():
            staging = replace(staging, arguments=(*arguments, *staging.arguments))
            return load_repro(Path(file), staging, test=test, kind=kind)
    repro = read_repro(Path("--run"), command + "\n", staging, kind=Shell())
    name = f"{Path(command.split()[0]).name[:30]}-{digest(command)[:6]}"
    return replace(
        repro,
        name=one_line(name),
        filename="command.sh",
        notices=tuple(notice.replace("--run", name) for notice in repro.notices),
    )


def _python_or_pytest(command: str) -> tuple[Kind, str, list[str]] | None:
    """The kind, the file and the arguments of a command that only runs one, and needs no shell for it."""
    if re.search(r"[|&;<>$`*\n#]", command):
        return None
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise BadInput(f"--run: {str(error).lower()}.") from None
    match words:
        case ["pytest", target, *rest] | ["python" | "python3", "-m", "pytest", target, *rest]:
            return Pytest(), target, rest
        case ["python" | "python3", target, *rest]:
            return PythonScript(), target, rest
    return None


def is_repro(path: Path) -> bool:
    return path.suffix in SUFFIXES and not path.name.startswith((".", "_")) and path.name != "conftest.py"


def code_of(repro: Repro) -> str:
    """Its own file, without the header."""
    lines = re.split(r"\r\n|\r|\n", repro.source.removeprefix("\ufeff"))
    block = find_block(repro.filename, lines, repro.comment)
    return "\n".join(line for number, line in enumerate(lines) if not (block and number in block.span)).strip("\n")
