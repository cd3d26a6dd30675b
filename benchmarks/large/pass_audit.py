"""Generate a few kernels, run clean-up pipelines over them, and report what each pipeline removed."""

import argparse
import csv
import io
import statistics
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from typing import NamedTuple

from iree.compiler import ir
from iree.compiler.passmanager import PassManager

PIPELINES = {
    "strip": ["strip-debuginfo"],
    "symbols": ["symbol-dce"],
    "tidy": ["canonicalize", "cse"],
    "loops": ["loop-invariant-code-motion"],
}
BINARY = {"+": "arith.addf", "-": "arith.subf", "*": "arith.mulf", "/": "arith.divf"}


class Kernel(NamedTuple):
    name: str
    coefficients: tuple
    element: str = "f32"


class Emitter:
    """Writes straight-line code, numbering values as it goes."""

    def __init__(self, element):
        self.element = element
        self.lines = []
        self.counter = 0

    def fresh(self):
        self.counter += 1
        return f"%v{self.counter}"

    def constant(self, number):
        name = self.fresh()
        self.lines.append(f"{name} = arith.constant {number:.6e} : {self.element}")
        return name

    def binary(self, symbol, left, right):
        if symbol not in BINARY:
            raise KeyError(f"no operation for {symbol}")
        name = self.fresh()
        self.lines.append(f"{name} = {BINARY[symbol]} {left}, {right} : {self.element}")
        return name


def horner(kernel):
    emitter = Emitter(kernel.element)
    total = emitter.constant(kernel.coefficients[0])
    for coefficient in kernel.coefficients[1:]:
        scaled = emitter.binary("*", total, "%x")
        total = emitter.binary("+", scaled, emitter.constant(coefficient))
    body = "\n  ".join([*emitter.lines, f"return {total} : {kernel.element}"])
    return f"func.func @{kernel.name}(%x: {kernel.element}) -> {kernel.element} {{\n  {body}\n}}"


def taylor(terms, sign=1):
    coefficients, factorial = [], 1
    for power in range(terms):
        factorial *= max(power, 1)
        coefficients.append(sign**power / factorial)
    return tuple(reversed(coefficients))


def library():
    kernels = [Kernel("exp", taylor(5)), Kernel("exp_neg", taylor(4, -1)), Kernel("line", (2.0, 0.0), "f64")]
    return "\n".join(horner(kernel) for kernel in kernels)


def operations(module):
    found = []
    for function in module.body.operations:
        for op in function.regions[0].blocks[0].operations:
            found.append(op)
    return found


def histogram(ops):
    counts = defaultdict(int)
    for op in ops:
        counts[op.operation.name] += 1
    return dict(counts)


@contextmanager
def stopwatch(timings, label):
    started = time.perf_counter()
    try:
        yield
    finally:
        timings[label].append(time.perf_counter() - started)


class Audit:
    def __init__(self, source, verbose=False):
        self.source = source
        self.verbose = verbose
        self.timings = defaultdict(list)
        self.rows = []

    def log(self, message):
        if self.verbose:
            print(message, file=sys.stderr)

    def describe(self, op):
        try:
            return str(op).partition(" : ")[0]
        except RuntimeError:
            return "<erased>"

    def run(self, label, passes):
        with ir.Context():
            module = ir.Module.parse(self.source)
            before = operations(module)
            counts = histogram(before)
            manager = PassManager.parse("builtin.module(" + ",".join(passes) + ")")
            with stopwatch(self.timings, label):
                manager.run(module.operation)
            after = histogram(operations(module))
            removed = sum(counts.values()) - sum(after.values())
            self.log(f"{label} removed {removed}")
            if removed:
                fates = [self.describe(op) for op in before]
            else:
                fates = []
            self.rows.append({"pipeline": label, "removed": removed, "erased": fates.count("<erased>")})

    def table(self):
        buffer = io.StringIO()
        writer = csv.DictWriter(buffer, ["pipeline", "removed", "erased"])
        writer.writeheader()
        writer.writerows(self.rows)
        return buffer.getvalue()

    def typical_time(self):
        return statistics.median(seconds for own in self.timings.values() for seconds in own)


def main(argv):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=sorted(PIPELINES))
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args(argv)
    audit = Audit(library(), verbose=options.verbose)
    for label, passes in PIPELINES.items():
        if options.only and label != options.only:
            continue
        audit.run(label, passes)
    print(audit.table())
    if audit.typical_time() > 30:
        print("the pipelines are slow", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
