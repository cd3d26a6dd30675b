"""Edits that follow from watching one run: code that never ran goes, and an expression gives way to its value.

A value in place of an expression frees all the code that computed it, which no deletion can do.
"""

from __future__ import annotations

import ast
import builtins
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from harness.reduce.python.names import Function, statements
from harness.reduce.python.printing import render
from harness.reduce.python.script import Script, Site

TRACER = "_repro_matrix_tracer"
_SEEN = "_repro_matrix_seen"
_COMPUTED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp)
_BUILT = (ast.JoinedStr, ast.ListComp, ast.DictComp)


def _expressions(script: Script, node: ast.AST, *, whole: bool = True) -> Iterator[tuple[str, ast.expr]]:
    """Those whose value could be written in their place, outermost first. If not `whole`, only the node's parts."""
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    if whole and is_read and isinstance(node, (*_COMPUTED, *_BUILT)):
        if not any(isinstance(part, ast.Name) for part in ast.walk(node)):
            return
        yield f"{script.label(script.names.owner[node])}: {ast.unparse(node)}", node
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "pattern", "format_spec", "decorator_list"):
            continue
        # What is called, changed in place or thrown away has no use for a value.
        is_held = field == "value" and isinstance(node, ast.Expr | ast.Attribute | ast.Subscript)
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield from _expressions(script, child, whole=field != "func" and not is_held)


def instrumented(text: str) -> tuple[str, list[str]]:
    """The script with calls to the tracer, and the label of each site by its number."""
    script = Script(text)
    numbers: dict[str, int] = {}

    def seen(label: str, *value: ast.expr) -> ast.Call:
        number = numbers.setdefault(label, len(numbers))
        return ast.Call(ast.Name(_SEEN, ast.Load()), [ast.Constant(number), *value], [])

    body = script.tree.body
    start = 0  # past any import from __future__, which must stay first
    for number, statement in enumerate(body):
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            start = number + 1
    for label, node in _expressions(script, script.tree):
        script.put(node, seen(label, node))
    for statement in (inner for outer in body[start:] for inner in statements(outer)):
        script.put(statement, [ast.Expr(seen(script.label(statement))), statement])
    script.commit()
    script.tree.body.insert(start, ast.ImportFrom(TRACER, [ast.alias("seen", _SEEN)], 0))
    return render(script.tree), list(numbers)


@dataclass(frozen=True)
class Trace:
    """What one watched run of a script reached, and the values that it saw.

    `values` has each site that was reached, with its value as source if it had just one. If some `varied`, they may no
    longer do so once there are fewer calls and turns.
    """

    watched: frozenset[str]
    values: dict[str, str | None]
    varied: bool

    @classmethod
    def read(cls, labels: list[str], notes: str) -> Trace:
        values, lines = {}, notes.splitlines()
        for line in lines:
            with suppress(ValueError, IndexError, TypeError):  # a crash can cut a line short
                number, source = json.loads(line)
                values[labels[number]] = source
        # With no notes at all, the tracer never started, and that is no sign that the code did not run.
        watched = frozenset(labels) if values else frozenset()
        return cls(watched, values, varied=len(lines) > len(values))  # a site is noted again when its value changes

    def unreached(self, script: Script) -> Iterator[Site]:
        def never_ran(statement: ast.stmt) -> bool:
            label = script.label(statement)
            return label in self.watched and label not in self.values

        # A handler that did not run here may be just what the good build needs.
        handlers = (node for node in ast.walk(script.tree) if isinstance(node, ast.ExceptHandler))
        covered = {statement for handler in handlers for statement in statements(handler)}
        for statement in statements(script.tree):
            if statement in covered or isinstance(statement, ast.Pass):
                continue
            if never_ran(statement):
                covered.update(statements(statement))
                yield script.putting(statement, None)
            elif isinstance(statement, Function) and never_ran(statement.body[0]):
                covered.update(statements(statement))  # it goes with its callers, and is of no use without its body
            elif isinstance(statement, ast.If) and never_ran(statement.body[0]):
                covered.update(inner for step in statement.body for inner in statements(step))
                yield script.putting(statement, statement.orelse)

    def constants(self, script: Script) -> Iterator[Site]:
        return self._replacements(script, _is_literal)

    def stand_ins(self, script: Script) -> Iterator[Site]:
        """Arrays, and plain data in place of large data. Unlike a constant, that may well lose the bug."""
        return self._replacements(script, lambda source: not _is_literal(source))

    def _replacements(self, script: Script, is_wanted: Callable[[str], bool]) -> Iterator[Site]:
        covered: set[ast.AST] = set()
        for label, node in _expressions(script, script.tree):
            source = self.values.get(label)
            if not source or node in covered or _is_text(source):
                continue
            if is_wanted(source) and _is_worth(source, node, script):
                covered.update(ast.walk(node))
                yield label, partial(script.put, node, ast.parse(source, mode="eval").body)

    def texts(self, looks_like_code: Callable[[str], bool], script: Script) -> Iterator[Site]:
        """Code, such as IR, that the script makes and hands to a library. As a literal it can be reduced."""
        handed = _handed_to_libraries(script)
        literals = {node.value for node in ast.walk(script.tree) if isinstance(node, ast.Constant)}
        for label, node in reversed(list(_expressions(script, script.tree))):
            source = self.values.get(label)
            if node in handed and source and _is_text(source) and looks_like_code(source):
                text = ast.literal_eval(source)
                if text not in literals:
                    literals.add(text)
                    yield label, partial(script.put, node, ast.Constant(text))


def _handed_to_libraries(script: Script) -> set[ast.expr]:
    """The first argument of each call to something that is neither the script's own nor built in."""
    names, handed = script.names, set()
    for call in ast.walk(script.tree):
        if isinstance(call, ast.Call) and call.args:
            is_own = names.is_made_by(names.symbol_of(call.func), Function | ast.ClassDef)
            if not is_own and ast.unparse(call.func) not in vars(builtins):
                handed.add(call.args[0])
    return handed


def _is_literal(source: str) -> bool:
    return not any(isinstance(node, ast.Call | ast.BinOp) for node in ast.walk(ast.parse(source)))


def _is_text(source: str) -> bool:
    return source.startswith(("'", '"')) and "\\n" in source


def _is_worth(source: str, node: ast.expr, script: Script) -> bool:
    """A long value is written once, where its variable is set. And what uses no variable frees nothing."""
    names = script.names
    if isinstance(node, ast.Name):
        return len(source) <= 20 or names.used[names.symbols[node]] == 1
    if len(source) < len(ast.unparse(node)):
        return True
    used = {names.symbols[part] for part in ast.walk(node) if isinstance(part, ast.Name)}
    return any(names.bound[symbol] and not names.is_made_by(symbol, ast.alias) for symbol in used)
