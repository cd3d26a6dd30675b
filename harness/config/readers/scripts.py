"""From the Python blocks of a report to the script that shows its bug. Pure."""

from __future__ import annotations

import ast
import builtins
import re
import sys
from dataclasses import dataclass
from itertools import zip_longest

from harness.config.mentions import parse_python
from harness.config.readers.blocks import Block
from harness.config.readers.symptoms import error_in, error_in_comments
from harness.config.readers.transcripts import Entry, echoing
from harness.config.readers.vocabulary import USUAL_ALIASES, Vocabulary
from harness.config.readers.wording import is_about_reproducing, is_about_the_expected

_TYPO = re.compile(r"^(?:NameError|SyntaxError|IndentationError): ", re.MULTILINE)
_A_REMEDY = re.compile(r"work-?around|\bfix|solution|patch|suggest|propos", re.IGNORECASE)


@dataclass
class Script:
    """Python blocks of which each goes on from those before it. `printed` is the output that follows the last."""

    blocks: list[Block]
    printed: str = ""

    @property
    def entries(self) -> list[Entry]:
        """Up to the first that failed, and without the reporter's typing mistakes."""
        entries = []
        typed = [entry for block in self.blocks for entry in block.entries if not entry.is_about_versions]
        for entry in typed:
            if entry is not typed[-1] and _TYPO.search(entry.printed):
                continue
            entries.append(entry)
            if error_in(entry.printed):
                break
        return entries

    @property
    def error(self) -> str:
        printed = "\n".join([*(entry.printed for entry in self.entries[-1:]), self.printed])
        return error_in(printed) or error_in_comments(self.code)

    @property
    def code(self) -> str:
        return "\n".join(entry.source for entry in self.entries)

    @property
    def merit(self) -> int:
        """How much says that this is the repro. Above 0, the report itself says so."""
        first, last = self.blocks[0], self.blocks[-1]
        points = 4 * bool(self.error) + 2 * is_about_reproducing(f"{first.part.heading} {first.lead[-200:]}")
        points += {"bad": 2, "good": -4, "": 0}[last.side]
        points -= 6 * _is_an_aside(first)
        return points - 8 * bool(undefined_names(self.code) - USUAL_ALIASES.keys() - sys.stdlib_module_names)


def _is_an_aside(block: Block) -> bool:
    """It shows what should happen, or a way around the bug."""
    words = f"{block.part.heading if block.part.heading != block.lead else ''} {block.lead[-80:]}"
    return is_about_the_expected(block.part.heading) or bool(_A_REMEDY.search(words))


def scripts_in(blocks: list[Block]) -> list[Script]:
    scripts: list[Script] = []
    for block, following in zip_longest(blocks, blocks[1:]):
        if block.content != "python" or all(entry.is_about_versions for entry in block.entries):
            continue
        script = Script([block], following.text if following and following.is_output else "")
        needed = undefined_names(script.code)
        earlier = next((each for each in reversed(scripts[-20:]) if needed & _bound_names(each.code)), None)
        if earlier is None:
            scripts.append(script)
        elif earlier.error or earlier.blocks[-1].side == "bad" or block.side == "good" or _is_an_aside(block):
            continue  # the bug has been shown, or is not shown here
        else:
            earlier.blocks.append(block)
            earlier.printed = script.printed
    return scripts


def _bound_names(code: str) -> set[str]:
    names = set()
    tree = parse_python(code)
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(name := getattr(node, "name", None), str):  # a function, a class, or `except ... as`
            names.add(name)
    return names


def undefined_names(code: str) -> set[str]:
    tree, bound = parse_python(code), _bound_names(code)
    if tree is None or "*" in bound:
        return set()
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return used - bound - set(dir(builtins)) - {"__file__"}


def missing_imports(code: str, vocabulary: Vocabulary) -> list[str]:
    """The lines that a snippet leaves out, since everyone knows them."""
    lines = []
    for name in sorted(undefined_names(code)):
        if name in USUAL_ALIASES:
            lines.append(f"import {USUAL_ALIASES[name]} as {name}")
        elif name == "display":
            lines.append("display = print")
        elif (name in sys.stdlib_module_names or vocabulary.is_module(name)) and f"{name}." in code:
            lines.append(f"import {name}")
    return lines


def source_of(entries: list[Entry], *, echo_last: bool = False) -> str:
    """A value that the reporter saw at a prompt is printed."""
    sources = []
    for entry in entries:
        is_shown = (entry.printed and not error_in(entry.printed)) or (echo_last and entry is entries[-1])
        sources.append(echoing(entry.source) if is_shown else entry.source)
    return "\n".join(sources)


def showing_its_result(source: str) -> str:
    """A script that only assigns its last value has that printed, since the reporter looked at it."""
    tree = parse_python(source)
    match tree.body[-1:] if tree and "print(" not in source else []:
        case [ast.Assign(targets=[ast.Name(id=name)])]:
            return f"{source}\nprint({name})"
    return source


def differing(bad: Script, good: Script) -> tuple[list[Entry], str, str] | None:
    """Where the same line printed something else in two sessions: the entries that lead to it, and both outputs.

    Other output is left out, since it may hold the right answer too.
    """
    right = {entry.source: entry.printed for entry in good.entries if entry.printed}
    entries = bad.entries
    for number, entry in enumerate(entries):
        if entry.printed and right.get(entry.source, entry.printed) != entry.printed:
            return [*quiet(entries[:number]), entry], right[entry.source], entry.printed
    return None


def quiet(entries: list[Entry]) -> list[Entry]:
    """They do what they did, and show nothing."""
    return [Entry(entry.source) for entry in entries if not re.fullmatch(r"print\(.*\)", entry.source)]


def syntax_error(code: str) -> str | None:
    if parse_python(code):
        return None
    try:
        ast.parse(code.encode(errors="replace"))
    except SyntaxError as error:
        return f"{error.msg}, at `{(error.text or '').strip()[:80]}`"
    except (ValueError, RecursionError, MemoryError):
        pass
    return "it is nested too deeply, or is not text"
