"""A repro as a stranger runs it: its script with a PEP 723 block, and commands that need only uv."""

from __future__ import annotations

import base64
import io
import json
import re
import shlex
import tarfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path
from textwrap import wrap

from harness.config.header import find_block
from harness.model.records import Record
from harness.model.repros import Repro
from harness.model.versions import minor_of
from harness.system.text import printable

MOST_INLINE = 12_000  # bytes of a repro's files that a command may spell out
MOST_PINS = 6  # of more packages, only those that the repro asks for are pinned
WIDTH = 110
EITHER_FILECHECK = '"$(type -P FileCheck || echo filecheck)"'  # LLVM's own where there is one, and else its port
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FIRST_LINES = re.compile(r"#!|#.*coding[:=]")  # these count only at the top of a file
_QUOTED = re.compile(
    r"""
    ''(?P<around>"\$0")''          # the file's name, between two empty strings
    | '(?P<plain>[^'"$`\\!]*)'     # means the same in double quotes
    | '[^']*' | "(?:\\.|[^"\\])*" | \\.
    """,
    re.VERBOSE,
)
_WEIGHTS = re.compile(r"[0-9A-Za-z+/]{600,}|[-+\d.e,\[\] ]{1500,}")


@dataclass(frozen=True)
class Pins:
    """The packages that a reader is shown, the build first. All others are as they were on the day `as_of`."""

    requirements: tuple[str, ...]
    as_of: str | None = None


def pins_of(record: Record, direct: Collection[str] | None = None) -> Pins:
    """Only the `direct` ones, where the rest are many, and were chosen by nothing but a date."""
    environment = record.environment
    packages = sorted(environment.installed, key=lambda package: package != record.package)
    is_by_date = environment.resolved_as_of and not (environment.held or environment.lock_note)
    as_of = None
    if direct is not None and is_by_date and len(packages) > MOST_PINS:
        packages = [package for package in packages if package in (record.package, *direct)]
        as_of = environment.resolved_as_of
    return Pins(tuple(f"{package}=={environment.installed[package]}" for package in packages), as_of)


def without_weights(text: str) -> str:
    """With each long run of numbers or of encoded bytes cut down to its start."""
    return _WEIGHTS.sub(lambda found: f"{found[0][:24]}... ({len(found[0]):,} characters) ...{found[0][-4:]}", text)


@dataclass(frozen=True)
class Replay:
    """Two commands that run a repro.

    `short` runs the files once they are saved. `whole` writes them too, or unpacks them from `archive`.
    """

    short: str
    whole: str
    archive: str | None = None
    pins: Pins = Pins(())


@dataclass(frozen=True)
class ShownScript:
    """A repro's own file as it is shown. What stood below line `after` has moved down by `shift` lines."""

    filename: str
    text: str
    after: int = 0
    shift: int = 0

    def renumbered(self, output: str) -> str:
        """Tracebacks and diagnostics, with the line numbers of this listing."""

        def moved(found: re.Match[str]) -> str:
            line = int(found[2])
            return f"{found[1]}{line + self.shift if line > self.after else line}"

        return re.sub(rf'((?<![\w.-]){re.escape(self.filename)}(?:", line |:))(\d{{1,9}})', moved, output)


def listing(repro: Repro, block: list[str] | None = None) -> ShownScript:
    """Without its header, which is for the corpus, and with `block` instead."""
    lines = _LINE.findall(repro.source.removeprefix("\ufeff"))
    header = find_block(repro.filename, [line.rstrip("\r\n") for line in lines], repro.comment)
    if not (header or block):
        return ShownScript(repro.filename, repro.source)
    top = max((number for number, line in enumerate(lines[:2], 1) if _FIRST_LINES.match(line)), default=0)
    old = header.span if header else range(top, top)
    new = [f"{line}\n" for line in block or ()]
    lines[old.start : old.stop] = new
    return ShownScript(repro.filename, "".join(lines), after=old.stop, shift=len(new) - (old.stop - old.start))


def script_block(repro: Repro, record: Record, pins: Pins | None = None) -> list[str] | None:
    """The PEP 723 block that pins a script's environment, if it is one that an index can give."""
    if repro.command or record.publication.channel or record.is_tree:
        return None
    pins = pins or pins_of(record)
    quoted = ", ".join(map(json.dumps, pins.requirements))
    listed = [f"dependencies = [{quoted}]"]
    if len(listed[0]) > WIDTH:
        rows = wrap(quoted, WIDTH, break_long_words=False, break_on_hyphens=False)
        listed = ["dependencies = [", *(f"  {row}" for row in rows), "]"]
    if pins.as_of:
        listed += ["[tool.uv]", f'exclude-newer = "{pins.as_of}"']
    python = minor_of(record.python).removesuffix("t")
    return [f"# {line}" for line in ["/// script", f'requires-python = "=={python}.*"', *listed, "///"]]


def packed(repro: Repro) -> bytes | None:
    """Its files as a .tar.gz, if they are too large for a command, or hold weights."""
    repro = _bare(repro)
    texts = repro.texts.values()
    if sum(map(len, texts)) <= MOST_INLINE and not any(map(_WEIGHTS.search, texts)):
        return None
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in repro.contents.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            entry.mode = 0o755 if content.startswith(b"#!") else 0o644
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def standalone_command(
    repro: Repro,
    record: Record,
    launcher: str,
    stand_ins: Mapping[str, str],
    archive: str | None,
    direct: Collection[str] | None = None,
) -> Replay:
    """`launcher` starts a command, and provides the measured packages to what follows it.

    `direct` are those that the repro asks for itself.
    """
    pins = pins_of(record, direct)
    repro = _bare(repro, record.variant.workaround)
    write = f"tar xzf {shlex.quote(archive)}" if archive else " && ".join(starmap(_writing, repro.texts.items()))
    words = _words(_double_quoted(repro), stand_ins)
    short = _short(repro, record, launcher, words, pins)
    if record.outcome == "hang":
        seconds = (
            (record.measures.seconds or 0) * 3 + 10 if record.evidence.proof == "deadlock" else record.measures.budget
        )
        words = ["timeout", "--verbose", "--kill-after=5", f"{seconds:.0f}", *words]
    whole = f'{write} && {launcher} {shlex.join(words)} || (s=$?; echo "exit status $s"; exit $s)'
    return Replay(short, whole, archive, pins)


def _words(repro: Repro, stand_ins: Mapping[str, str]) -> list[str]:
    """The repro's command on one line, with the build's own tools in place of those that they stand in for."""
    words = [word.replace("&&\n", "&& ").replace("\n", "; ") for word in repro.words()]
    others = {tool: own for tool, own in {"FileCheck": EITHER_FILECHECK, **stand_ins}.items() if tool in repro.tools}
    if others and repro.rules.shell:
        functions = "".join(f'{tool}() {{ {own} "$@"; }}; export -f {tool}; ' for tool, own in others.items())
        return ["bash", "-c", f'{functions}"$@"', "bash", *words]
    return [others.get(words[0], words[0]), *words[1:]]


def _double_quoted(repro: Repro) -> Repro:
    """lit's script without single quotes, where that changes nothing. Quoted once more, they could not be read."""
    if repro.form != "lit" or not repro.rules.shell:
        return repro

    def requoted(found: re.Match[str]) -> str:
        if found["around"]:
            return found["around"]
        return found[0] if found["plain"] is None else f'"{found["plain"]}"'

    return replace(repro, command=tuple(_QUOTED.sub(requoted, word) for word in repro.command))


def _bare(repro: Repro, workaround: str | None = None) -> Repro:
    repro = repro.as_run(workaround)
    return replace(repro, source=listing(repro).text)


def _short(repro: Repro, record: Record, launcher: str, command: list[str], pins: Pins) -> str:
    """A `uv run` launcher loses the variables that are not for this repro, and what a script's own block says."""
    before, found, options = launcher.partition("uv run ")
    if not found:
        return f"{launcher} {shlex.join(command)}".strip()
    words = shlex.split(options)
    start = words.index("env") if "env" in words else len(words)
    variables = [
        word
        for word in words[start + 1 :]
        if word in record.variant.env or any(word.partition("=")[0] in text for text in repro.texts.values())
    ]
    needless: tuple[str, ...] = ("--quiet",)
    if script_block(repro, record):
        needless += ("--with=", "--no-project", "--isolated")
        command = command[1:] if repro.filename.endswith(".py") else ["--script", *command[1:]]
    elif pins.as_of:
        kept = {package.partition("==")[0] for package in pins.requirements}
        needless += tuple(f"--with={package}==" for package in record.environment.installed.keys() - kept)
        command = [f"--exclude-newer={pins.as_of}", *command]
    run = ["uv", "run", *(word for word in words[:start] if not word.startswith(needless)), *command]
    return before + shlex.join(["env", *variables, *run] if variables else run)


def _writing(name: str, text: str) -> str:
    target = shlex.quote(f"./{name}")
    if printable(text) == text and "\t" not in text and text.endswith("\n"):
        lines = text.removesuffix("\n").split("\n")
        write = f"printf '%s\\n' {shlex.join(lines)} > {target}"
    else:  # a shell would not take these characters pasted
        write = f"echo {base64.b64encode(text.encode(errors='surrogateescape')).decode()} | base64 -d > {target}"
    if text.startswith("#!"):
        write += f" && chmod +x {target}"
    return f"mkdir -p {shlex.quote(f'./{Path(name).parent}')} && {write}" if "/" in name else write
