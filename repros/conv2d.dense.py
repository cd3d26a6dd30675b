import os
from importlib import import_module
from importlib.util import find_spec

import torch

BINDINGS = os.environ.get("MLIR_BINDINGS") or ("torch_mlir" if find_spec("torch_mlir") else "iree.compiler")


def import_program(program, hooks):
    if BINDINGS == "torch_mlir":
        from torch_mlir import fx

        return fx.export_and_import(program, func_name="temp", import_symbolic_shape_expressions=True, hooks=hooks)
    from iree.compiler import ir
    from iree.compiler.extras.fx_importer import FxImporter

    importer = FxImporter(context=ir.Context(), hooks=hooks)
    importer.import_frozen_program(program, func_name="temp")
    return importer.module


def dense_weights():
    """The workaround: importer hooks that copy each weight into the IR, so that no buffer is lent."""
    ir = import_module(f"{BINDINGS}.ir")

    class DenseWeights(import_module(f"{BINDINGS}.extras.fx_importer").FxImporterHooks):
        def resolve_literal(self, importer, literal, *_):
            if not isinstance(literal, torch.Tensor):
                return None
            value = ir.DenseElementsAttr.get(literal.detach().contiguous().numpy())
            result = ir.Type.parse(f"!torch.vtensor<{list(literal.shape)},f32>")
            return ir.Operation.create("torch.vtensor.literal", [result], attributes={"value": value}).result

    return DenseWeights()


def convert():
    model = torch.nn.Conv2d(3, 8, (3, 3), stride=(1, 2), padding=(1, 1), bias=False)
    program = torch.export.export(model, (torch.randn(2, 3, 5, 32, requires_grad=True),))
    return import_program(program, dense_weights())


module = convert()
