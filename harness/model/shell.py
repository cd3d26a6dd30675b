"""The simple commands of a shell script, with the places where they stand. Nothing is run."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*\)|\$\{[^{}]*\}|`[^`]*`"
_QUOTED = rf"""'[^']*'|"(?:{_SUBSTITUTION}|[^"\\]|\\.)*+"|\\."""
_TOKEN = re.compile(
    rf"""
      (?P<blank>[ \t]+|\\\n|\#[^\n]*)
    | (?P<document><<-?[ \t]*['"]?(?P<mark>\w+)['"]?)
    | (?P<redirection>\d*(?:<<<|>>|>&|<&|&>|[<>]))
    | (?P<end>\|\||&&|\|&|[|;&\n()])
    | (?P<word>(?:{_SUBSTITUTION}|{_QUOTED}|[^\s'"\\|;&()<>])++)
    """,
    re.VERBOSE | re.DOTALL,
)
_PIECE = re.compile(rf"{_SUBSTITUTION}|{_QUOTED}|\$\w+|.", re.DOTALL)
_VARIABLE = re.compile(r"""\$(\w+)|\$\{(\w+)\}|\$\(dirname "?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)|\$\(pwd\)""")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=")
# Words that only lead up to the program. lit's `not` is among them.
_LEADING = re.compile(
    r"[{!]|if|then|elif|else|do|while|until|time|env|exec|command|not|timeout|export|-\S*|[\d.]+[smh]?"
)


@dataclass(frozen=True)
class Command:
    """One program with its arguments, which stand from `start` to `end` in the script.

    `words` have lost their quotes, and variables that the script sets to a plain text are filled in. Any other word
    with a `$` is `computed`, and is kept as it was written. `reads` and `writes` are the files of `<` and `>`, and
    `redirections` are all of them as written. `is_piped` if it gets the output of the command before it.
    """

    words: tuple[str, ...]
    start: int
    end: int
    computed: frozenset[str] = frozenset()
    reads: str | None = None
    writes: str | None = None
    redirections: tuple[str, ...] = ()
    is_piped: bool = False

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0])

    def written_with(self, words: Sequence[str]) -> str:
        """The text that can take this command's place, to run other words with the same redirections."""
        quoted = [word if word in self.computed else shlex.quote(word) for word in words]
        return " ".join([*quoted, *self.redirections])


def commands_of(script: str, name: str) -> list[Command]:
    """In the order of the text, whatever loops and conditions they are in. `name` is what $0 stands for."""
    variables = {"0": name, "PWD": "."}
    commands = []
    tokens: list[re.Match[str]] = []
    is_piped = False
    for token in _tokens(script + "\n"):
        if token.lastgroup != "end":
            tokens.append(token)
        elif tokens:
            is_definition = token[0] == "(" and not _ASSIGNMENT.match(tokens[-1][0])  # of a function
            if not is_definition and (command := _command(tokens, variables, is_piped=is_piped)):
                commands.append(command)
            tokens, is_piped = [], token[0] in ("|", "|&")
    return commands


def _tokens(script: str) -> Iterator[re.Match[str]]:
    """Without blanks, comments and the bodies of here-documents. They end at a quote that is never closed."""
    at, mark = 0, None
    while token := _TOKEN.match(script, at):
        at = token.end()
        if token.lastgroup != "blank":
            yield token
        if token.lastgroup == "document":
            mark = token["mark"]
        elif mark and token[0] == "\n":
            last_line = re.compile(rf"^\t*{mark}$", re.MULTILINE).search(script, at)
            at, mark = last_line.end() if last_line else len(script), None


def _command(tokens: list[re.Match[str]], variables: dict[str, str], *, is_piped: bool) -> Command | None:
    """None if the tokens start no program. What they assign goes into `variables`."""
    if tokens[0][0] in ("for", "read"):
        for token in tokens[1:]:
            variables.pop(token[0], None)
        return None
    leading = 0
    while leading < len(tokens) and (_LEADING.fullmatch(tokens[leading][0]) or _ASSIGNMENT.match(tokens[leading][0])):
        leading += 1
    if leading == len(tokens):
        _assign([token[0] for token in tokens], variables)
        return None

    words: list[str] = []
    computed = set()
    files: dict[str, str] = {}
    redirections = []
    rest = iter(tokens[leading:])
    for token in rest:
        if token.lastgroup == "document":
            redirections.append(token[0])
        elif token.lastgroup == "redirection":
            target = next(rest, token)[0]
            redirections.append(token[0] + target)
            files[token[0]] = " ".join(_expanded(target, variables) or [target])
        elif (expanded := _expanded(token[0], variables)) is None:
            words.append(token[0])
            computed.add(token[0])
        else:
            words += expanded
    if not words or words == ["}"]:
        return None
    return Command(
        words=tuple(words),
        start=tokens[leading].start(),
        end=tokens[-1].end(),
        computed=frozenset(computed),
        reads=files.get("<"),
        writes=files.get(">") or files.get("1>"),
        redirections=tuple(redirections),
        is_piped=is_piped,
    )


def _assign(words: list[str], variables: dict[str, str]) -> None:
    for word in words:
        if assignment := _ASSIGNMENT.match(word):
            value = _expanded(word[assignment.end() :], variables)
            if value:
                variables[assignment[1]] = " ".join(value)
            else:  # computed, empty, or an array
                variables.pop(assignment[1], None)


def _expanded(word: str, variables: dict[str, str]) -> list[str] | None:
    """The words that the shell makes of one, or None if that takes running something."""

    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return variables.get(name, found[0]) if name else "."

    pieces = []
    for piece in _PIECE.findall(word):
        if piece.startswith(("$", "`", '"')):
            piece = _VARIABLE.sub(value, piece)
            if "$" in piece or "`" in piece:
                return None
        pieces.append(piece.replace("\\\n", ""))
    try:
        return shlex.split("".join(pieces))
    except ValueError:  # a variable held a quote
        return None
