# /// script
# [tool.repro-matrix]
# bug = "Abort on erasing an operation that still has uses"
# summary = "Erasing an operation whose result is in use. This is a deliberate misuse, so it has no fix."
# note = """The linked report's assertion cannot appear on released IREE wheels, which are built without \
# assertions. This is the nearest abort that a released wheel gives."""
# links = "https://github.com/iree-org/iree/issues/16887"
# needs = "pycde"
#
# [[tool.repro-matrix.expect]]
# builds = "pycde>=0.2.0"
# outcome = "fatal"
# phase = "body"
# match = "still has uses"
#
# [[tool.repro-matrix.expect]]
# # These keep the bindings elsewhere.
# builds = "pycde<0.2.0"
# outcome = "error"
# match = "No module named 'pycde.circt'"
# unrelated = true
# ///
from pycde import circt
from pycde.circt import ir

SOURCE = """
%seven = hw.constant 7 : i8
%square = comb.mul %seven, %seven : i8
"""

with ir.Context() as context:
    circt.register_dialects(context)
    module = ir.Module.parse(SOURCE)
    seven = module.body.operations[0]
    seven.operation.erase()
