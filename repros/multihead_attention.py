# /// script
# dependencies = ["torch==2.8.0"]
#
# [tool.repro-matrix]
# bug = "Hang or fatal error at exit after get_from_buffer or an FX import"
# summary = "Importing an attention layer through FX, and keeping the module until exit."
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


class Attention(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.attention = torch.nn.MultiheadAttention(embed_dim=64, num_heads=4, batch_first=True)

    def forward(self, query, key, value):
        return self.attention(query, key, value)[0]


def import_program(program):
    if BINDINGS == "torch_mlir":
        from torch_mlir import fx

        return fx.export_and_import(program, output_type="torch", experimental_support_mutation=True)
    from iree.compiler import ir
    from iree.compiler.extras.fx_importer import FxImporter

    importer = FxImporter(context=ir.Context())
    importer.import_frozen_program(program)
    return importer.module


inputs = tuple(torch.randn(1, 10, 64) for _ in range(3))
module = import_program(torch.export.export(Attention().eval(), inputs))
