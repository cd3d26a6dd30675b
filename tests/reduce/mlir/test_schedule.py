"""With a stand-in for the build, which checks that values are defined and that calls fit their functions."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.reduce.choosing import named
from harness.reduce.mlir import edits
from harness.reduce.mlir.generic import parse, signature
from harness.reduce.mlir.mending import functions, references, returns, symbol_of
from harness.reduce.mlir.schedule import edited, reduce_mlir
from tests.support.reducing import Oracle, problem_of

TEXT = """"builtin.module"() <{sym_name = "model"}> ({
"f.func"() <{function_type = (i8) -> i8, sym_name = "idle", sym_visibility = "private"}> ({
^bb0(%a: i8):
%0 = "x.neg"(%a) : (i8) -> i8
"f.return"(%0) : (i8) -> ()
}) : () -> ()
"f.func"() <{function_type = (i8, i1) -> i8, sym_name = "inner", sym_visibility = "private"}> ({
^bb0(%a: i8, %c: i1):
%0 = "x.abs"(%a) : (i8) -> i8
%1 = "x.if"(%c) ({
%2 = "x.const"() <{value = dense_resource<weights> : tensor<4xf32>}> : () -> i4
%3 = "x.bad"(%2, %0) {hint} : (i4, i8) -> i8
%4 = "x.neg"(%3) : (i8) -> i8
"x.yield"(%4) : (i8) -> ()
}) : (i1) -> i8
%5 = "f.call"(%1) <{callee = @idle}> : (i8) -> i8
"f.return"(%5) : (i8) -> ()
}) : () -> ()
"f.func"() <{function_type = (i8) -> (i8, i1), sym_name = "main"}> ({
^bb0(%a: i8):
%0 = "x.test"(%a) : (i8) -> i1
%1 = "f.call"(%a, %0) <{callee = @inner}> : (i8, i1) -> i8
%2 = "x.add"(%1, %a) : (i8, i8) -> i8
"f.return"(%2, %0) : (i8, i1) -> ()
}) : () -> ()
}) : () -> ()
"""


def is_valid(text):
    try:
        top = parse(text).top
    except ValueError:
        return False
    types = {symbol_of(each): signature(each.blocks[0].arguments, returns(each)[0].operands) for each in functions(top)}
    calls = (op for op in top.walk() if op.name == "f.call")
    return all(types.get(*references(call)) == signature(call.operands, call.results) for call in calls)


def printer(texts, generic):
    return [str(parse(text)) if is_valid(text) else None for text in texts]


def is_live(text):
    """The bug needs its constant, and shows only where a compiler would not delete it as dead."""
    top = parse(text).top
    bad = [op for op in top.walk() if op.name == "x.bad" and any(op.results[0] in use.operands for use in top.walk())]
    return bad and "x.const" in text and any("sym_visibility" not in each.settings for each in functions(top))


@pytest.mark.parametrize("message", ["", "error: 'x.bad' op is bad", "a remark on x.add"])
def test_ir_comes_down_to_the_operations_that_matter(message):
    oracle = Oracle(is_live)
    problem, file = problem_of(TEXT, oracle)
    problem.attempt(lambda: reduce_mlir(file, printer, message))
    names = [op.name for op in parse(file.text).top.walk()]
    assert names == ["builtin.module", "f.func", "x.const", "x.bad", "f.return"]
    assert "dense<1.0>" in file.text and "hint" not in file.text and "model" not in file.text
    assert all(map(is_valid, oracle.bad))


def test_ir_whose_bug_does_not_outlast_printing_is_left_to_other_passes():
    _, file = problem_of(TEXT, Oracle(lambda text: "%a" in text))
    assert not reduce_mlir(file, printer) and file.text == TEXT


FINDERS = [edits.symbols, edits.outer_operations, edits.results, edits.calls, edits.regions, edits.bypasses]


@settings(max_examples=50)
@given(st.data())
def test_every_edit_leaves_values_defined_and_calls_in_step(data):
    module = parse(TEXT)
    for find in data.draw(st.lists(st.sampled_from([*FINDERS, partial(edits.all_but_named, {"x.add"})]), max_size=3)):
        if sites := list(named(find(module.top))):
            chosen = data.draw(st.lists(st.sampled_from(sites), min_size=1, unique=True))
            module = edited(module, find, data.draw(st.booleans()), chosen)
            assert is_valid(str(module))


def test_blocks_that_only_lead_on_are_skipped_and_what_is_no_function_keeps_its_ports():
    text = """"builtin.module"() ({
"x.circuit"() <{sym_name = "c"}> ({
^bb0(%a: i8, %b: i1):
%0 = "x.widen"(%b) : (i1) -> i8
"x.br"()[^bb1] : () -> ()
^bb1:
"x.br"()[^bb2] : () -> ()
^bb2:
"x.bad"(%0)[^bb2] : (i8) -> ()
}) : () -> ()
}) : () -> ()
"""
    problem, file = problem_of(text, Oracle(lambda text: "x.bad" in text))
    problem.attempt(lambda: reduce_mlir(file, printer))
    _, circuit, branch, bad = parse(file.text).top.walk()
    assert (branch.successors, bad.operands) == ("[^bb2]", circuit.blocks[0].arguments[:1])
