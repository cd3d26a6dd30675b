"""The files, modules and tools that a repro's text names. Pure."""

from __future__ import annotations

import ast
import re
import shlex
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

_TOOL = re.compile(r"(?<![\w./=-])(?:[a-z][a-z0-9]*(?:-[a-z0-9]+)+|FileCheck|pytest)(?![\w./-])")
_HEREDOC = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?.*\n((?s:.*?))^\s*\1$", re.MULTILINE)
# The start of $DIR/FILE or ${DIR}/FILE, or what the lexer leaves of $(dirname $0)/FILE.
_COMPUTED_FOLDER = re.compile(r"^\$\w+/|^\$\{\w+\}/|^\)?/(?=[^/]*$)")
LONGEST_LITERAL = 4000


@dataclass(frozen=True)
class Mentions:
    """The names in a text that may be modules, files or tools.

    They are guesses: a path may be of no file, and a tool of no program. `optional` imports are inside a `try`.
    """

    imports: frozenset[str] = frozenset()
    optional: frozenset[str] = frozenset()
    paths: frozenset[str] = frozenset()
    tools: frozenset[str] = frozenset()

    def __or__(self, other: Mentions) -> Mentions:
        return Mentions(
            imports=self.imports | other.imports,
            optional=self.optional | other.optional,
            paths=self.paths | other.paths,
            tools=self.tools | other.tools,
        )


def parse_python(source: str) -> ast.Module | None:
    """None for what this Python cannot parse, though the one under test may."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.encode(errors="surrogateescape"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def in_python(source: str) -> Mentions:
    """`from a import b` names both a and a.b. A relative import keeps its dots."""
    tree = parse_python(source)
    if tree is None:
        return _in_unparsed_python(source)
    guarded = (step for node in ast.walk(tree) if isinstance(node, ast.Try) and node.handlers for step in node.body)
    optional = frozenset(name for step in guarded for name in _imports(step))
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str))
    short = [text for text in texts if len(text) < LONGEST_LITERAL and "\n" not in text]
    commands = [text for text in short if _TOOL.match(text)]
    paths = {*short, *(word for text in commands for word in _inputs(text.split()))}
    tools = frozenset(tool for text in commands for tool in _TOOL.findall(text))
    return Mentions(frozenset(_imports(tree)) - optional, optional, frozenset(paths), tools)


def _in_unparsed_python(source: str) -> Mentions:
    """Each import line alone may still parse, and whatever is in quotes may be a path."""
    imports: set[str] = set()
    for line in re.findall(r"^\s*(?:import|from) .*", source, re.MULTILINE):
        tree = parse_python(line.strip())
        if tree:
            imports.update(_imports(tree))
    quoted = re.findall(r"""["']([\w./ -]+)["']""", source)
    return Mentions(imports=frozenset(imports), paths=frozenset(quoted))


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield module
            yield from (f"{module}.{alias.name}" if node.module else module + alias.name for alias in node.names)
        elif isinstance(node, ast.Call):
            match node.func, node.args:
                case ast.Name(id=function) | ast.Attribute(attr=function), [ast.Constant(value=str(name)), *_]:
                    if function in ("import_module", "__import__", "importorskip"):
                        yield name


def in_shell(source: str) -> Mentions:
    """With the Python that it holds, after `python -c` or in a here-document."""
    lexer = shlex.shlex(_HEREDOC.sub("", source).replace("\\\n", " "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        words = source.split()
    tools = frozenset(word for word in words if _TOOL.fullmatch(word))
    modules = frozenset(word for before, word in pairwise(words) if before == "-m")
    found = Mentions(imports=modules, paths=frozenset(_inputs(words)), tools=tools)
    inline = [word for before, word in pairwise(words) if before == "-c"]
    for code in [*inline, *(body for _, body in _HEREDOC.findall(source))]:
        found |= in_python(code)
    return found


def _inputs(words: list[str]) -> set[str]:
    """Each word, and each option's value, but not what the commands write: an old copy could pass for a new one."""
    outputs = {word for before, word in pairwise(words) if before in ("-o", ">", ">>")}
    parts = set(words)
    parts.update(re.split("[=@]", word)[-1] for word in words)  # --input=@FILE
    parts.update(word.partition("::")[0] for word in words)  # FILE::TEST
    return {_COMPUTED_FOLDER.sub("", part) for part in parts} - outputs
