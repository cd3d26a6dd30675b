"""The edits of IR. Each gives its sites: a name, and what makes the edit there. None knows a dialect."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Set
from functools import partial

from harness.reduce.mlir.generic import Block, Op, Value
from harness.reduce.mlir.mending import (
    functions,
    is_uninitialised,
    referenced,
    references,
    remove,
    returns,
    substitute,
    symbol_of,
)

Site = tuple[str, Callable[[], object]]
_RESOURCE = re.compile(r"dense_resource<([^<>]*)>")
_LABEL = re.compile(r"\^[\w$.-]+")
_DATA = re.compile(r'(?:dense_resource<[^<>]*>|dense<(?:"[^"]{60,}"|\[[^<>]{60,}\])>) : (\w+<(?:[\d?]+x)*(\w+)>)')


def _inner(top: Op) -> Iterator[tuple[Block, Op]]:
    """Every operation with its block, from the end."""
    found = [(block, op) for outer in top.walk() for block in outer.blocks for op in block.ops]
    return reversed(found)


def _steps(top: Op) -> Iterator[tuple[Block, Op]]:
    """Those that compute: no symbol, and no block's terminator."""
    outermost = top.blocks[0] if top.blocks else None
    for block, op in _inner(top):
        is_terminator = op is block.ops[-1] and block is not outermost  # a module's block has none
        if not symbol_of(op) and not is_terminator:
            yield block, op


def all_but_named(words: Set[str], top: Op) -> Iterator[Site]:
    """All but the operations that a failure's message names, or whose resources it names, and those next to them."""
    ops = list(top.walk())
    named = {op for op in ops if op is not top and not symbol_of(op) and _is_named(op, words)}
    if not named:
        return

    produced = {value for op in named for value in op.results}
    consumed = {value for op in named for value in op.operands}
    near = named | {op for op in ops if produced.intersection(op.operands) or consumed.intersection(op.results)}

    gone: set[Op] = set()
    still_called: set[str] = set()
    for op in (op for function in functions(top) for block in function.blocks for op in block.ops[:-1]):
        if near.isdisjoint(op.walk()):
            gone.add(op)
        else:
            still_called.update(referenced(op))
    for function in functions(top):
        if near.isdisjoint(function.walk()) and symbol_of(function) not in still_called:
            gone.add(function)
    if gone:
        yield "all", partial(remove, top, gone)


def _is_named(op: Op, words: Set[str]) -> bool:
    resources = _RESOURCE.findall(" ".join(op.settings.values()))
    return op.name in words or not words.isdisjoint(resources)


def symbols(top: Op) -> Iterator[Site]:
    """A function, a global or a module, with the operations that name it."""

    def delete(gone: Op) -> None:
        remove(top, {gone, *(op for _, op in _steps(top) if symbol_of(gone) in references(op))})

    found = [op for _, op in _inner(top) if symbol_of(op) or op.name == "builtin.module"]
    if len(found) > 1:  # the only one is the whole input
        for op in found:
            yield str(op.number), partial(delete, op)


def outer_operations(top: Op) -> Iterator[Site]:
    bodies = {block for function in functions(top) for block in function.blocks}
    return ((str(op.number), partial(block.ops.remove, op)) for block, op in _steps(top) if block in bodies)


def operations(top: Op) -> Iterator[Site]:
    return ((str(op.number), partial(block.ops.remove, op)) for block, op in _steps(top))


def results(top: Op) -> Iterator[Site]:
    """One of several values that a function returns."""

    def drop(last: Op, index: int) -> None:
        last.operands[index] = Value("")  # defined nowhere, so mending takes it out

    for function in functions(top):
        exits = returns(function)
        if exits and len(exits[0].operands) > 1:
            for index, value in enumerate(exits[0].operands):
                yield f"{exits[0].number} {value.type}", partial(drop, exits[0], index)


def bypasses(top: Op) -> Iterator[Site]:
    """An operation's results give way to its operands of the same types, or else to earlier values of its block.

    No signature changes, so this serves where a RUN line passes inputs, and in what is no function.
    """

    def bypass(block: Block, op: Op, values: dict[Value, Value]) -> None:
        replaced.update(values)
        substitute(top, replaced)
        block.ops.remove(op)

    replaced: dict[Value, Value] = {}  # an earlier value may have been bypassed itself
    steps = {op for _, op in _steps(top)}
    undefined = {value for op in steps if is_uninitialised(op) for value in op.results}
    for block in reversed([block for op in top.walk() for block in op.blocks]):
        earlier = {value.type: value for value in reversed(block.arguments)}
        for op in list(block.ops):
            at_hand = earlier | {value.type: value for value in reversed(op.operands) if value not in undefined}
            if op in steps and op.operands and op.results and all(value.type in at_hand for value in op.results):
                yield str(op.number), partial(bypass, block, op, {value: at_hand[value.type] for value in op.results})
            earlier = {value.type: value for value in op.results if value not in undefined} | earlier


def blocks(top: Op) -> Iterator[Site]:
    """Any but a region's first. Branches to it go to the block that it went on to, or else to the one after it."""

    def delete(region: list[Block], block: Block) -> None:
        at = region.index(block)
        is_last = at == len(region) - 1
        neighbour = region[at - 1] if is_last else region[at + 1]
        onward = [label for label in _LABEL.findall(block.ops[-1].successors) if label != block.label]
        target = onward[0] if onward else neighbour.label
        del region[at]
        for last in (other.ops[-1] for other in region):
            last.successors = _LABEL.sub(lambda found: target if found[0] == block.label else found[0], last.successors)

    for op in top.walk():
        for region in op.regions:
            if all(block.ops for block in region):
                for block in reversed(region[1:]):
                    yield f"{op.number} {block.label}", partial(delete, region, block)


def _splice(top: Op, block: Block, op: Op, body: list[Op]) -> None:
    """Puts the body, less its terminator, in the operation's place."""
    if op in block.ops:
        at = block.ops.index(op)
        block.ops[at : at + 1] = body[:-1]
        pairs = zip(op.results, body[-1].operands, strict=False)
        substitute(top, {old: new for old, new in pairs if old.type == new.type})


def regions(top: Op) -> Iterator[Site]:
    """The body of a loop or of a branch in its place."""
    for block, op in _steps(top):
        for number, region in enumerate(op.regions):
            if len(region) == 1 and len(region[0].ops) > 1:
                yield f"{op.number} {number}", partial(_splice, top, block, op, region[0].ops)


def calls(top: Op) -> Iterator[Site]:
    """A function's body in place of its only call."""

    def inline(block: Block, call: Op, function: Op) -> None:
        (body,) = function.blocks
        remove(top, [function])
        values = dict(zip(body.arguments, call.operands, strict=True))
        holder = next((own for own, op in _inner(top) if op is call), block)  # its caller may have been inlined
        substitute(function, values)
        _splice(top, holder, call, body.ops)

    for function in functions(top):
        found = [(block, op) for block, op in _steps(top) if symbol_of(function) in references(op)]
        if len(found) != 1 or len(function.blocks) != 1:
            continue
        block, call = found[0]
        is_recursive = call in function.walk()
        if not is_recursive and len(call.operands) == len(function.blocks[0].arguments):
            yield str(call.number), partial(inline, block, call, function)


def attributes(top: Op) -> Iterator[Site]:
    """Those that an operation may do without, and the outermost module's name."""
    for op in top.walk():
        for name in op.attributes:
            yield f"{op.number} {name}", partial(op.attributes.pop, name)
        for name in op.properties:
            if op is top or name in ("arg_attrs", "res_attrs"):
                yield f"{op.number} {name}", partial(op.properties.pop, name)


def data(top: Op) -> Iterator[Site]:
    """Ones in place of a resource or of a long constant."""

    def ones(found: re.Match[str]) -> str:
        shaped_type, element_type = found.groups()
        one = "1.0" if "f" in element_type else "1"
        return f"dense<{one}> : {shaped_type}"

    for op in top.walk():
        for holder in (op.properties, op.attributes):
            for name, text in holder.items():
                if _DATA.search(text):
                    yield f"{op.number} {name}", partial(holder.update, {name: _DATA.sub(ones, text)})
