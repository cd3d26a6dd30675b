import numpy as np

from harness.capture.lit_files import LitFile
from harness.config.matrix import bundled, load_config
from harness.model.tensors import Tensor

TOOLCHAIN = load_config(bundled("matrix.yaml")).families["iree"].toolchain
LIT = LitFile("a.mlir", "// RUN: rm -r x\nmodule {}", ("iree-compile", "--spec=/one/a.mlir"))


def test_files_move_beside_it_under_free_names_and_the_irs_own_run_lines_go():
    lit = LIT.with_run(TOOLCHAIN, (), "f").with_values("--input", "input", ["@/x/in.npy", "2xf32=@y/in.npy"])
    files = lit.with_files({"/one/a.mlir": b"spec", "/x/in.npy": b"x", "y/in.npy": b"y"}).candidate.files
    assert files == {
        "a.mlir": "// RUN: iree-compile --spec=other_a.mlir %s -o %t\n"
        "// RUN: iree-run-module --module=%t --function=f --input=@in.npy --input=2xf32=@other_in.npy\nmodule {}\n",
        "other_a.mlir": "spec",
        "in.npy": "x",
        "other_in.npy": "y",
    }


def test_the_tolerance_is_that_of_the_result_that_is_wrong():
    """One of a large result that is right would hide it."""
    right, wrong = ([Tensor.of(np.float32([1e6])), Tensor.of(np.float32([value]))] for value in (0.5, 0.6))
    flag, _, limit = LIT.with_run(TOOLCHAIN, (), "f").expecting(TOOLCHAIN, right, wrong).running[-1].partition("=")
    assert flag == "--expected_f32_threshold" and 1e-6 < float(limit) < 0.1
