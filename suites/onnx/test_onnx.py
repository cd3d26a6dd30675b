# /// script
# requires-python = ">=3.10"
# dependencies = ["onnx==1.17.0"]
#
# [tool.repro-matrix]
# needs = "iree-import-onnx"
# timeout = 120
# ///
"""ONNX's operator tests, through IREE's importer, compiler and runner on the CPU. docs/onnx.md has the results.

The models, inputs and expected outputs are read from the installed onnx package. A test ends in one of these ways:

    NotImplementedError  the importer or the compiler declines the model, or the runner cannot carry one of its types
    AssertionError       the model runs, and a result is not the expected one
    CalledProcessError   the compiler or the runner crashes
    RuntimeError         the model compiles, and the runner stops with an error
    TimeoutError         the compiler or the runner does not finish
"""

import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from iree import runtime
from iree.compiler.tools.binaries import find_tool
from iree.compiler.tools.import_onnx import __main__ as importer
from onnx import TensorProto, numpy_helper
from onnx.backend.test.loader import load_model_tests

# The binaries themselves. Each command of these names on PATH starts a Python first.
COMPILER = find_tool("iree-compile")
RUNNER = Path(runtime.__file__).parents[1] / "_runtime_libs" / "iree-run-module"
# Without the last, IREE turns f64 into f32, in the model's signature too.
FLAGS = ["--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=generic"]
FLAGS += ["--iree-input-demote-f64-to-f32=false"]
CPU_SECONDS = 20

# The expected outputs of these are one draw of NumPy's generator.
RANDOM = re.compile(r"test_bernoulli|test_training_dropout(?!_zero_ratio)")

# IREE's name for each element type. To it, an integer has a width and no sign.
NUMPY_TYPES = {
    TensorProto.BOOL: "i1",
    TensorProto.INT8: "i8",
    TensorProto.INT16: "i16",
    TensorProto.INT32: "i32",
    TensorProto.INT64: "i64",
    TensorProto.UINT8: "i8",
    TensorProto.UINT16: "i16",
    TensorProto.UINT32: "i32",
    TensorProto.UINT64: "i64",
    TensorProto.FLOAT16: "f16",
    TensorProto.FLOAT: "f32",
    TensorProto.DOUBLE: "f64",
}
# NumPy lacks these, so onnx holds their bits as unsigned integers.
BIT_TYPES = {
    TensorProto.BFLOAT16: "bf16",
    TensorProto.FLOAT8E4M3FN: "f8E4M3FN",
    TensorProto.FLOAT8E4M3FNUZ: "f8E4M3FNUZ",
    TensorProto.FLOAT8E5M2: "f8E5M2",
    TensorProto.FLOAT8E5M2FNUZ: "f8E5M2FNUZ",
}
TYPES = NUMPY_TYPES | BIT_TYPES


def cases():
    """Each is named OPERATOR-TEST. An `expanded` test spells its operator out in simpler ones."""
    by_name = {case.name: case for case in load_model_tests(kind="node") if not RANDOM.match(case.name)}
    for name, case in sorted(by_name.items()):
        plain = by_name[name.partition("_expanded")[0]]
        operator = onnx.load(Path(plain.model_dir, "model.onnx")).graph.node[-1].op_type
        yield pytest.param(case, id=f"{operator}-{name.removeprefix('test_')}")


@pytest.fixture(scope="session")
def modules():
    """The compiled module of each imported text, since many tests differ only in their inputs."""
    return {}


@pytest.mark.parametrize("case", list(cases()))
def test_operator(case, modules, tmp_path):
    model = Path(case.model_dir, "model.onnx")
    graph = onnx.load(model).graph
    text = imported(model, tmp_path).replace(f"@{graph.name}(", "@main(")
    if text not in modules:
        modules[text] = compiled(text, tmp_path)

    for value in (*graph.input, *graph.output):
        check_type(value.type)
    for data in sorted(model.parent.glob("test_data_set_*")):
        inputs = [tensor(data / f"input_{n}.pb") for n in range(len(graph.input))]
        outputs = [tensor(data / f"output_{n}.pb") for n in range(len(graph.output))]
        files = executed(modules[text], graph, inputs, tmp_path)
        for file, expected in zip(files, outputs, strict=True):
            compare(result(file, expected), expected, case)


def imported(model, folder):
    target = folder / "imported.mlir"
    try:
        importer.main(importer.parse_arguments([str(model), "-o", str(target)]))
    except Exception as error:
        why = f"{type(error).__name__}: {first_error(str(error))}"
    else:
        return target.read_text()
    raise NotImplementedError(f"importer: {why}")


def compiled(text, folder):
    (folder / "model.mlir").write_text(text)
    if errors := run([COMPILER, *FLAGS, "model.mlir", "-o", "model.vmfb"], folder):
        raise NotImplementedError(f"compiler: {first_error(errors)}")
    return folder / "model.vmfb"


def check_type(declared):
    if not declared.HasField("tensor_type"):
        raise NotImplementedError(f"runner: cannot carry a value of {declared.WhichOneof('value')}")
    if declared.tensor_type.elem_type not in TYPES:
        raise NotImplementedError(f"runner: cannot carry {TensorProto.DataType.Name(declared.tensor_type.elem_type)}")


def tensor(file):
    array = numpy_helper.to_array(onnx.load_tensor(str(file)))
    return array.view(array.dtype.str)  # without the field by which onnx marks a type that NumPy lacks


def executed(module, graph, inputs, folder):
    """The file of each result, in the order of the graph's outputs."""
    command = [RUNNER, "--device=local-sync", f"--module={module}", "--function=main"]
    for n, (value, array) in enumerate(zip(graph.input, inputs, strict=True)):
        (folder / f"input_{n}.bin").write_bytes(array.tobytes())
        shape = "x".join([*map(str, array.shape), TYPES[value.type.tensor_type.elem_type]])
        command.append(f"--input={shape}=@input_{n}.bin" if array.size else f"--input={shape}=")
    suffixes = ["bin" if value.type.tensor_type.elem_type in BIT_TYPES else "npy" for value in graph.output]
    files = [folder / f"output_{n}.{suffix}" for n, suffix in enumerate(suffixes)]
    if errors := run([*command, *(f"--output=@{file.name}" for file in files)], folder):
        raise RuntimeError(f"runner: {first_error(errors)}")
    return files


def result(file, expected):
    if file.suffix == ".bin":
        return np.fromfile(file, expected.dtype).reshape(expected.shape)
    actual = np.load(file)
    is_signless = actual.dtype.kind == "i" and expected.dtype.kind == "u" and actual.itemsize == expected.itemsize
    return actual.view(expected.dtype) if is_signless else actual


def compare(actual, expected, case):
    """With the test's own tolerances, as ONNX's runner does."""
    got, wanted = (f"{array.dtype}{list(array.shape)}" for array in (actual, expected))
    if got != wanted:
        raise AssertionError(f"a result is {got}, not {wanted}")
    differs = ~np.isclose(actual, expected, rtol=case.rtol, atol=case.atol, equal_nan=True)
    if differs.any():
        first = f"the first is {actual[differs][0]}, not {expected[differs][0]}"
        raise AssertionError(f"values differ, {differs.sum()} of {differs.size}: {first}")


def run(command, folder):
    """What the tool said, if it ended with an error of its own."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 5))
        errors = process.stderr.read().decode(errors="replace")
    tool, status = Path(command[0]).name, process.returncode
    if status == -signal.SIGXCPU:
        raise TimeoutError(f"{tool} was still running after {CPU_SECONDS} s of CPU")
    if status < 0:
        print(errors[:1500], file=sys.stderr)
        raise subprocess.CalledProcessError(status, tool)
    return (errors or f"status {status}") if status else ""


def first_error(text):
    """Without its place in the file. Of an ONNX operation that MLIR prints in full, only the name is kept."""
    found = re.search(r"error: (?:unknown: )?(.*)|\b([A-Z_]{7,}; .*)", text)
    line = (found[1] or found[2]) if found else text.strip().partition("\n")[0]
    operator = re.search(r'"torch.operator".*name = "([\w.]+)"', line)
    return f"failed to legalize {operator[1]}" if operator else line[:200]
