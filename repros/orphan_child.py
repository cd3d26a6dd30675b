# /// script
# [tool.repro-matrix]
# bug = "Use after free when a nested operation outlives its parent in Python"
# summary = "Keeping only a child of a parsed operation, and reading its name. Bindings that notice raise RuntimeError."
# note = "The fix ended its first window. It is back from IREE 3.7.0."
# report = "https://github.com/llvm/llvm-project/issues/63920"
# fix = "https://github.com/llvm/llvm-project/pull/93339"
# needs = "iree"
# good-if = "mine|invalidated"
#
# [[tool.repro-matrix.expect]]
# # What the freed memory holds decides between another operation's name and a crash.
# builds = ["iree-compiler>=20230404.479,<=20240410.859", "iree-base-compiler>=3.7.0"]
# outcome = ["clean", "segfault"]
#
# [[tool.repro-matrix.expect]]
# # These lack Operation.parse.
# builds = "iree-compiler<=20230228.444"
# outcome = "error"
# match = "AttributeError"
# unrelated = true
# ///
from iree.compiler import ir


def first_child(source):
    return ir.Operation.parse(source).regions[0].blocks[0].operations[0]


with ir.Context():
    child = first_child("module { module @mine {} }")
    # This takes over the memory that the child's parent has just freed.
    stranger = ir.Operation.parse("module { module @theirs {} }")
    try:
        print(child.attributes["sym_name"])
    except RuntimeError as refusal:
        print(refusal)
