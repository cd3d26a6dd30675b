"""Puts definitions in place of their one use: functions, methods, objects and variables.

None of this needs to be right in every case, since each result is run.
"""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Container, Iterator
from copy import deepcopy
from functools import partial

from harness.reduce.python.names import Comprehension, Names, statements
from harness.reduce.python.script import Script, Site

LONGEST_LINE, LONG_CHAIN = 100, 10
MOST_NAMESAKES = 10  # of a method. With more, a call of that name says too little of which one is meant.
DEEPEST = 6  # calls within calls. A chain of functions would become one deep nest, which loses only a layer in a run.


def relays(script: Script) -> Iterator[Site]:
    """In a long chain of calls, each function does nothing but call the next. It can then be inlined at no cost."""
    names = script.names
    onward: dict[ast.FunctionDef, ast.Call] = {}
    for function in statements(script.tree):
        if isinstance(function, ast.FunctionDef):
            calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
            own = [call for call in calls if names.is_made_by(names.symbol_of(call.func), ast.FunctionDef)]
            if len(own) == 1 and _needs_only_parameters(own[0], function, names):
                onward[function] = own[0]
    relaying = {names.symbols[function] for function in onward}
    if sum(names.symbol_of(call.func) in relaying for call in onward.values()) < LONG_CHAIN:
        return
    for function, call in onward.items():
        if len(function.body) > 1 or getattr(function.body[0], "value", None) is not call:
            yield script.label(function), partial(setattr, function, "body", [ast.Return(call)])


def _needs_only_parameters(call: ast.Call, function: ast.FunctionDef, names: Names) -> bool:
    used = (names.symbols[node] for node in ast.walk(call) if isinstance(node, ast.Name))
    return names.scope[call] is function and all(
        symbol[0] is not function or names.is_made_by(symbol, ast.arg) for symbol in used
    )


def functions(script: Script) -> Iterator[Site]:
    """Each that is called once, or that only returns an expression."""
    found = (s for s in statements(script.tree) if isinstance(s, ast.FunctionDef) and _calls_of(s, script.names))
    return ((script.label(node), partial(_inline_function, script, node)) for node in found)


def _calls_of(function: ast.FunctionDef, names: Names) -> list[ast.Call]:
    """Empty unless it can be inlined at all of them."""
    symbol = names.symbols.get(function)
    is_plain = all(ast.unparse(decorator) == "staticmethod" for decorator in function.decorator_list)
    if not symbol or names.bound[symbol] != 1 or not is_plain or not _returns_last(function, names):
        return []
    calls = names.calls[symbol]
    _, uses_within = names.within(function)
    is_recursive = uses_within[symbol] > 0
    is_only_called = len(calls) == names.used[symbol]
    if is_recursive or not is_only_called or any(_arguments(function, call) is None for call in calls):
        return []
    if len(function.body) == 1 and isinstance(function.body[0], ast.Return | ast.Expr | ast.Pass):
        return calls if _depth_of_calls(function) <= DEEPEST else []
    # A longer body must stand before its call, and a lambda or a comprehension has no room for statements.
    if len(calls) == 1 and not isinstance(names.scope[calls[0]], ast.Lambda | Comprehension):
        return calls
    return []


def _depth_of_calls(node: ast.AST) -> int:
    return isinstance(node, ast.Call) + max(map(_depth_of_calls, ast.iter_child_nodes(node)), default=0)


def _ends(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements after which nothing more of the body runs."""
    match body[-1:]:
        case [ast.With(body=inner)]:
            return _ends(inner)
        case [ast.If(body=inner, orelse=other)]:
            return [*_ends(inner), *_ends(other)]
        case [ast.Try(body=inner, orelse=other, handlers=handlers)]:
            return [*_ends(other or inner), *(end for handler in handlers for end in _ends(handler.body))]
    return body[-1:]


def _returns_last(function: ast.FunctionDef, names: Names) -> bool:
    exits = (node for node in ast.walk(function) if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom))
    ends = set(_ends(function.body))
    return all(node in ends for node in exits if names.scope.get(node) is function)


def _arguments(function: ast.FunctionDef, call: ast.Call, own: ast.expr | None = None) -> dict[str, ast.expr] | None:
    """By parameter. `own` is the object under construction."""
    signature = function.args
    positional = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    if own is None and isinstance(call.func, ast.Attribute) and not function.decorator_list:
        own = call.func.value
    given = call.args if own is None else [own, *call.args]
    if signature.vararg or signature.kwarg or len(given) > len(positional):
        return None
    values = dict(zip(reversed(positional), reversed(signature.defaults), strict=False))
    values |= {p.arg: value for p, value in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if value}
    values |= dict(zip(positional, given, strict=False))
    values |= _keywords(call)
    wanted = [*positional, *(parameter.arg for parameter in signature.kwonlyargs)]
    is_whole = set(values) == set(wanted) and not any(isinstance(value, ast.Starred) for value in given)
    return {name: values[name] for name in wanted} if is_whole else None


def _keywords(call: ast.Call) -> dict[str, ast.expr]:
    """A `**mapping` goes by the empty name, which no parameter has."""
    return {keyword.arg or "": keyword.value for keyword in call.keywords}


def _inline_function(script: Script, function: ast.FunctionDef) -> None:
    names, again = script.names, partial(_inline_function, script, function)
    calls = _calls_of(function, names)
    inlined = 0
    for call in reversed(calls):
        owner = names.owner[call]
        # Its body is copied as it stands, so nothing in it may be waiting to change.
        if script.reserve(again, reads=[function, owner], changes=[owner, *names.around(call)]):
            _inline_call(script, function, call)
            inlined += 1
    if calls and inlined == len(calls):
        script.put(function, None)


def _inline_call(script: Script, function: ast.FunctionDef, call: ast.Call) -> None:
    owner = script.names.owner[call]
    steps, result = _body_for(script, function, call, _arguments(function, call) or {})
    if isinstance(owner, ast.Expr) and owner.value is call:
        has_effect = any(isinstance(node, ast.Call) for node in ast.walk(result))
        script.put(owner, [*steps, ast.Expr(result)] if has_effect else steps)
    else:
        script.put(call, result)
        script.put(owner, [*steps, owner])


def _body_for(
    script: Script, function: ast.FunctionDef, call: ast.Call, arguments: dict[str, ast.expr]
) -> tuple[list[ast.stmt], ast.expr]:
    """A copy of the body that can stand before the call, and what then stands for the call."""
    taken = ChainMap(*(script.names.in_scope[scope] for scope in (script.names.scope[call], script.tree)))
    steps, renamed = _moved_locals(script.names, function, arguments, taken)
    steps += [step for step in _renamed_body(script, function, renamed) if not isinstance(step, ast.Global)]

    exits = [end for end in _ends(steps) if isinstance(end, ast.Return)]
    if not exits:
        return steps, ast.Constant(None)
    if exits[0] is steps[-1]:
        return steps[:-1], exits[0].value or ast.Constant(None)
    result = _unused("result", taken)
    taken[result] = None
    for end in exits:
        script.put(end, ast.Assign([ast.Name(result, ast.Store())], end.value or ast.Constant(None), lineno=0))
    return steps, ast.Name(result, ast.Load())


def _moved_locals(
    names: Names, function: ast.FunctionDef, arguments: dict[str, ast.expr], taken: ChainMap[str, None]
) -> tuple[list[ast.stmt], dict[str, ast.expr]]:
    """The assignments that pass the arguments, and what stands for each local name at the call. Adds to `taken`."""
    own = [name for name in names.in_scope[function] if names.bound[function, name]]
    is_one_expression = len(function.body) == 1 and isinstance(function.body[0], ast.Return | ast.Expr)
    assignments: list[ast.stmt] = []
    renamed: dict[str, ast.expr] = {}
    for name in own:
        value = arguments.get(name)
        is_never_assigned = names.bound[function, name] == 1
        is_read_once = is_one_expression and names.used[function, name] == 1
        if value and is_never_assigned and (_is_simple(value) or is_read_once):
            renamed[name] = value  # the argument itself can be written where the parameter was
            continue
        fresh = _unused(name, taken, names.in_scope[function])
        taken[fresh] = None
        renamed[name] = ast.Name(fresh, ast.Load())
        if value:
            assignments.append(ast.Assign([ast.Name(fresh, ast.Store())], deepcopy(value), lineno=0))
    return assignments, renamed


def _renamed_body(script: Script, function: ast.FunctionDef, renamed: dict[str, ast.expr]) -> list[ast.stmt]:
    copies: dict[int, ast.AST] = {}  # deepcopy notes here the copy of each node, by the original's id
    body = deepcopy(function.body, copies)
    for node in ast.walk(function):
        scope, name = script.names.symbols.get(node, (None, ""))
        copy = copies.get(id(node))
        if scope is not function or not isinstance(copy, ast.Name):
            continue
        new = renamed[name]
        if isinstance(new, ast.Name):
            copy.id = new.id
        else:
            script.put(copy, deepcopy(new))
    return body


def _is_simple(node: ast.expr) -> bool:
    return isinstance(node, ast.Name | ast.Constant) or (isinstance(node, ast.Attribute) and _is_simple(node.value))


def _unused(name: str, taken: Container[str], siblings: Container[str] = ()) -> str:
    """The name itself, or else the first of name2, name3 and so on that is free, and is none of its `siblings`."""
    fresh, number = name, 1
    while fresh in taken or (fresh != name and fresh in siblings):
        number += 1
        fresh = f"{name}{number}"
    return fresh


def unused_arguments(script: Script) -> Iterator[Site]:
    """None in place of an argument that its function no longer reads, which frees the code that made it."""
    names = script.names
    for function in statements(script.tree):
        if not isinstance(function, ast.FunctionDef):
            continue
        is_initializer = function.name == "__init__"
        called = names.scope[function] if is_initializer else function  # an initializer is called by its class's name
        own = ast.Constant(None) if is_initializer else None
        symbol = names.symbols.get(called)
        if symbol is None or names.bound[symbol] > MOST_NAMESAKES:
            continue
        for call in names.calls[symbol]:
            for name, value in (_arguments(function, call, own) or {}).items():
                is_given = value in call.args or any(value is word.value for word in call.keywords)
                if is_given and not (names.used[function, name] or isinstance(value, ast.Constant)):
                    yield script.putting(value, ast.Constant(None))


def objects(script: Script) -> Iterator[Site]:
    """The only object of a class that has no methods left becomes a variable for each of its attributes."""
    for node in statements(script.tree):
        if _constructor(node, script.names):
            yield script.label(node), partial(_dissolve, script, node)


def _constructor(statement: ast.stmt, names: Names) -> tuple[ast.ClassDef, ast.Name, ast.Call] | None:
    match statement:
        case ast.Assign(targets=[ast.Name() as target], value=ast.Call(func=ast.Name() as maker) as call):
            symbol = names.symbols.get(maker)
            if symbol is None or names.used[symbol] != 1:
                return None
            kind = next((node for node in names.nodes[symbol] if isinstance(node, ast.ClassDef)), None)
            if kind and [node.name for node in kind.body if isinstance(node, ast.FunctionDef)] in ([], ["__init__"]):
                return kind, target, call
    return None


def _dissolve(script: Script, statement: ast.stmt) -> None:
    found = _constructor(statement, script.names)
    if not found:
        return
    kind, target, call = found
    changes = [statement, *script.names.around(call)]
    inner = [node for node in kind.body if isinstance(node, ast.FunctionDef)]
    if not script.reserve(partial(_dissolve, script, statement), reads=[statement, kind, *inner], changes=changes):
        return
    own, symbol = ast.Name(target.id, ast.Load()), script.names.symbols[target]
    fields: dict[str, ast.expr | None] = {}
    for node in kind.body:
        match node:
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
                fields[name] = node.value
    steps: list[ast.stmt] = []
    initializer = next(iter(inner), None)
    if initializer:
        arguments = _arguments(initializer, call, own)
        if arguments is None:
            return
        steps, _ = _body_for(script, initializer, call, arguments)
    else:  # a dataclass or a named tuple
        fields |= dict(zip(fields, call.args, strict=False)) | _keywords(call)
    stores = ((ast.Attribute(deepcopy(own), name, ast.Store()), value) for name, value in fields.items() if value)
    script.put(statement, [*(ast.Assign([store], value, lineno=0) for store, value in stores), *steps])
    script.put(kind, None)
    script.postpone(partial(_attributes_to_variables, script, target.id, symbol[0]))


def _attributes_to_variables(script: Script, variable: str, scope: ast.AST | None) -> None:
    names = script.names
    taken = ChainMap(names.in_scope[scope], names.in_scope[script.tree])
    uses = names.attributes_of[variable]
    renamed = {use.attr: f"{variable}_{use.attr}" if use.attr in taken else use.attr for use in uses}
    taken.update(dict.fromkeys(renamed.values()))
    for use in uses:
        script.put(use, ast.Name(renamed[use.attr], use.ctx))


def variables(script: Script) -> Iterator[Site]:
    """Each that is set once, and used once or a mere alias, so long as lines stay short."""
    found = (node for node in statements(script.tree) if _uses_of(node, script))
    return ((script.label(node), partial(_inline_variable, script, node)) for node in found)


def _uses_of(statement: ast.stmt, script: Script) -> list[ast.AST]:
    names = script.names
    match statement:
        case ast.Assign(targets=[ast.Name() as target], value=value) if target in names.symbols:
            symbol = names.symbols[target]
        case _:
            return []
    if names.bound[symbol] != 1 or (names.used[symbol] != 1 and not isinstance(value, ast.Name)):
        return []
    uses = [node for node in names.nodes[symbol] if node is not target]
    growth = len(ast.unparse(value)) - len(target.id)
    for use in uses:
        owner = names.owner[use]
        if owner is statement or (growth > 0 and len(script.first_line(owner)) + growth > LONGEST_LINE):
            return []
    return uses if len(uses) == names.used[symbol] else []


def _inline_variable(script: Script, statement: ast.stmt) -> None:
    uses = _uses_of(statement, script)
    if not (uses and isinstance(statement, ast.Assign)):
        return
    touched = [statement, *(script.names.owner[use] for use in uses)]
    if script.reserve(partial(_inline_variable, script, statement), reads=touched, changes=touched):
        for use in uses:
            script.put(use, deepcopy(statement.value))
        script.put(statement, None)
