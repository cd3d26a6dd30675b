"""Python as people paste it: at a >>> or IPython prompt, with magics, or with its traceback below. Pure."""

from __future__ import annotations

import ast
import doctest
import re
import textwrap
from dataclasses import dataclass

from harness.config.mentions import parse_python
from harness.model.errors import BadInput

MOST_PROMPTS = 500
PROMPT = re.compile(r"^[ \t]{0,20}(?:>>>|In ?\[[\d ]*\]:)(?: |$)", re.MULTILINE)
_MAGIC = re.compile(r"\s*(?:!|%%?[a-z])")
_TIMED = re.compile(r"^(\s*)%time(?:it)? +(?:-\w ?\d+ +)*")
_VERSION_DUMP = re.compile(r"show_versions\(|show_config\(|show_runtime\(|__version__|sys\.version\b|version_info\(")
_TRACEBACK = re.compile(r"^(?:Traceback \(most recent|-{20,}$|\w+(?:Error|Exception)(?::| +Traceback))", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    """Some Python, and what the reporter saw it print. At a prompt, that includes the value of an expression."""

    source: str
    printed: str = ""

    @property
    def is_about_versions(self) -> bool:
        """Its output differs on every build, so it is read for the claim and not run."""
        tree = parse_python(self.source)
        is_one_expression = tree and len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr)
        return bool(is_one_expression and _VERSION_DUMP.search(self.source))


def entries_at_prompts(text: str) -> list[Entry]:
    """As doctest reads them, once IPython's prompts are Python's, and every line is as doctest wants it."""
    if len(PROMPT.findall(text)) > MOST_PROMPTS:
        raise BadInput(f"a block has more than the limit of {MOST_PROMPTS} prompts.")
    lines, in_source, margin = [], False, 0
    for line in textwrap.dedent(text.expandtabs(4)).split("\n"):
        prompt, more = PROMPT.match(line), re.match(r" {0,20}\.\.\.+:?(?: |$)", line)
        if prompt:
            margin = len(line) - len(line.lstrip())
            lines.append(f">>> {line[prompt.end() :]}")
        elif more and in_source:
            lines.append(f"... {line[more.end() :]}")
        elif in_source and line.strip() and _goes_on(lines):  # copied without its dots
            lines.append(f"... {line[margin:].removeprefix('    ') if line[margin:].startswith(' ' * 8) else line}")
            continue
        elif output := re.sub(r"^Out ?\[\d+\]: ?", "", line[margin:] if line[:margin].isspace() else line).rstrip():
            lines.append(f"|{output}")  # so that no output looks like a prompt
        in_source = bool(prompt or (more and in_source))
    # doctest refuses what follows this word in a comment, unless it is one of its options.
    examples = doctest.DocTestParser().get_examples("\n".join(lines).replace("doctest:", "doctest"))
    return [Entry(without_magics(each.source), re.sub(r"(?m)^\|", "", each.want).rstrip()) for each in examples]


def _goes_on(lines: list[str]) -> bool:
    """Whether the statement at the last prompt has a bracket or a block open."""
    start = next((n for n in range(len(lines) - 1, max(-1, len(lines) - 200), -1) if lines[n].startswith(">>>")), None)
    source = "" if start is None else "\n".join(line[4:] for line in lines[start:])
    is_open = sum(map(source.count, "([{")) > sum(map(source.count, ")]}")) or source.rstrip().endswith(":")
    return is_open and not parse_python(source)


def without_magics(source: str) -> str:
    """IPython's own lines, which include `!pip install`. They are read for versions elsewhere, and never run."""
    if parse_python(source):
        return source.strip("\n")
    lines = (_TIMED.sub(r"\1", line) for line in source.split("\n"))
    return "\n".join(line for line in lines if not _MAGIC.match(line)).strip("\n")


def entry_of(text: str) -> Entry:
    """A script, without the traceback that may be pasted below it."""
    source = textwrap.dedent(text)
    if not parse_python(source):
        first, _, rest = source.strip("\n").partition("\n")
        # A selection that began at the first word leaves the indent on all the other lines.
        evened = f"{first.lstrip()}\n{textwrap.dedent(rest)}"
        source = evened if parse_python(evened) else source
    traceback = _TRACEBACK.search(source)
    if traceback and not parse_python(source):
        return Entry(without_magics(source[: traceback.start()]), source[traceback.start() :].rstrip())
    return Entry(without_magics(source))


def echoing(source: str) -> str:
    """With its last statement printed if that is an expression, as a prompt or a notebook would."""
    tree = parse_python(source)
    last = tree.body[-1] if tree and tree.body else None
    if not isinstance(last, ast.Expr) or isinstance(last.value, ast.Constant):
        return source
    expression = ast.get_source_segment(source, last) or "print"
    if re.match(r"(?:\w+\.)*(?:p?print\w*|display|show|main|assert\w*|dump|run)\b", expression):
        return source
    if isinstance(last.value, (ast.Tuple, ast.NamedExpr)):
        shown = f"print(repr(({expression})))"
    else:
        shown = f"print(repr({expression}))"
    lines = source.split("\n")
    start = "\n".join([*lines[: last.lineno - 1], ""])
    echoed = start + source[len(start) :].replace(expression, shown, 1)
    return echoed if parse_python(echoed) else source
