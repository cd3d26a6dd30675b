"""A compiler and a runner that interpret the generic form in this process, in place of `Runs` and its builds.

Each build is a set of the faults that it has. Only the bad one has any, unless a test says otherwise.
"""

import random
import re
from math import inf
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from harness.candidates.job import Job
from harness.candidates.operation import Search, start_of
from harness.candidates.output import Output
from harness.candidates.progress import Progress
from harness.candidates.value_job import ValueJob
from harness.config.matrix import bundled, load_config
from harness.config.repro import load_repro
from harness.model.builds import Build
from harness.model.records import Record, Verdict
from harness.model.repros import Cell
from harness.model.steps import read_steps
from harness.model.tensors import read_tensor
from harness.reduce.mlir.constants import read_constant
from harness.reduce.mlir.generic import parse
from harness.reduce.mlir.graph import function_named
from harness.reduce.mlir.mending import functions, references, symbol_of
from harness.reduce.mlir.types import shape_of

IREE = load_config(bundled("matrix.yaml")).families["iree"]
T = "tensor<4x6xf32>"
INPUT = "4x6xf32=" + " ".join(str(number * 10.25) for number in range(24))
OPERATIONS = {
    "x.add": np.add,
    "x.sub": np.subtract,
    "x.mul": np.multiply,
    "x.neg": np.negative,
    "x.flip": lambda x: x[:, ::-1],
    "x.sin": np.sin,
    "x.zero": np.zeros_like,
    "x.noise": lambda x: x + random.random(),
}


def ir_of(body, more=""):
    """`body` has lines such as `b = add a a`. The argument is `a`, and the last value is returned."""
    lines = []
    for name, _, op, *rest in map(str.split, body.strip().splitlines()):
        operands = [f"%{word}" for word in rest if word.isalnum()]
        text = " ".join(word for word in rest if not word.isalnum())
        settings, _, location = text.partition("loc(")
        head = f'%{name} = "x.{op}"({", ".join(operands)}) {settings}'
        lines.append(f"{head} : ({', '.join([T] * len(operands))}) -> {T}" + (f" loc({location}" if location else ""))
    start = f'"f.func"() <{{function_type = ({T}) -> {T}, sym_name = "main"}}> ({{\n^bb0(%a: {T}):'
    end = f'"f.return"(%{name}) : ({T}) -> ()\n}}) : () -> ()\n{more}}}) : () -> ()\n'
    return "\n".join(['"builtin.module"() ({', start, *lines, end])


def interpret(module, function, arguments, faults):
    values = dict(zip(function.blocks[0].arguments, arguments, strict=True))
    *ops, last = function.blocks[0].ops
    makers = {op.results[0]: op for op in ops}
    for op in ops:
        operands, shape = [values[value] for value in op.operands], shape_of(op.results[0].type)
        if op.name == "x.const":
            result = read_constant(op.settings["value"], module).array
        elif op.name == "x.empty":
            result = np.zeros(shape, np.float32)
        elif op.name == "x.call":
            callee = next(each for each in functions(module.top) if symbol_of(each) in references(op))
            (result,) = interpret(module, callee, operands, faults)
        else:
            result = OPERATIONS[op.name](*operands)
        if "large sub" in faults and op.name == "x.sub":
            result = result - 256 * (operands[0] > 200)
        if "rough sin" in faults and op.name == "x.sin":
            result = result * 1.5
        if "rounding" in faults:
            result = result * 1.000001
        if "fusion" in faults and op.name == "x.flip" and op.operands[0] in makers:
            uses = sum(other.operands.count(op.operands[0]) for other in function.walk())
            result = operands[0] if makers[op.operands[0]].name == "x.neg" and uses == 1 else result
        values[op.results[0]] = result.astype(np.float32)
    return [values[value] for value in last.operands]


class ToyRuns:
    confinement, seconds = None, 0.0

    def __init__(self, **faults):
        self.faults, self.count, self.texts = faults, 0, []

    def check_intact(self):
        pass

    def run_for_files(self, cell, folder, counted=True):
        if cell.repro.name != "print_ir":
            return self.measure(cell)[0]
        for path in folder.glob("*.in"):
            lines = path.read_text().split("\n")
            path.unlink()
            placed = (re.sub(r"(-> [^ ]+)$", rf'\1 loc("-":{at}:1)', line) for at, line in enumerate(lines, 1))
            code = "\n".join(line for line in placed if not line.startswith("//"))
            if code.strip():
                is_located = cell.repro.arguments[1] == "located"
                path.with_suffix(".out").write_text(code if is_located else str(parse(code)))
        return None

    def measure(self, cell, repeat=None):
        self.count += 1
        steps, verdict = read_steps(cell.repro, cell.family), Verdict("clean")
        (compiling,) = steps.compiles
        self.texts.append(text := steps.text_of(compiling))
        module = parse(text)
        faults = () if "--safe" in compiling.flags else self.faults.get(cell.build.version, ())
        for step in steps.runs:
            inputs = [read_tensor(each, cell.repro.contents).array for each in step.inputs]
            results = interpret(module, function_named(module.top, step.function), inputs, faults)
            for name, result in zip(step.outputs, results, strict=False):
                np.save(name[1:], result)
            for expected, result in zip(step.expected, results, strict=False):
                if not np.allclose(read_tensor(expected, cell.repro.contents).array, result):
                    verdict = Verdict("error", "body", "[FAILED]")
        return [Record(cell.repro.name, "3.13.0", "toy", cell.build.version, verdict)]


class Bench:
    """One repro in a folder, on the toy builds."""

    def __init__(self, folder, ir, *, header="", name="bug.mlir", good=True, **faults):
        self.folder, self.runs = Path(folder), ToyRuns(**faults)
        compiling, running = "iree-compile --spare {} -o m", f'iree-run-module --module=m --input="{INPUT}"'
        if name.endswith(".sh"):
            (self.folder / "model.mlir").write_text(ir)
            (self.folder / name).write_text(f"{header}{compiling.format('model.mlir')}\n{running}\n")
        else:
            (self.folder / name).write_text(f"{header}// RUN: {compiling.format('%s')} && {running}\n{ir}")
        repro = load_repro(self.folder / name)
        self.bad, self.good, self.pin = (self.cell(repro, version) for version in ("bad", "good", "pin"))
        self.good = self.good if good else None
        self.searched = Progress(self.folder / "searched.json")

    def cell(self, repro, version):
        return Cell(repro, "3.13", Build("toy", version), IREE, 30)

    def operations(self, deadline=inf):
        return Search(start_of(self.runs, self.bad, self.good), 1, deadline, self.searched).run()[0]

    def reduce(self, output=None, deadline=inf):
        tester = SimpleNamespace(runs=self.runs, good=self.good, pin=self.pin)
        path = self.folder / (output or f"small{Path(self.bad.repro.filename).suffix}")
        job = Job(tester, self.bad, Output(path, "input", chosen=bool(output)), {}, 1, deadline, print)
        return ValueJob(job, Progress(self.folder / "progress.json"), self.searched).run()
