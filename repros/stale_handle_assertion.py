# /// script
# [tool.repro-matrix]
# bug = "Assertion when new operations reuse the addresses of stale handles"
# summary = "Keeping handles to operations that a pass erases, then creating operations in the freed memory."
# report = "https://github.com/llvm/llvm-project/issues/69730"
# fix = "https://github.com/llvm/llvm-project/pull/70044"
# needs = "pycde"
#
# [[tool.repro-matrix.expect]]
# builds = "pycde>=0.2.0,<=0.3.0"
# outcome = "fatal"
# phase = "body"
# match = "cannot create detached operation that already exists"
#
# [[tool.repro-matrix.expect]]
# # These keep the bindings elsewhere.
# builds = "pycde<0.2.0"
# outcome = "error"
# match = "No module named 'pycde.circt'"
# unrelated = true
# ///
from pycde import circt
from pycde.circt import ir, passmanager


def add_constants(module):
    """Enough of them that the allocator is sure to hand out a freed address."""
    word = ir.IntegerType.get_signless(32)
    with ir.InsertionPoint(module.body):
        values = [{"value": ir.IntegerAttr.get(word, number)} for number in range(256)]
        return [ir.Operation.create("hw.constant", results=[word], attributes=value) for value in values]


with ir.Context() as context, ir.Location.unknown():
    circt.register_dialects(context)
    context.enable_multithreading(False)
    module = ir.Module.create()
    stale = add_constants(module)
    cse = passmanager.PassManager.parse("builtin.module(cse)")
    try:
        cse.run(module.operation)
    except TypeError:  # bindings before 2023 want the module
        cse.run(module)
    add_constants(module)
