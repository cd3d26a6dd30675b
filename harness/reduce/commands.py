"""Shortens commands: RUN lines, and those of a shell script. It drops stages, flags, and the passes of a pipeline."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from harness.reduce.choosing import Pass, Round, named
from harness.reduce.subject import Subject

RUN = re.compile(r"^[ \t]*(?://|;|#)[/;#]*[ \t]*RUN:", re.MULTILINE)
_WORD = re.compile(r"""[ \t]*((?:[^\s'"\\]|\\.|'[^'\n]*'|"(?:[^"\\\n]|\\.)*")+)""")
_CONTINUED_RUN = re.compile(r"[ \t]*\\\r?\n[ \t]*(?://|;|#)[/;#]*[ \t]*RUN:[ \t]*")
_FLAG = re.compile(r"--?[A-Za-z]")
_PIPELINE_TOKEN = re.compile(r"[\w.-]+(?:\{(?:[^{}]|\{[^{}]*\})*\})?|[(),]")
Span = tuple[int, int]


def _commands(text: str, *, shell: bool) -> Iterator[Span]:
    starts = (found.end() for found in (re.compile(r"(?m)^(?![ \t]*#)") if shell else RUN).finditer(text))
    return ((start, end if (end := text.find("\n", start)) >= 0 else len(text)) for start in starts)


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
    return zip(bars, [*bars[1:], command[1]], strict=False)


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
            yield from (option.span() for option in re.compile(r"[\w-]+=[^\s{}]+ ?").finditer(text, *token.span()))


def _tidied(line: str) -> str:
    """Without the commas and the empty nests that deleted passes leave behind."""
    if "pass-pipeline" not in line:
        return line
    shorter = re.sub(r"(?<=[(,]) *(?:,|[\w.]+\( *\))|, *(?=\))|(?<=\w)\{ *\}| +(?=\})|(?<=\() +", "", line)
    return line if shorter == line else _tidied(shorter)


def _dropping(name: str, find: Callable[[str, Span], Iterator[Span]], *, shell: bool) -> Pass:
    def sites(text: str) -> dict[str, Span]:
        spans = (span for command in _commands(text, shell=shell) for span in find(text, command))
        return named((text[start:end], (start, end)) for start, end in spans)

    def edit(text: str, chosen: list[str]) -> str:
        found, kept, at = sites(text), [], 0
        for start, end in sorted(found[site] for site in chosen):
            kept.append(text[at:start])
            at = max(at, end)
        return "".join(map(_tidied, "".join([*kept, text[at:]]).splitlines(keepends=True)))

    return Pass(name, sites, edit, needed=1.0)


def reduce_commands(subject: Subject, turn: Round, *, shell: bool = False, flags: bool = True) -> None:
    joined = re.sub(r"[ \t]*\\\n[ \t]*", " ", subject.text) if shell else _CONTINUED_RUN.sub(" ", subject.text)
    subject.first([joined])
    if len(RUN.findall(subject.text)) > 1:
        turn.run(subject, _dropping("run lines", _whole_line, shell=False))
    turn.run(subject, _dropping("stages", _stages, shell=shell))
    if flags:
        turn.run(subject, _dropping("flags", _flags, shell=shell))
        turn.run(subject, _dropping("passes", _passes, shell=shell))


def _whole_line(text: str, command: Span) -> Iterator[Span]:
    yield text.rfind("\n", 0, command[0]) + 1, command[1] + 1
