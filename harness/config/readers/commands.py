"""Shell commands as people paste them, told from their output and freed of the reporter's machine. Pure."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from harness.config.readers.vocabulary import Vocabulary
from harness.model.errors import BadInput

LONGEST_COMMAND, MOST_COMMANDS = 20_000, 500
_PROMPT = re.compile(
    r"""\s{0,20}(?:\([^()]{1,60}\)\ ){0,2}(?:
        (?:\[[^\]]{1,200}\]|[\w.-]{1,60}@[^$#%]{1,200}|[~/]\S{0,200}\ ?|\w[\w.-]{0,60}:\S{1,200}|bash-[\d.]+)[$#%]
      | (?:PS\ )?[A-Z]:\\[^>]{0,200}>
      | \u279c\ +\S+(?:\ git:\(\S+\))?(?:\ \u2717)?
      | [$%>\u276f\u03bb+](?=\ )
    )\ *""",
    re.VERBOSE,
)
_ASSIGNMENT = r"[A-Za-z_]\w*=(?:\"[^\"]*\"|'[^']*'|[^\s\"']*)"
_WRAPPER = re.compile(
    r"^(?:(?:(?:gdb|lldb)\b.{0,200}? --(?:args)? |valgrind(?: -\S+)* |time |timeout(?: -\S+)* \d\S* "
    r"|(?:poetry|pixi|uv) run (?:--with[ =]\S+ |--python[ =]\S+ |-p \S+ |--\S+ )*|!)\s*){1,3}"
)
_HEREDOC = re.compile(r"(?<!<)<<-?\s*['\"]?(\w+)['\"]?")
_PATH = re.compile(r"""(?<![^\s=@'"<>,])(?:[A-Z]:)?[\w.~${}+-]*(?:[/\\][\w.${}+-]+)+(?![^\s'";|&),:])""")
_INTO_AN_INSTALL = re.compile(r"(?<=\s)--[\w-]+=\S*site-packages\S*")
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}$")
# They prepare or describe the reporter's machine. Each run gets an environment, and has no network.
SETUP = re.compile(
    r"(?:python -m )?(?:pip[\d.]*|pipx|venv|virtualenv|ensurepip)\b|(?:uv|uvx|conda|mamba|micromamba|poetry|pyenv|apt"
    r"|apt-get|dnf|brew|sudo|git|cmake|ninja|make|bazel|docker|wget|curl|unzip|tar|source|\.|cd|ls|pwd|which|uname|rm"
    r"|mkdir|nvidia-smi|deactivate|clear|exit|set)(?: |$)|\S+ (?:--version|-VV?)$|(?:export )?\w*PATH=\S*$|echo \$\?"
)
_SHELL_WORDS = ("cat", "echo", "printf", "export", "for", "do", "done", "if", "then", "else", "fi", "while", "cp", "mv")
_INTERPRETERS = ("bash", "sh")


@dataclass(frozen=True)
class Command:
    """One command, with what it `printed` and the `remark` in the comment above it.

    `shown` are the names of the files that its report shows, which are files whatever they look like.
    """

    text: str
    printed: str = ""
    remark: str = ""
    shown: frozenset[str] = frozenset()

    @property
    def head(self) -> str:
        """Without its here-document."""
        return self.text.partition("\n")[0] if _HEREDOC.search(self.text.partition("\n")[0]) else self.text

    @property
    def document(self) -> str | None:
        """Its here-document."""
        return None if self.head == self.text else "\n".join(self.text.split("\n")[1:-1])

    @property
    def words(self) -> list[str]:
        lexer = shlex.shlex(self.head, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            return list(lexer)
        except ValueError:
            return self.head.split()

    @property
    def program(self) -> str:
        return _program(self.text)

    @property
    def is_setup(self) -> bool:
        return bool(SETUP.match(self.text))

    @property
    def is_a_setting(self) -> bool:
        return bool(re.fullmatch(rf"(?:export |(?=[A-Z_]{{2}}\w*=)){_ASSIGNMENT}|ulimit .*", self.text))

    @property
    def outputs(self) -> list[str]:
        words = self.words
        named = [word for before, word in pairwise(words) if before in ("-o", ">", ">>", "tee")]
        named += [found[1] for word in words if (found := re.fullmatch(r"(?:--?o|--output[\w-]*)=[@+]?(.+)", word))]
        return [name for name in named if "/" not in name]

    @property
    def inputs(self) -> list[str]:
        """The words that look like a file's name. Code after -c and a module after -m are none."""
        words, outputs = self.words, self.outputs
        plain = [word for before, word in pairwise(["", *words]) if before not in ("-c", "-m", "echo")]
        names = [re.split("[=@]", word)[-1].partition("::")[0].removeprefix("./") for word in plain]
        known = {*self.shown, *self._operands}
        files = [name for name in names if name in known or has_a_known_suffix(name)]
        return [
            name for name in dict.fromkeys(files) if re.fullmatch(r"\w[\w.+-]{0,200}", name) and name not in outputs
        ]

    @property
    def _operands(self) -> list[str]:
        """What a tool such as iree-compile is given with any suffix, where it cannot be the value of an option."""
        if "-" not in self.program:
            return []
        free = [word for before, word in pairwise(self.words) if not before.startswith("-") or "=" in before]
        return [word for word in free if _SUFFIX.search(word)]


def has_a_known_suffix(name: str) -> bool:
    """Not an operation, such as func.func in --root-op=func.func, nor a number, such as 1.e5."""
    suffixes = "mlir mlirbc ll py sh txt json jsonl yaml yml toml ini cfg csv tsv npy npz bin raw onnx vmfb irpa pt pb"
    suffixes += " tflite safetensors gguf parquet pkl h5 nc xml html md png jpg pdf xlsx zip gz dat in"
    return name.rpartition(".")[2].lower() in suffixes.split() and "." in name


def _program(line: str) -> str:
    line = re.sub(rf"^(?:env )?(?:{_ASSIGNMENT} +){{0,20}}", "", line)
    return next(iter(line.split(maxsplit=1)), "")


def tidy(line: str) -> str:
    """With each file and program by its name alone, and without a debugger or a timer in front."""
    line = _INTO_AN_INSTALL.sub("", _WRAPPER.sub("", line.strip()))
    before, flag, code = re.match(r"(?s)(.*?)(?:( -c )(.*))?$", line).groups("")  # type: ignore[union-attr]
    before = _PATH.sub(_shortened, before)
    before = re.sub(r"(?<![\w./-])(?:python[\d.]*t?|py|ipython3?)(?:\.exe)?(?= |$)", "python", before)
    return re.sub(r"\.exe(?= )", "", before) + flag + code


def _shortened(found: re.Match[str]) -> str:
    path = found[0].replace("\\", "/")
    name = PurePosixPath(path).name
    is_program = not found.string[: found.start()].strip() or found.string[: found.start()].rstrip()[-1] in "|;&"
    if path.startswith("/dev/") or not (is_program or _SUFFIX.search(name) or path[0] in "/~.$"):
        return found[0]
    return f"bash {name}" if is_program and name.endswith(".sh") else name


def is_command(line: str, vocabulary: Vocabulary) -> bool:
    """Whether a line with no prompt starts a program, and is not that program's message or a sentence about it."""
    if len(line) > LONGEST_COMMAND or not re.search(r"\w-\w|py|sh\b|FileCheck", line):
        return False
    line = tidy(line)
    program = _program(line)
    rest = line.partition(program)[2].split() if program else []
    if not rest or not (vocabulary.is_tool(program) or program in _INTERPRETERS):
        return False
    if rest[0].startswith(("-", "<", "$", '"')) or has_a_known_suffix(rest[0].partition("::")[0]):
        return True
    return bool(_SUFFIX.search(rest[0])) and any(word.startswith("-") for word in rest[1:2])


def _is_shell(line: str, vocabulary: Vocabulary) -> bool:
    """For a block that has commands and no prompts."""
    line = line.strip()
    command = Command(tidy(line[:LONGEST_COMMAND]))
    is_plain = command.program.rstrip(";") in _SHELL_WORDS or command.is_setup or command.is_a_setting
    is_piped = command.program in ("(", "{") or (vocabulary.is_module(command.program) and " -" in line)
    return is_plain or is_piped or is_command(line, vocabulary)


def _after_prompt(line: str, vocabulary: Vocabulary) -> str | None:
    """Output starts with %, > or + too, so after those only a known program counts."""
    prompt = _PROMPT.match(line)
    if not prompt:
        return None
    rest = line[prompt.end() :]
    is_sure = prompt[0].strip() not in ("%", ">", "+") and not prompt[0].rstrip().endswith("%")
    return rest if (is_sure and not rest.startswith("=")) or _is_shell(rest, vocabulary) else None


def commands_in(text: str, vocabulary: Vocabulary) -> tuple[str, list[Command]]:
    """What stands before the first command of a block, and its commands."""
    lines = text.split("\n")
    has_prompts = any(_after_prompt(line, vocabulary) for line in lines)
    before: list[str] = []
    commands: list[Command] = []
    printed, remark, number = [before], "", 0
    while number < len(lines):
        line = lines[number]
        start = _after_prompt(line, vocabulary) if has_prompts else line if _is_shell(line, vocabulary) else None
        number += 1
        if line.startswith("# ") or (start or "").startswith("#"):
            remark = line
        elif start is None:
            printed[-1].append(line)
        elif start.strip():
            whole, number = _continued(start.strip(), lines, number)
            for command in _split(whole, remark):
                commands.append(command)
                printed.append([])
            remark = ""
        if len(commands) > MOST_COMMANDS:
            raise BadInput(f"a block has more than the limit of {MOST_COMMANDS} commands.")
    outputs = ("\n".join(each).strip("\n") for each in printed[1:])
    return "\n".join(before), [replace(each, printed=output) for each, output in zip(commands, outputs, strict=True)]


def _continued(command: str, lines: list[str], number: int) -> tuple[str, int]:
    """The whole of a command that may go on at `lines[number]`, and the number of the line after it."""
    while number < len(lines) and len(command) < LONGEST_COMMAND:
        following = re.sub(r"^> ", "", lines[number])
        if command.endswith(("\\", " ^", " `")):
            command = f"{command[:-1].rstrip()} {following.strip()}"
        elif _has_an_open_quote(command):
            command = f"{command}\n{following}"
        elif command.endswith(("|", "&&")) or re.match(r"\s+--?[a-z]|--[a-z][\w-]*=|\s*\| *[\w/.~-]+ -", following):
            command = f"{command} {following.strip()}"
        else:
            break
        number += 1
    command = tidy(command[:LONGEST_COMMAND].rstrip("\\ "))
    if heredoc := _HEREDOC.search(command.partition("\n")[0]):
        body = [re.sub(r"^>(?: |$)", "", line) for line in lines[number:]]
        length = next((count for count, line in enumerate(body) if line.strip() == heredoc[1]), len(body))
        return "\n".join([command, *body[:length], heredoc[1]]), number + length + 1
    return command, number


def _has_an_open_quote(command: str) -> bool:
    rest = re.sub(r"""\\.|"(?:[^"\\]|\\.)*+"|'[^']*+'|(?<!\S)#.*""", "", command)
    return "'" in rest or '"' in rest


def _split(text: str, remark: str) -> list[Command]:
    """At && and ;, where a part is only setup, so that `pip install x && python a.py` keeps its second half."""
    head, newline, rest = text.partition("\n")
    pieces = [tidy(piece) for piece in re.split(r"&&|;", head)]
    if not any(map(SETUP.match, pieces)) or any(map(_has_an_open_quote, pieces[:-1])):
        if comment := re.fullmatch(r"([^'\"#]*\S) +(#.*)", text):
            return [Command(comment[1], remark=f"{remark}\n{comment[2]}")]
        return [Command(text, remark=remark)]
    pieces[-1] += newline + rest
    return [Command(piece, remark=remark) for piece in pieces if piece]
