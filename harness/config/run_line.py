"""The lit-style `// RUN:` line of a compiler input, as words to run without a shell."""

from __future__ import annotations

import re
import shlex

from harness.model.errors import BadInput

_RUN = re.compile(r"\s*//+\s*RUN:(.*)")
_FILECHECK = re.compile(r"\s*(2>&1\s*)?\|\s*%?FileCheck\b")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""")


def parse_run_line(path: str, lines: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The command's words, and notices about what was dropped."""
    where, text = _only_command(path, lines)
    bare = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
    notices: tuple[str, ...] = ()
    tail = _FILECHECK.search(bare)
    if tail and not re.search(r"[|&;>]", bare[tail.end() :]):
        text, bare = text[: tail.start()], bare[: tail.start()]
        notices = (f"{where}: dropped the FileCheck step; only the tool's own exit is judged.",)
    if syntax := re.search(r"[|&;<>`$]+", bare):
        raise BadInput(f"{where}: '{syntax[0]}' is shell syntax, and RUN lines run without a shell.")
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise BadInput(f"{where}: cannot read the RUN line: {str(error).lower()}.") from None
    if not words or words[0] in ("not", "env") or not re.fullmatch(r"\w[\w.+-]*", words[0]):
        raise BadInput(f"{where}: a RUN line starts with the bare name of a tool, such as iree-opt.")
    used = {found for word in words for found in re.findall(r"%.?", word)}
    if unknown := sorted(used - {"%s", "%t", "%%"}):
        raise BadInput(f"{where}: '{unknown[0]}' is not a substitution known here. Use %s, %t or %%.")
    if "%s" not in used:
        raise BadInput(f"{where}: the RUN line never names this file. Add %s.")
    return tuple(words), notices


def _only_command(path: str, lines: list[str]) -> tuple[str, str]:
    commands: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        if found := _RUN.match(line):
            if commands and commands[-1][1].endswith("\\"):
                commands[-1] = (commands[-1][0], f"{commands[-1][1][:-1]} {found[1].strip()}")
            else:
                commands.append((number, found[1].strip()))
    if not commands:
        raise BadInput(f"{path}:1: no RUN line. Add one such as: // RUN: iree-opt %s")
    if len(commands) > 1:
        raise BadInput(f"{path}:{commands[1][0]}: a second RUN command. A repro runs one: keep the one that fails.")
    return f"{path}:{commands[0][0]}", commands[0][1]
