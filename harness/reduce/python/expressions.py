"""Edits within a statement."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from harness.reduce.python.names import Function, statements
from harness.reduce.python.script import Script, Site


def wrappers(script: Script) -> Iterator[Site]:
    """Where nothing uses a statement's value, the calls inside it in its place: `print(f(x))` becomes `f(x)`."""
    names = script.names
    for statement in statements(script.tree):
        if isinstance(names.scope[statement], ast.ClassDef):
            continue
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            if not any(names.used[symbol] > names.uses[statement][symbol] for symbol in names.binds[statement]):
                yield script.putting(statement, ast.Expr(statement.value))
        elif isinstance(statement, ast.Assert):
            yield script.putting(statement, ast.Expr(statement.test))
        elif isinstance(statement, ast.Return) and statement.value and isinstance(statement.value, ast.Call):
            yield script.putting(statement, ast.Expr(statement.value))
        elif isinstance(statement, ast.Expr) and (inner := list(_calls_in(statement.value))):
            yield script.putting(statement, [ast.Expr(call) for call in inner])


def unpackings(script: Script) -> Iterator[Site]:
    """`a, b = x, y` as two statements, so that either can go."""
    for statement in statements(script.tree):
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                pairs = zip(targets, values, strict=True)
                yield script.putting(statement, [ast.Assign([target], value, lineno=0) for target, value in pairs])


def _calls_in(node: ast.AST) -> Iterator[ast.Call]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Call):
            yield child
        else:
            yield from _calls_in(child)


def trimmings(script: Script) -> Iterator[Site]:
    """Keywords, decorators, base classes, handlers, annotations, and the message of an `assert`."""
    for node in ast.walk(script.tree):
        for field in ("keywords", "decorator_list", "bases", "handlers", "ifs"):
            yield from (script.putting(part, None) for part in getattr(node, field, ()))
        for field in ("returns", "msg", "annotation"):
            part = getattr(node, field, None)
            if part and not isinstance(node, ast.AnnAssign):  # which is no statement without its annotation
                yield script.label(part), partial(setattr, node, field, None)


def parameters(script: Script) -> Iterator[Site]:
    """An unused one of a function that the script does not call itself, such as a test, with its decorators."""

    def drop(function: Function, parameter: ast.arg) -> None:
        script.put(parameter, None)
        for decorator in function.decorator_list:
            if isinstance(decorator, ast.Call) and repr(parameter.arg) in map(ast.unparse, decorator.args):
                script.put(decorator, None)

    names = script.names
    for node in statements(script.tree):
        if isinstance(node, Function) and not (names.used[names.symbols[node]] or node.name.startswith("__")):
            is_method = isinstance(names.scope[node], ast.ClassDef)
            first = 1 if is_method else 0  # `self` stays
            required = len(node.args.args) - len(node.args.defaults)
            for parameter in node.args.args[first:required]:
                if not names.used[node, parameter.arg]:
                    yield script.label(parameter), partial(drop, node, parameter)


def elements(script: Script) -> Iterator[Site]:
    """Of lists, sets and dictionaries. A short row of numbers is a shape, and reads no better for losing one."""
    for node in ast.walk(script.tree):
        if isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values, strict=True):
                yield script.label(key or value), partial(_drop_entry, node, value)
        elif isinstance(node, ast.List | ast.Set | ast.Tuple) and len(node.elts) > 1:
            is_shape = len(node.elts) <= 4 and all(_is_number(element) for element in node.elts)
            is_pair = isinstance(node, ast.Tuple) and len(node.elts) == 2
            if not (is_shape or is_pair or isinstance(getattr(node, "ctx", None), ast.Store)):
                yield from (script.putting(element, None) for element in node.elts)


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float)


def _drop_entry(node: ast.Dict, value: ast.expr) -> None:
    at = node.values.index(value)
    del node.keys[at], node.values[at]


def operands(script: Script) -> Iterator[Site]:
    """One side of an operator in place of the whole, and `x` in place of `x = f(x)`."""
    names = script.names
    for node in ast.walk(script.tree):
        if isinstance(node, ast.IfExp):
            sides = [node.body, node.orelse]
        elif isinstance(node, ast.BoolOp):
            sides = node.values
        elif isinstance(node, ast.BinOp) and any(isinstance(part, ast.Name) for part in ast.walk(node)):
            sides = [node.left, node.right]
        elif isinstance(node, ast.Call) and names.is_made_by(names.symbol_of(node.func), Function):
            sides = node.args[:1]
        else:
            continue
        for number, side in enumerate(sides):
            if not isinstance(side, ast.Constant | ast.Starred):
                yield script.putting(node, side, str(number))
