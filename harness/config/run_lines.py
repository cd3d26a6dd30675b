"""RUN lines as one command. LLVM's lit reads and expands them, and bash runs them.

lit's own runner keeps all output in memory until a test ends, and turns a crash into "failed", so it cannot supervise.
"""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from lit import ShUtil, TestRunner
from lit.ShCommands import GlobItem, Seq

from harness.model.errors import BadInput
from harness.system.child import scratch_folder

# What lit is told that the paths are. They become real ones only once every word has been quoted.
FOLDER, SOURCE, TEMPORARY = "/@here@", "/@here@/@source@", "/@here@/output"
SUBSTITUTIONS = [("%PYTHON", "python"), ("%python", "python"), ("%FileCheck", "FileCheck"), (r"%T\b", FOLDER)]
# Those, and lit's own. One that merely starts like one of them, as %shlibext does, is not.
KNOWN = re.compile(r"(?:PYTHON|python[\d.]*|FileCheck|basename_t|if|else|[sSpT])|t(?:[\d_]\w*)?")
# lit's `not` succeeds if its command fails, but takes a crash for success only with --crash. LLVM's `count` is a tool.
HELPERS = {
    "not": 'not() ( trap - DEBUG EXIT; [ "$1" = --crash ] && shift && crash=1; "$@"; status=$?; '
    'if ((status > 128 && status < 160 || status > 224 && status < 255)); then [ "$crash" ] || exit $status; '
    "elif ((status == 126 || status == 127)); then exit $status; else ((status && !crash)); fi )",
    "count": 'count() { [ "$(wc -l)" -eq "$1" ]; }',
}


@dataclass(frozen=True)
class RunLines:
    """A file's RUN lines, as one command and the programs that it starts.

    `command` has %s for the file, %t for a scratch file and %% for a percent sign, as `Repro.command` does.
    """

    command: tuple[str, ...]
    programs: tuple[str, ...]
    notices: tuple[str, ...]


def read_run_lines(path: str, source: str) -> RunLines:
    lines, conditions = _expanded(path, source)
    notices = (f"{path}: run whatever REQUIRES, UNSUPPORTED and XFAIL say.",) if conditions else ()
    commands: list[Any] = []
    steps = [_as_bash(f"{path}:{number}", line, commands) for number, line in lines]
    programs = tuple(dict.fromkeys(program for command in commands for program in _programs(command.args)))
    if len(commands) == len(steps) == 1 and _needs_no_shell(commands[0]):
        return RunLines(tuple(_placed(word, "%s", "") for word in commands[0].args), programs, notices)

    script = " &&\n".join(f"{{ {step}; }}" for step in steps)
    setup = ["set -o pipefail", *(text for name, text in HELPERS.items() if name in programs)]
    start = ""
    if "cd" in programs:  # after which a relative path would lead elsewhere
        setup.append("here=$PWD")
        start = "'\"$here\"'/"
    # bash is given the file as $0, so that no name can be taken for syntax.
    body = _placed(script, f"""{start}'"$0"'""", start)
    return RunLines(("bash", "-c", "\n".join([*setup, body]), "%s"), programs, notices)


def _needs_no_shell(command: Any) -> bool:
    has_patterns = not all(isinstance(word, str) for word in command.args)
    if command.redirects or has_patterns:
        return False
    program = command.args[0]
    return bool(re.fullmatch(r"\w[\w.+-]*", program)) and program not in (*HELPERS, "env", "FileCheck")


def _expanded(path: str, source: str) -> tuple[list[tuple[int, str]], bool]:
    """Each command with its line, and whether the file sets conditions on being run."""
    test = SimpleNamespace(getSourcePath=lambda: SOURCE, config=SimpleNamespace(substitutions=SUBSTITUTIONS))
    with scratch_folder() as folder:
        (folder / "test").write_bytes(source.encode(errors="replace"))
        try:
            parsed = TestRunner._parseKeywords(str(folder / "test"), require_script=False)
            written = [(each.start_line_number, _text_of(each)) for each in parsed["RUN:"] or []]
            script = TestRunner.applySubstitutions(
                parsed["RUN:"] or [], TestRunner.getDefaultSubstitutions(test, FOLDER, TEMPORARY), recursion_limit=10
            )
        except (ValueError, IndexError) as error:
            raise BadInput(f"{path}: lit cannot read it: {' '.join(str(error).split())}.") from None
    _refuse_unknown_substitutions(path, source, written)
    found = [re.fullmatch(r"%dbg\(.*? line (\d+)\)(.*)", line, re.DOTALL) for line in script]
    lines = [(int(match[1]), match[2].strip()) for match in found if match and match[2].strip()]
    if not lines:
        raise BadInput(f"{path}:1: no RUN line. Add one such as // RUN: iree-opt %s, or give the command with --run.")
    return lines, any(parsed[keyword] for keyword in ("REQUIRES:", "UNSUPPORTED:", "XFAIL:"))


def _text_of(directive: Any) -> str:
    """Of a RUN or a DEFINE line, before any substitution."""
    text: str = directive.command if isinstance(directive, TestRunner.CommandDirective) else directive.value
    return re.sub(r"^%dbg\(.*?\)", "", text)


def _refuse_unknown_substitutions(path: str, source: str, lines: list[tuple[int, str]]) -> None:
    """lit would leave one in place, or replace only its first letter, and the test would fail for no fault of a build.

    Some words only look like one: a scratch file that a line writes, a value of the IR, and a format of printf.
    """
    commands = "\n".join(text for _, text in lines)
    scratch = set(re.findall(r"(?:-o[ =]*|> *|(?:mkdir|touch|tee|split-file %s)(?: -\w+)* +)%(t\w+)", commands))
    body = re.sub(r"(?:RUN|DEFINE):.*", "", source)
    values = set(re.findall(r"%(?![sSpt])(\w+)", body))
    for number, text in lines:
        for name in re.findall(r"%%|%[/:]?([A-Za-z_]\w*)", text):
            if len(name) > 1 and not KNOWN.fullmatch(name) and name not in scratch | values:
                raise _unknown(f"{path}:{number}", f"%{name}")


def _unknown(where: str, substitution: str) -> BadInput:
    return BadInput(
        f"{where}: {substitution} is defined by that project's lit.cfg. "
        "Write out what it stands for, or write %% for a percent sign."
    )


def _as_bash(where: str, line: str, commands: list[Any]) -> str:
    """lit's shell takes brackets, braces and `$` literally, so each word is quoted again. Adds to `commands`."""
    if unknown := re.search(r"%\{[\w:-]+\}|^%\w+|(?<=\| )%\w+", line):
        raise _unknown(where, unknown[0])
    try:
        return _render(ShUtil.ShParser(line, pipefail=True).parse(), commands)
    except AttributeError:  # lit trips over its own warning about this
        raise BadInput(f"{where}: cannot read the RUN line: a quote or an escape is never closed.") from None
    except TypeError:  # lit takes an operator for the file of a redirection
        raise BadInput(f"{where}: cannot read the RUN line: a redirection names no file.") from None
    except (ValueError, AssertionError) as error:
        raise BadInput(f"{where}: cannot read the RUN line: {error}.") from None


def _render(node: Any, commands: list[Any]) -> str:
    if isinstance(node, Seq):
        return f"{_render(node.lhs, commands)} {node.op} {_render(node.rhs, commands)}"
    commands += node.commands
    return " | ".join(map(_render_command, node.commands))


def _render_command(command: Any) -> str:
    words = [_word(word) for word in command.args]
    for (operator, *descriptor), target in command.redirects:  # lit has 2>&1 as ((">&", 2), "1")
        source = str(descriptor[0]) if descriptor else ""
        words.append(source + operator + _word(target))
    return " ".join(words)


def _word(word: Any) -> str:
    if isinstance(word, GlobItem):
        return "".join(part if part in "*?" else _word(part) for part in re.split("([*?])", word.pattern))
    quoted = shlex.quote(word)
    if FOLDER in word and quoted == word:
        return f"'{word}'"  # what later takes the place of a path expects to stand inside quotes
    return quoted


def _programs(words: list[Any]) -> list[str]:
    """The program, and any that it only starts."""
    programs = []
    for word in words:
        if not isinstance(word, str) or word.startswith("-") or "=" in word:
            continue
        programs.append(word)
        if word not in ("not", "env"):
            break
    return programs


def _placed(text: str, source: str, start: str) -> str:
    """With `source` for the file and `start` for its folder, in place of the paths that lit was told."""
    text = text.replace("%", "%%").replace(SOURCE, source)
    if source == "%s":
        text = text.replace(f"{TEMPORARY}.tmp", "%t")
    return text.replace(f"{FOLDER}/", start).replace(FOLDER, f"{start}.")
