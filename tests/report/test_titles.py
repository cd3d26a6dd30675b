import pytest

from harness.model.repros import Repro, Rules
from harness.report.titles import title_of
from tests.support.records import record

IR = """func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant 0.0 : f32
  %0 = stablehlo.slice %x [0:2] : tensor<4xf32>
  %1 = stablehlo.reverse %0, dims = [0] : tensor<4xf32>
  return %1 : tensor<4xf32>
}
"""
MANY = "".join(f"%{n} = toy.op{n} %x\n" for n in range(9))
DIAGNOSTIC = "error: 'func.func' op failed to distribute"


@pytest.mark.parametrize(
    ("ir", "failure", "title"),
    [
        (IR, record("2", "clean"), "iree-compile gives a wrong result for stablehlo.slice and stablehlo.reverse"),
        (
            IR,
            record("2", "error", signature=DIAGNOSTIC, stderr=f"in.mlir:4:8: {DIAGNOSTIC}", last_pass="distribute"),
            "iree-compile fails on stablehlo.reverse in distribute: 'func.func' op failed to distribute",
        ),
        (
            IR,
            record("2", "error", signature="[FAILED] result[0]: (4) does not match the expected (8)"),
            "iree-compile gives a wrong result for stablehlo.slice and stablehlo.reverse",
        ),
        (MANY, record("2", "hang", last_pass="cse"), "iree-compile hangs in cse"),
        (
            MANY,
            record("2", "fatal", signal="SIGFPE", signature="SIGFPE in limitTileSizes"),
            "iree-compile crashes with SIGFPE, in limitTileSizes",
        ),
    ],
)
def test_a_compilers_bug_is_named_by_its_operation_and_pass(ir, failure, title):
    tools, files = ("iree-compile", "iree-run-module"), {"in.mlir": ir}
    repro = Repro("a", "a.sh", "", "", command=("bash", "%s"), rules=Rules(shell=True), tools=tools, files=files)
    assert title_of(repro, failure, "") == title


def raising(line):
    stderr = f'  File "<work>/a.py", line {line}, in <module>\n  File "/site-packages/lib.py", line 1, in inner'
    return record("2", "error", exception="TypeError", signature="TypeError: no", stderr=stderr)


@pytest.mark.parametrize(
    ("source", "failure", "title"),
    [
        (
            "import numpy as np\nprint(np.isin(np.array([1]), 2))\nnp.sum(1)",
            raising(2),
            "numpy.isin raises TypeError: no",
        ),
        ("model = Classifier(2)\nmodel.predict(1)", raising(2), "Classifier.predict raises TypeError: no"),
        ("Model(x=1)", raising(1), "Model raises TypeError: no"),
        (
            "import polars as pl\ndf = pl.DataFrame()\nfree = df.groupby('a').count()\nprint(free.rows())",
            record("2", "clean"),
            "DataFrame.groupby.count gives a wrong result",
        ),
        (
            "kept = ir.Attr.get_from_buffer(b'')",
            record("2", "hang", phase="exit"),
            "Python hangs at exit after ir.Attr.get_from_buffer",
        ),
    ],
)
def test_a_scripts_bug_is_named_by_the_function_that_it_called(source, failure, title):
    assert title_of(Repro("a", "a.py", source, ""), failure, "") == title
