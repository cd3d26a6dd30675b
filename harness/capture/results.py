"""What a lit file's function returns on a build, to the bit."""

from __future__ import annotations

import re
import shlex
from dataclasses import replace
from pathlib import Path

from harness.candidates.runs import Runs
from harness.model.errors import Inconclusive
from harness.model.records import Record
from harness.model.repros import Cell
from harness.model.steps import read_steps
from harness.model.tensors import Tensor, element_named, read_tensor
from harness.system.child import scratch_folder

# As the runner prints a result: `result[0]: hal.buffer_view` above `2x2xf32=[1 2][3 4]`, or `result[0]: i32=5`.
_RESULT = re.compile(r"^result\[\d+\]: (?:\S+\n(?P<shape>(?:\d+x)*)(?P<element>[^=\n]+)=|(?P<scalar>\w+=.*))", re.M)


class NotRun(Exception):
    """A run came to nothing, by our fault or the machine's. That is no answer to remember."""


def conclusive(record: Record) -> Record:
    """Raises NotRun. A run that was stopped as slow or large has its answer."""
    if record.outcome == "inconclusive" and not record.measures.cut_short:
        raise NotRun(f"a run gave no verdict: {record.verdict.reason}".rstrip("."))
    return record


def results_of(runs: Runs, cell: Cell) -> list[Tensor]:
    """A first call prints their types, and a second writes their bytes. Raises Inconclusive if that fails."""
    steps = read_steps(cell.repro, cell.family)
    with scratch_folder() as folder:
        printed, module = folder / "printed", str(folder / "module")
        compiling = replace(steps.compiles[0], output=module)
        running = replace(steps.runs[0], module=module, expected=())

        def run(first: str, second: str) -> None:
            repro = steps.with_commands({compiling.command: first, running.command: second})
            conclusive(runs.run_for_files(replace(cell, repro=repro), folder))

        printed.touch()
        run(shlex.join(compiling.words), f"{shlex.join(running.words)} >{shlex.quote(str(printed))}")
        found = list(_RESULT.finditer(printed.read_text(errors="replace")))
        if not found:
            raise Inconclusive(f"alone, its function returns nothing on {cell.build.version}, or does not run")
        files = [folder / f"{number}.bin" for number in range(len(found))]
        outputs = tuple("" if result["scalar"] else f"@{file}" for result, file in zip(found, files, strict=True))
        run(":", shlex.join(replace(running, outputs=outputs).words))
        try:
            return list(map(_tensor, found, files))
        except (OSError, KeyError, ValueError):
            raise Inconclusive(f"what its function returns on {cell.build.version} cannot be read") from None


def _tensor(printed: re.Match[str], file: Path) -> Tensor:
    if scalar := printed["scalar"]:
        return read_tensor(scalar, {}, scalar.partition("=")[0])
    shape = tuple(map(int, printed["shape"].split("x")[:-1]))
    return Tensor.of_bytes(file.read_bytes(), shape, element_named(printed["element"]))
