"""Shortens commands: RUN lines, and those of a shell script. It drops stages, flags, and the passes of a pipeline."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from harness.model.lit import COMMENT
from harness.reduce.choosing import Pass, PassRunner, named
from harness.reduce.language import Language
from harness.reduce.subject import Subject

SHELL = Language("sh", suffixes=(".sh",), is_commands=True)
RUN = re.compile(rf"^{COMMENT}RUN:", re.MULTILINE)
_WORD = re.compile(r"""[ \t]*((?:[^\s'"\\]|\\.|'[^'\n]*'|"(?:[^"\\\n]|\\.)*")+)""")
_CONTINUED_RUN = re.compile(rf"[ \t]*\\\r?\n{COMMENT}RUN:[ \t]*")
_FLAG = re.compile(r"--?[A-Za-z]")
_PIPELINE_TOKEN = re.compile(r"[\w.-]+(?:\{(?:[^{}]|\{[^{}]*\})*\})?|[(),]")
_PASS_OPTION = re.compile(r"[\w-]+=[^\s{}]+ ?")
_SHELL_LINE = re.compile(r"^(?![ \t]*#)", re.MULTILINE)  # the start of any line but a comment
_CONTINUED_SHELL_LINE = re.compile(r"[ \t]*\\\n[ \t]*")
_LEFTOVERS = re.compile(
    r"""
      (?<=[(,])\ *(?:,|[\w.]+\(\ *\))  # a comma with no pass before it, or a nest with no pass in it
    | ,\ *(?=\))                       # a comma with no pass after it
    | (?<=\w)\{\ *\}                   # braces with no option in them
    | \ +(?=\}) | (?<=\()\ +           # spaces just inside a bracket
    """,
    re.VERBOSE,
)
Span = tuple[int, int]


def _commands(text: str, *, shell: bool) -> Iterator[Span]:
    opening = _SHELL_LINE if shell else RUN
    for found in opening.finditer(text):
        end = text.find("\n", found.end())
        yield found.end(), len(text) if end < 0 else end


def _flags(text: str, command: Span) -> Iterator[Span]:
    """Each with the next word, which may be its value, and alone. Where output goes says nothing, so `-o` stays."""
    words = list(_WORD.finditer(text, *command))
    for word, following in zip(words, [*words[1:], None], strict=False):
        if _FLAG.match(word[1]) and word[1] != "-o":
            if following and "=" not in word[1] and not following[1].startswith(("-", "%", "|", "<", ">", "&")):
                yield word.start(), following.end()
            yield word.span()


def _stages(text: str, command: Span) -> Iterator[Span]:
    """The end of a pipe, and each stage within it."""
    bars = [word.start() for word in _WORD.finditer(text, *command) if word[1] in ("|", "&&")]
    return pairwise([*bars, command[1]])


def _passes(text: str, command: Span) -> Iterator[Span]:
    """Each pass or nested pipeline of a --pass-pipeline, and each option of a pass."""
    start = text.find("pass-pipeline", *command)
    if start < 0:
        return
    opened: list[int] = []
    tokens = list(_PIPELINE_TOKEN.finditer(text, start + len("pass-pipeline"), command[1]))
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if following and following[0] == "(":
            opened.append(token.start())
        elif token[0] == ")" and opened:
            begin = opened.pop()
            if not opened:
                return
            yield begin, token.end()
        elif token[0] not in "(," and opened:
            yield token.span()
            for option in _PASS_OPTION.finditer(text, *token.span()):
                yield option.span()


def _tidied(line: str) -> str:
    """Without the commas and the empty nests that deleted passes leave behind."""
    if "pass-pipeline" not in line:
        return line
    shorter = _LEFTOVERS.sub("", line)
    return line if shorter == line else _tidied(shorter)


def _dropping(name: str, find: Callable[[str, Span], Iterator[Span]], *, shell: bool) -> Pass:
    def sites(text: str) -> dict[str, Span]:
        spans = (span for command in _commands(text, shell=shell) for span in find(text, command))
        return named((text[start:end], (start, end)) for start, end in spans)

    def edit(text: str, chosen: list[str]) -> str:
        found = sites(text)
        kept, at = [], 0
        for start, end in sorted(found[site] for site in chosen):
            kept.append(text[at:start])
            at = max(at, end)
        kept.append(text[at:])
        lines = "".join(kept).splitlines(keepends=True)
        return "".join(map(_tidied, lines))

    return Pass(name, sites, edit, needed=1.0)


def reduce_commands(subject: Subject, runner: PassRunner, *, shell: bool = False, flags: bool = True) -> None:
    """Of a shell script if `shell`, and otherwise of the RUN lines. Without `flags`, only whole steps go."""
    continuation = _CONTINUED_SHELL_LINE if shell else _CONTINUED_RUN
    subject.first([continuation.sub(" ", subject.text)])
    if len(RUN.findall(subject.text)) > 1:
        runner.run(subject, _dropping("run lines", _whole_line, shell=False))
    runner.run(subject, _dropping("stages", _stages, shell=shell))
    if flags:
        runner.run(subject, _dropping("flags", _flags, shell=shell))
        runner.run(subject, _dropping("passes", _passes, shell=shell))


def _whole_line(text: str, command: Span) -> Iterator[Span]:
    yield text.rfind("\n", 0, command[0]) + 1, command[1] + 1
