"""MLIR's generic form, as the build prints it: one grammar for every dialect and every release.

Editing this, and not the bindings' own objects, needs none of their API that differs between releases, and cannot
crash on a stale handle. Types and attributes stay text.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from harness.model.tensors import Tensor
from harness.reduce.mlir.locations import without_locations

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|->| [<>]= |[][(){}<>,]')
_OP = re.compile(r'(?:(%[^"]*) = )?"([^"]+)"\(([^)]*)\)(\[[^\]]*\])?(.*)')
_LABEL = re.compile(r"(\^[\w$.-]+)(?:\((.*)\))?:\s*(?://.*)?")
_numbers = count()


@dataclass(eq=False)
class Value:
    """A result or a block argument. It is known by identity, and gets a name only when it is printed.

    `data` is what it holds when the function runs, where that is known.
    """

    type: str
    data: Tensor | None = None


@dataclass(eq=False)
class Block:
    """A labelled run of operations."""

    label: str = "^bb0"
    arguments: list[Value] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)


@dataclass(eq=False)
class Op:
    """An operation of any dialect.

    `number` names it for good, in every copy. A property or an attribute that has no value maps to "". Its
    `location` is what its `loc(...)` held, and `line` is where it stands in the user's file. Neither is printed.
    """

    name: str
    operands: list[Value]
    results: list[Value]
    successors: str = ""
    properties: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    regions: list[list[Block]] = field(default_factory=list)
    number: int = field(default_factory=_numbers.__next__)
    location: str = ""
    line: int | None = None

    @property
    def blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region]

    @property
    def settings(self) -> ChainMap[str, str]:
        """Older releases keep among the attributes what newer ones call properties."""
        return ChainMap(self.properties, self.attributes)

    def set(self, name: str, value: str) -> None:
        """Changes one of its `settings`, wherever it is kept."""
        holder = self.properties if name in self.properties else self.attributes
        holder[name] = value

    def walk(self) -> Iterator[Op]:
        yield self
        for block in self.blocks:
            for op in block.ops:
                yield from op.walk()

    def copy(self, values: dict[Value, Value], *, renumber: bool = False) -> Op:
        """`values` maps the originals to their copies, and gains the missing ones."""

        def mapped(some: list[Value]) -> list[Value]:
            return [values.setdefault(value, replace(value)) for value in some]

        def copied(block: Block) -> Block:
            return Block(block.label, mapped(block.arguments), [op.copy(values, renumber=renumber) for op in block.ops])

        return replace(
            self,
            operands=mapped(self.operands),
            results=mapped(self.results),
            properties=dict(self.properties),
            attributes=dict(self.attributes),
            regions=[list(map(copied, region)) for region in self.regions],
            number=next(_numbers) if renumber else self.number,
        )


@dataclass(frozen=True)
class Module:
    """A whole file of IR: its outermost operation, and the text around that.

    `before` holds the aliases, and `after` the resources. The build leaves out the unused ones as it prints.
    """

    before: str
    top: Op
    after: str

    def copy(self, values: dict[Value, Value] | None = None) -> Module:
        """`values` gains the copy of each."""
        return replace(self, top=self.top.copy({} if values is None else values))

    def __str__(self) -> str:
        return "\n".join([self.before, *_lines(self.top, {}), self.after])


def _depth_change(token: str) -> int:
    if token in ("(", "[", "{", "<"):
        return 1
    if token in (")", "]", "}", ">"):
        return -1
    return 0


def _closing(text: str) -> int:
    """Just past the bracket that closes the one at the start."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += _depth_change(token[0])
        if not depth:
            return token.end()
    raise ValueError(f"a bracket is never closed in {text[:80]}")


def _items(text: str) -> list[str]:
    """Splits at the commas that are inside no bracket and no string."""
    depth, starts = 0, [0]
    for token in _TOKEN.finditer(text):
        depth += _depth_change(token[0])
        if token[0] == "," and not depth:
            starts.append(token.end())
    ends = [*(start - 1 for start in starts[1:]), len(text)]
    items = [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]
    return [item for item in items if item]


def _dictionary(text: str, opening: str) -> tuple[dict[str, str], str]:
    """The dictionary at the start, if there is one, and what follows it."""
    text = text.lstrip()
    if not text.startswith(opening):
        return {}, text
    end = _closing(text)
    entries = (item.partition(" = ") for item in _items(text[len(opening) : end - len(opening)]))
    return {name: value for name, _, value in entries}, text[end:].lstrip()


def parse(text: str) -> Module:
    """Raises ValueError for a text that is not in the generic form."""
    text, locations = without_locations(text)
    lines = text.split("\n")
    start = next((number for number, line in enumerate(lines) if line.startswith('"')), None)
    if start is None:
        raise ValueError("there is no operation")
    parser = _Parser(lines, start, locations)
    top = parser.op(lines[start], ChainMap())
    for op, names, scope in parser.uses:  # only now, as a value may be used above its definition
        if any(name not in scope for name in names):
            raise ValueError(f"{op.name} uses a value that is not defined")
        op.operands = [scope[name] for name in names]
    return Module("\n".join(lines[:start]), top, "\n".join(lines[parser.at + 1 :]))


class _Parser:
    """Builds operations from lines, and is `at` the one that it read last.

    `uses` are their operands' names, to be looked up once all is read.
    """

    def __init__(self, lines: list[str], start: int, locations: dict[int, str]) -> None:
        self._lines, self._locations = lines, locations
        self.at = start
        self.uses: list[tuple[Op, list[str], ChainMap[str, Value]]] = []

    def op(self, line: str, scope: ChainMap[str, Value]) -> Op:
        found = _OP.fullmatch(line)
        if not found:
            raise ValueError(f"this is no operation: {line[:80]}")
        result_names, op_name, operand_names, successors, rest = found.groups(default="")
        op = Op(op_name, [], [], successors)
        self.uses.append((op, _items(operand_names), scope))
        op.properties, rest = _dictionary(rest, "<{")
        if rest == "({":
            rest = self._regions(op, scope)
        op.location = self._locations.get(self.at, "")
        op.attributes, rest = _dictionary(rest, "{")
        signature = rest.removeprefix(": ")
        results = signature[_closing(signature) :].removeprefix(" -> ")
        if results.startswith("("):
            results = results[1:-1]
        op.results = [Value(text) for text in _items(results)]
        names: list[str] = []
        for item in _items(result_names):
            name, _, size = item.partition(":")  # %0:2 defines %0#0 and %0#1
            if size:
                names.extend(f"{name}#{index}" for index in range(int(size)))
            else:
                names.append(name)
        scope.update(zip(names, op.results, strict=True))
        return op

    def _regions(self, op: Op, outer: ChainMap[str, Value]) -> str:
        """Reads them to their end, and returns the rest of that line."""
        op.regions, scope = [[]], outer.new_child()
        while self.at + 1 < len(self._lines):
            self.at += 1
            line, region = self._lines[self.at].strip(), op.regions[-1]
            if line.startswith("})"):
                return line[2:]
            if line == "}, {":
                op.regions.append([])
                scope = outer.new_child()
            elif label := _LABEL.fullmatch(line):
                declared = [item.partition(": ") for item in _items(label[2] or "")]
                arguments = {name: Value(type_text) for name, _, type_text in declared}
                scope.update(arguments)
                region.append(Block(label[1], list(arguments.values())))
            elif line:
                if not region:
                    region.append(Block())
                region[-1].ops.append(self.op(line, scope))
        raise ValueError(f"the regions of {op.name} are never closed")


def signature(inputs: list[Value], outputs: list[Value]) -> str:
    return " -> ".join(f"({', '.join(value.type for value in values)})" for values in (inputs, outputs))


def _lines(op: Op, names: dict[Value, str]) -> Iterator[str]:
    def name(value: Value) -> str:
        return names.setdefault(value, f"%{len(names)}")

    def entries(dictionary: dict[str, str]) -> str:
        return ", ".join(f"{key} = {value}" if value else key for key, value in dictionary.items())

    results = f"{', '.join(map(name, op.results))} = " if op.results else ""
    head = f'{results}"{op.name}"({", ".join(map(name, op.operands))}){op.successors}'
    if op.properties:
        head += f" <{{{entries(op.properties)}}}>"
    tail = f" {{{entries(op.attributes)}}}" if op.attributes else ""
    tail += f" : {signature(op.operands, op.results)}"
    if not op.regions:
        yield head + tail
        return
    for number, region in enumerate(op.regions):
        yield head + " ({" if number == 0 else "}, {"
        for block in region:
            arguments = ", ".join(f"{name(value)}: {value.type}" for value in block.arguments)
            yield f"{block.label}({arguments}):" if arguments else f"{block.label}:"
            for inner in block.ops:
                yield from _lines(inner, names)
    yield "})" + tail
