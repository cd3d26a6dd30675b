"""Makes IR whole again after operations were taken out of it.

A value that lost its definition becomes an argument of its function. One that lost its last use is returned, since the
compiler would otherwise delete it as dead before it reached the bug. Callers follow the new signature.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from harness.reduce.mlir.generic import Op, Value, signature

_REFERENCE = re.compile(r'@(?:"([^"]*)"|([\w$.-]+))')
_UNINITIALISED = re.compile(r"\.(?:(?:new_)?empty|undef|poison|alloc_tensor)")
PER_VALUE = ("arg_attrs", "res_attrs", "tied_operands")  # lists that go by position in the signature


def symbol_of(op: Op) -> str:
    return op.settings.get("sym_name", "").strip('"')


def references(op: Op) -> set[str]:
    """The symbols that it names itself."""
    texts = (text for text in op.settings.values() if "@" in text)
    return {quoted or bare for text in texts for quoted, bare in _REFERENCE.findall(text)}


def referenced(top: Op) -> set[str]:
    """The symbols that it, or anything inside it, names."""
    return {name for op in top.walk() for name in references(op)}


def makers_of(ops: Iterable[Op]) -> dict[Value, Op]:
    return {value: op for op in ops for value in op.results}


def is_uninitialised(op: Op) -> bool:
    """Whether it makes a value that may hold anything."""
    return bool(_UNINITIALISED.search(op.name))


def functions(top: Op) -> Iterator[Op]:
    """Those with a body, of any dialect whose functions have the builtin type."""
    return (op for op in top.walk() if op.settings.get("function_type", "").startswith("(") and op.blocks)


def returns(function: Op) -> list[Op]:
    return [block.ops[-1] for block in function.blocks if block.ops and block.ops[-1].name.endswith("return")]


def used(top: Op) -> set[Value]:
    return {value for op in top.walk() for value in op.operands}


def remove(top: Op, gone: Collection[Op]) -> None:
    for op in top.walk():
        for block in op.blocks:
            block.ops = [inner for inner in block.ops if inner not in gone]


def substitute(top: Op, values: dict[Value, Value]) -> None:
    def final(value: Value) -> Value:
        for _ in range(len(values)):  # no chain is longer, and a cycle must end
            if value not in values:
                break
            value = values[value]
        return value

    for op in top.walk():
        op.operands = list(map(final, op.operands))


def sweep(top: Op, used_before: set[Value]) -> None:
    """Deletes the operations whose results have just lost their last use."""
    while True:
        now = used(top)
        dead = {op for op in top.walk() if used_before.intersection(op.results) and now.isdisjoint(op.results)}
        if not dead:
            return
        remove(top, dead)


def mend(top: Op, used_before: set[Value], referenced_before: set[str]) -> None:
    waiting = list(functions(top))
    for _ in range(len(waiting) * 20):  # a recursive function could go on gaining arguments
        if not waiting:
            break
        callers = _mend_function(waiting.pop(0), top, used_before)
        waiting += [caller for caller in callers if caller not in waiting]
    no_longer_called = referenced_before - referenced(top)
    for function in functions(top):
        if symbol_of(function) in no_longer_called:
            _forget(function, ["sym_visibility"])  # a private function with no caller is dead


def _forget(op: Op, names: Collection[str]) -> None:
    for name in names:
        op.properties.pop(name, None)
        op.attributes.pop(name, None)


def retype(function: Op) -> None:
    """Gives it the type of its arguments and of what it returns."""
    exits = returns(function)
    function.set("function_type", signature(function.blocks[0].arguments, exits[0].operands if exits else []))
    _forget(function, PER_VALUE)


def _mend_function(function: Op, top: Op, used_before: set[Value]) -> list[Op]:
    """Returns the callers that it changed."""
    entry, exits = function.blocks[0], returns(function)
    defined = {value for op in function.walk() for value in op.results}
    defined |= {value for op in function.walk() for block in op.blocks for value in block.arguments}

    # A returned value whose definition is gone is no longer returned.
    outputs = list(zip(*(op.operands for op in exits), strict=False))
    kept_outputs = [number for number, values in enumerate(outputs) if defined.issuperset(values)]
    for op in exits:
        op.operands = [op.operands[number] for number in kept_outputs]

    # A value that has lost its last use is returned, so that it stays alive.
    in_use = used(function)
    orphans = [op for op in entry.ops if used_before.intersection(op.results) and in_use.isdisjoint(op.results)]
    if any(op.operands for op in entry.ops[:-1]):
        remove(function, [op for op in orphans if not (op.operands or op.regions)])  # constants that fed what is gone
    gained = []
    if len(exits) == 1:
        gained = [value for op in orphans if op in entry.ops for value in op.results if value in used_before]
        exits[0].operands += gained

    # An argument that has lost its last use goes, and a value whose definition is gone becomes one.
    kept_inputs = [n for n, value in enumerate(entry.arguments) if value in in_use or value not in used_before]
    missing = list(dict.fromkeys(value for op in function.walk() for value in op.operands if value not in defined))
    shape = len(entry.arguments), len(outputs)
    if (len(kept_inputs), len(kept_outputs)) == shape and not (gained or missing):
        return []
    entry.arguments = [*(entry.arguments[number] for number in kept_inputs), *missing]
    retype(function)

    # Each call follows the new signature, which may leave its own function in need of mending.
    callers = []
    for caller in functions(top):
        for call in caller.walk():
            if symbol_of(function) in references(call) and (len(call.operands), len(call.results)) == shape:
                fresh = [Value(value.type) for value in gained]
                used_before.update(fresh)
                call.operands = [*(call.operands[n] for n in kept_inputs), *(Value(value.type) for value in missing)]
                call.results = [*(call.results[number] for number in kept_outputs), *fresh]
                _forget(call, PER_VALUE)
                callers.append(caller)
    return list(dict.fromkeys(callers))
