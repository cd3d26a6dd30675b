# /// script
# dependencies = ["torch==2.8.0"]
#
# [tool.repro-matrix]
# bug = "Hang or fatal error at exit after get_from_buffer or an FX import"
# summary = "Importing a convolution through FX, and keeping the module until exit."
# report = [
#   "https://github.com/llvm/llvm-project/issues/149414",
#   "https://github.com/iree-org/iree/issues/20102",
# ]
# cause = "https://github.com/llvm/llvm-project/pull/124832"
# fix = "https://github.com/llvm/torch-mlir/pull/4245"
# needs = "fx-importer"
# timeout = 120
# memory-mb = 1500
# note = "The torch-mlir wheels of 2025 that had the bug have expired. IREE ships the same importer."
# workarounds.collect = "Drop every reference to the module, then call gc.collect() before exit"
# workarounds.function = "Keep the module and its context inside a function, never in a global"
# workarounds.dense = "Import weights as DenseElementsAttr, through an FxImporterHooks subclass"
#
# [[tool.repro-matrix.expect]]
# builds = "iree-base-compiler>=3.3.0,<=3.6.0"
# python = "<3.12"
# outcome = "hang"
# phase = "exit"
#
# [[tool.repro-matrix.expect]]
# builds = "iree-base-compiler>=3.3.0,<=3.6.0"
# python = ">=3.12"
# outcome = "fatal"
# phase = "exit"
# match = "global import state already initialized"
# ///
import os
from importlib.util import find_spec

import torch

BINDINGS = os.environ.get("MLIR_BINDINGS") or ("torch_mlir" if find_spec("torch_mlir") else "iree.compiler")


def import_program(program):
    if BINDINGS == "torch_mlir":
        from torch_mlir import fx

        return fx.export_and_import(program, func_name="temp", import_symbolic_shape_expressions=True)
    from iree.compiler import ir
    from iree.compiler.extras.fx_importer import FxImporter

    importer = FxImporter(context=ir.Context())
    importer.import_frozen_program(program, func_name="temp")
    return importer.module


def convert():
    model = torch.nn.Conv2d(3, 8, (3, 3), stride=(1, 2), padding=(1, 1), bias=False)
    program = torch.export.export(model, (torch.randn(2, 3, 5, 32, requires_grad=True),))
    return import_program(program)


module = convert()
