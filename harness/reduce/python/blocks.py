"""Edits of whole statements: deleting them, and lifting them out of their blocks."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from harness.reduce.choosing import named
from harness.reduce.python.names import statements
from harness.reduce.python.script import DEFINITIONS, Script, Site

LONG_BLOCK, MOST_BLOCKS, MOST_TURNS = 10, 4, 4096


def _deletions(script: Script, among: Iterable[ast.stmt]) -> Iterator[Site]:
    """From the end, and only those that define nothing that the rest needs. Such a one goes with its last use."""
    names = script.names
    for statement in reversed(list(among)):
        binds, uses = names.within(statement)
        bound_only_here = [symbol for symbol in binds if names.bound[symbol] == binds[symbol]]
        is_needed = any(names.used[symbol] > uses[symbol] for symbol in bound_only_here)
        if not is_needed and not isinstance(statement, ast.Pass):
            yield script.putting(statement, None)


def outer_statements(script: Script) -> Iterator[Site]:
    return _deletions(script, script.tree.body)


def all_statements(script: Script) -> Iterator[Site]:
    """Blocks are left to empty first, since a block and a statement in it are not two chances."""
    outer = set(script.tree.body)
    return _deletions(script, (s for s in statements(script.tree) if s in outer or not _holds_code(s)))


def steps(script: Script) -> Iterator[Site]:
    """Less those that hand back a value, which the caller will most likely miss."""
    values = {script.label(node) for node in statements(script.tree) if _hands_back(node)}
    return ((label, edit) for label, edit in all_statements(script) if label not in values)


def _hands_back(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", None)
    return bool(value) and (isinstance(statement, ast.Return) or isinstance(value, ast.Yield))


def inner_blocks(script: Script) -> Iterator[Site]:
    outer = set(script.tree.body)
    return _deletions(script, (s for s in statements(script.tree) if s not in outer and _holds_code(s)))


def _holds_code(statement: ast.stmt) -> bool:
    return any(inner is not statement and not isinstance(inner, ast.Pass) for inner in statements(statement))


def remarks(script: Script) -> Iterator[Site]:
    """Docstrings, and imports that nothing uses."""
    names = script.names
    for node in ast.walk(script.tree):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_unused_import = isinstance(node, ast.alias) and node.name != "*" and not names.used[names.symbols[node]]
        if is_docstring or is_unused_import:
            yield script.putting(node, None)


def branches(script: Script) -> Iterator[Site]:
    """A block's body in its place, and each context of a `with` alone."""
    for node in statements(script.tree):
        if isinstance(node, ast.If | ast.While):
            yield script.putting(node, node.body)
            if node.orelse:
                yield script.putting(node, node.orelse, "else")
        elif isinstance(node, ast.Try):
            yield script.putting(node, [*node.body, *node.orelse, *node.finalbody])
        elif isinstance(node, ast.With):
            for item in node.items:
                kept = [ast.Assign([item.optional_vars], item.context_expr, lineno=0)] if item.optional_vars else []
                if len(node.items) == 1:
                    yield script.putting(node, [*kept, *node.body])
                else:
                    yield script.putting(item, None)


def _loops(script: Script, outer: bool) -> list[ast.For]:
    among = script.tree.body if outer else statements(script.tree)
    return [loop for loop in among if isinstance(loop, ast.For)]


def _uses_its_variable(loop: ast.For, script: Script) -> bool:
    return any(script.names.used[symbol] for symbol in script.names.binds[loop])


def one_turn(index: int, outer: bool, script: Script) -> Iterator[Site]:
    """A loop's first turn in its place, or with an index of -1 its last."""
    for loop in _loops(script, outer):
        if isinstance(loop.iter, ast.List | ast.Tuple) and loop.iter.elts:
            item = loop.iter.elts[index]
        else:
            items, start, _ = _turns(loop)
            item = ast.Subscript(items, ast.Constant(start if index == 0 else index), ast.Load())
        if _uses_its_variable(loop, script):
            yield script.putting(loop, [ast.Assign([loop.target], item, lineno=0), *loop.body])
        else:
            yield script.putting(loop, loop.body)


def fewer_turns(outer: bool, script: Script) -> Iterator[Site]:
    """Every other turn of a loop. Halving so finds the one that matters, without knowing how many there are."""
    for loop in _loops(script, outer):
        items, start, step = _turns(loop)
        if step >= MOST_TURNS or not _uses_its_variable(loop, script):
            continue
        for offset in (0, step):
            some = ast.Slice(ast.Constant(start + offset), None, ast.Constant(2 * step))
            yield script.putting(loop.iter, ast.Subscript(items, some, ast.Load()))


def _turns(loop: ast.For) -> tuple[ast.expr, int, int]:
    """The list that it goes over, where it starts, and its stride."""
    match loop.iter:
        case ast.Subscript(slice=ast.Slice(ast.Constant(int(start)), None, ast.Constant(int(step)))) if step > 0:
            return loop.iter.value, start, step
    return ast.Call(ast.Name("list", ast.Load()), [loop.iter], []), 0, 1


def main_guard(script: Script) -> Iterator[Site]:
    for node in script.tree.body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            yield script.putting(node, node.body)


def long_blocks(script: Script) -> dict[str, list[ast.stmt]]:
    """The steps of each block that has many, less its definitions. Of a long script, only the few longest blocks."""
    blocks = (node for node in (script.tree, *statements(script.tree)) if not isinstance(node, ast.ClassDef))
    found = []
    for node in blocks:
        body = getattr(node, "body", [])
        own = [step for step in body if not isinstance(step, (*DEFINITIONS, ast.Import, ast.ImportFrom))]
        if len(own) >= LONG_BLOCK:
            found.append(("" if node is script.tree else script.label(node), own))
    every = named(found)
    longest = sorted(every, key=lambda label: -len(every[label]))[:MOST_BLOCKS]
    return {label: steps for label, steps in every.items() if label in longest}


def tail(block: str, kept: int, script: Script) -> Iterator[Site]:
    """All the steps of a block but the first few, as one site."""

    def cut() -> None:
        for step in long_blocks(script)[block][kept:]:
            script.put(step, None)

    yield block, cut
