import gc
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
module = None  # the workaround: the context goes while Python is whole
gc.collect()
