"""Gives a script's IR one short location for each operation: the line of the script that it came from. Pure."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise

from harness.config.mentions import parse_python

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_ALIAS = re.compile(r"^(#loc\d*) = loc\((.*)\)\n", re.MULTILINE)
_STRING_OR_LOCATION = re.compile(rf"{_STRING}|(?P<location>(?<![=,]) loc\()")  # after = it is an attribute's value
_STRING_OR_BRACKET = re.compile(rf"{_STRING}|[()]")
_PLACE_OR_ALIAS = re.compile(r'"(?P<file>[^"\\]+\.py)":(?P<line>\d+)|#loc\d*')
_OF_A_LIBRARY = re.compile(r"/(?:site|dist)-packages/|/lib/python3")
_CONSTANT = re.compile(r'\s*%\S+ = "?[\w.]*(?:constant|literal)')
_WHOLE_OPERATION = re.compile(r"\s*%[^=]+ = [^/]*[\w>)]\s*")
_NEXT_OPERATION = re.compile(r"\s*(?:%[^=]+ = |(?:\w+\.)?(?:return|yield)\b)")


def with_source_lines(ir: str, texts: Mapping[str, str]) -> str:
    """`texts` are the script's files. A location reads `loc("Block.forward"("model.py":20:0))`."""
    scripts = {name: text for name, text in texts.items() if name.endswith(".py")}
    return _shortened(ir, scripts) if " loc(" in ir else _found_in(ir, scripts)


def _shortened(ir: str, scripts: Mapping[str, str]) -> str:
    """Each location gives way to its innermost frame that is the user's. One with no such frame goes."""
    aliases = dict(_ALIAS.findall(ir))

    @cache
    def place_in(location: str) -> tuple[str, int] | None:
        for found in _PLACE_OR_ALIAS.finditer(location):  # a call site names the callee first
            if not found["file"]:
                if place := place_in(aliases.get(found[0], "")):
                    return place
            elif not _OF_A_LIBRARY.search(found["file"]):
                return _own_name(found["file"], scripts), int(found["line"])
        return None

    body = _ALIAS.sub("", ir)
    pieces, done = [], 0
    for start, end in _locations(body):
        is_of_an_operation = body[end : end + 1] == "\n"  # and not of a block's argument
        is_constant = _CONSTANT.match(body, body.rfind("\n", 0, start) + 1)  # a weight gets the function's first line
        place = place_in(body[start:end]) if is_of_an_operation and not is_constant else None
        pieces += [body[done:start], _location(*place, scripts) if place else ""]
        done = end
    shortened = "".join([*pieces, body[done:]])
    return ir if "#loc" in shortened else shortened  # an attribute still needs an alias


def _locations(text: str) -> Iterator[tuple[int, int]]:
    """Where each ` loc(...)` starts and ends."""
    at = 0
    while found := _STRING_OR_LOCATION.search(text, at):
        at, depth = found.end(), 1 if found["location"] else 0
        while depth and (token := _STRING_OR_BRACKET.search(text, at)):
            at = token.end()
            depth += {"(": 1, ")": -1}.get(token[0], 0)
        if found["location"]:
            yield found.start(), at


def _own_name(path: str, scripts: Mapping[str, str]) -> str:
    """Without the scratch folder that the script ran in."""
    return max((name for name in scripts if f"/{path}".endswith(f"/{name}")), key=len, default=path)


def _found_in(ir: str, scripts: Mapping[str, str]) -> str:
    """For IR that a script spells out in a string: an operation that stands on one line there, and only once."""
    places = defaultdict(list)
    for name, text in scripts.items():
        for number, line in enumerate(text.split("\n"), 1):
            places[line.strip()].append((name, number))
    lines = ir.split("\n")
    for index, (line, following) in enumerate(pairwise(lines)):
        own = places.get(line.strip(), [])
        if len(own) == 1 and _WHOLE_OPERATION.fullmatch(line) and _NEXT_OPERATION.match(following):
            lines[index] = line.rstrip() + _location(*own[0], scripts)
    return "\n".join(lines)


def _location(file: str, line: int, scripts: Mapping[str, str]) -> str:
    if '"' in file or "\\" in file:
        return ""
    place = f'"{file}":{line}:0'
    around = [name for name, lines in _definitions(scripts.get(file, "")) if line in lines]
    return f' loc("{".".join(around)}"({place}))' if around else f" loc({place})"


@cache
def _definitions(script: str) -> list[tuple[str, range]]:
    """Its classes and functions with their lines, the outer before the inner."""
    tree = parse_python(script)
    return [
        (node.name, range(node.lineno, (node.end_lineno or node.lineno) + 1))
        for node in (ast.walk(tree) if tree else ())
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
    ]
