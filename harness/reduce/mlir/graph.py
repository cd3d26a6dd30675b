"""A function's body as a graph of values, which can be cut wherever the good build's value is known.

Its steps are the operations that compute numbers. Constants, and what gives no numbers, such as a list of sizes, are
never cut off: they stay for as long as a step uses them.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from harness.model.operations import is_wrapper
from harness.reduce.mlir.generic import Module, Op, Value
from harness.reduce.mlir.mending import (
    functions,
    is_uninitialised,
    makers_of,
    referenced,
    references,
    remove,
    returns,
    retype,
    substitute,
    symbol_of,
)
from harness.reduce.mlir.types import number_type

MOST_INLINED = 20_000  # operations, since a function may call itself
# Their results are defined for some operands only: an index within bounds, a divisor but zero, a number that fits.
_PARTIAL = re.compile(
    r"gather|scatter|index|embedding|take|extract|insert|dynamic|load|store|one_?hot|table|loss"
    r"|div|rem|mod|pow|shift|sh[lr]|fpto|convert|cast$|\.to\.|_to_copy|while|\.for",
    re.IGNORECASE,
)
_INDEXING = re.compile(r"gather|scatter|index|embedding|take|extract|insert|load|store|one_?hot|loss", re.IGNORECASE)


def name_of(op: Op) -> str:
    """As a reader of the input would call it."""
    return (is_wrapper(op.name) and op.settings.get("name", "").strip('"')) or op.name


def function_named(top: Op, name: str | None) -> Op | None:
    """With no name, the only one that is public."""
    public = [each for each in functions(top) if each.settings.get("sym_visibility") != '"private"']
    found = [each for each in public if name in (None, symbol_of(each))]
    return found[0] if len(found) == 1 else None


def is_straight(function: Op) -> bool:
    return len(function.blocks) == 1 and bool(returns(function))


def captured(op: Op) -> list[Value]:
    """Its operands, and the values from outside that its regions use."""
    inside = {value for inner in op.walk() if inner is not op for value in inner.results}
    inside |= {value for inner in op.walk() for block in inner.blocks for value in block.arguments}
    return list(dict.fromkeys(value for inner in op.walk() for value in inner.operands if value not in inside))


def may_be_read(value: Value, top: Op) -> bool:
    """False if it only gives a shape: each operation that takes it has a body that ignores its elements."""
    for user in (op for op in top.walk() if value in op.operands):
        arguments = user.blocks[0].arguments if len(user.blocks) == 1 else []
        if len(arguments) != len(user.operands):
            return True
        elements = {inner for outer, inner in zip(user.operands, arguments, strict=True) if outer is value}
        if elements & {operand for op in user.walk() for operand in op.operands}:
            return True
    return False


def is_step(op: Op) -> bool:
    gives_numbers = not op.results or any(number_type(value.type) for value in op.results)
    computes = bool(op.operands or op.regions) or op.name.endswith("call")
    return computes and gives_numbers and not is_uninitialised(op)


def steps_of(function: Op) -> list[Op]:
    return list(filter(is_step, function.blocks[0].ops[:-1]))


def takes_any_numbers(top: Op) -> bool:
    """Whether its results are defined whatever numbers its operations get. This goes by names, and errs towards no."""
    partial = (op for op in top.walk() if _PARTIAL.search(name_of(op)))
    return not any(re.search(r"i\d|index|int\b", value.type) for op in partial for value in (*op.operands, *op.results))


def takes_any_sizes(top: Op) -> bool:
    """False if an index, which stays as it is, could then be out of bounds."""
    return not any(_INDEXING.search(name_of(op)) and op.operands for op in top.walk())


def keep_only(top: Op, function: Op, kept: Collection[Op], fed: Collection[Op] = ()) -> None:
    """Cuts the function down to these steps, and to what they cannot do without.

    The value of any other step becomes an argument, as does that of a constant which is to be `fed`. A value that has
    lost its uses is returned.
    """
    body, named_before = function.blocks[0], referenced(top)
    *ops, last = body.ops
    makers = makers_of(ops)
    used_before = {value for op in ops for value in captured(op)}

    def with_their_needs(roots: Iterable[Op]) -> list[Op]:
        needed, waiting = set(), list(roots)
        while waiting:
            if (op := waiting.pop()) not in needed:
                needed.add(op)
                waiting += [makers[value] for value in captured(op) if value in makers and not is_cut(value)]
        return [op for op in ops if op in needed]

    def is_cut(value: Value) -> bool:
        maker = makers[value]
        return value.data is not None and maker not in kept and (is_step(maker) or maker in fed)

    orphans = used_before - {value for op in with_their_needs(kept) for value in captured(op)}
    made = [value for op in ops if op in kept for value in op.results]
    results = [value for value in last.operands if makers.get(value) in kept]
    results += [value for value in made if value in orphans and number_type(value.type)]
    last.operands = list(dict.fromkeys(results))

    ops = with_their_needs([*(makers[value] for value in results), *(op for op in kept if not op.results)])
    defined = {value for op in ops for value in op.results}
    inputs = dict.fromkeys(value for op in ops for value in captured(op) if value not in defined)
    body.arguments = list(dict.fromkeys([*(value for value in body.arguments if value in inputs), *inputs]))
    body.ops = [*ops, last]
    retype(function)
    drop_unnamed(top, function, named_before)


def drop_unnamed(top: Op, function: Op, among: Collection[str]) -> None:
    """Deletes those of the functions and globals `among` these that nothing names any more."""
    while True:
        unnamed = set(among) - referenced(top) - {symbol_of(function)}
        gone = [op for op in top.walk() if symbol_of(op) in unnamed and function not in op.walk()]
        if not gone:
            return
        remove(top, gone)


def flattened(module: Module, name: str) -> Module:
    """The function alone, with the bodies of those that it calls in place of the calls."""
    module = module.copy()
    top = module.top
    by_name = {symbol_of(each): each for each in functions(top)}
    body = by_name[name].blocks[0]
    waiting, body.ops = body.ops[::-1], []
    replaced: dict[Value, Value] = {}
    inlined = 0
    while waiting:
        op = waiting.pop()
        callee = by_name.get(min(references(op), default="")) if op.name.endswith(".call") else None
        if callee and callee is not by_name[name] and is_straight(callee) and inlined < MOST_INLINED:
            (inner,) = callee.copy({}, renumber=True).blocks
            replaced.update(zip(inner.arguments, op.operands, strict=True))
            replaced.update(zip(op.results, inner.ops[-1].operands, strict=True))
            waiting += reversed(inner.ops[:-1])
            inlined += len(inner.ops)
        else:
            body.ops.append(op)
    substitute(by_name[name], replaced)
    drop_unnamed(top, by_name[name], by_name)
    return module
