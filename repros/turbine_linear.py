# /// script
# dependencies = ["torch==2.8.0", "iree-turbine"]
#
# [tool.repro-matrix]
# bug = "Hang or fatal error at exit after get_from_buffer or an FX import"
# summary = "Exporting a linear layer with iree-turbine, and keeping the result until exit."
# report = [
#   "https://github.com/llvm/llvm-project/issues/149414",
#   "https://github.com/iree-org/iree/issues/20102",
# ]
# cause = "https://github.com/llvm/llvm-project/pull/124832"
# fix = "https://github.com/llvm/torch-mlir/pull/4245"
# needs = "turbine"
# timeout = 120
# memory-mb = 1500
# note = "torch-mlir has no turbine, and iree-turbine cannot be imported on Python 3.9."
# workarounds.collect = "Drop every reference to the module, then call gc.collect() before exit"
# workarounds.function = "Keep the module and its context inside a function, never in a global"
#
# [[tool.repro-matrix.expect]]
# builds = "iree-base-compiler>=3.3.0,<=3.6.0"
# python = ">=3.10,<3.12"
# outcome = "hang"
# phase = "exit"
#
# [[tool.repro-matrix.expect]]
# builds = "iree-base-compiler>=3.3.0,<=3.6.0"
# python = ">=3.12"
# outcome = "fatal"
# phase = "exit"
# match = "global import state already initialized"
#
# [[tool.repro-matrix.expect]]
# # iree-turbine installs on 3.9, but cannot be imported there.
# builds = "iree-base-compiler>=3.2.0"
# python = "3.9"
# outcome = "error"
# match = "unsupported operand type"
# unrelated = true
# ///
import torch
from iree.turbine import aot


def convert():
    return aot.export(torch.nn.Linear(2, 2), torch.rand(2, 2))


module = convert()
