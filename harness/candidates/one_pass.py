"""A compiler's crash as one pass: the IR that the pass was given, and the line that runs only that pass on it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.candidates.runs import Runs
from harness.candidates.services import opt_tool
from harness.config.kinds.lit import Lit
from harness.config.repro import read_repro
from harness.model.records import Record
from harness.model.repros import Cell, Repro
from harness.model.settings import Staging
from harness.reduce.mlir.locations import without_locations
from harness.reduce.mlir.schedule import tidy
from harness.system.child import scratch_folder

_PIPELINE = re.compile(r'\bpipeline: "((?:[^"\\]|\\.)*)"')
_SETTINGS = re.compile(r",?\n  external_resources: \{\n.*?\n  \}(?=,?\n)", re.DOTALL)


def is_one_pass_already(cell: Cell) -> bool:
    flags = [word for word in cell.repro.command if word.startswith("-") and word != "-o"]
    return cell.repro.command[0].endswith("-opt") and len(flags) <= 1 and "," not in "".join(flags)


def one_pass_texts(runs: Runs, cell: Cell, failure: Record) -> Iterator[str]:
    """Files that may replay the failure: with the pass alone, then with the original's flags, which it may read."""
    tool = opt_tool(cell.family, cell.repro)
    found = _from_reproducer(runs, cell) if tool and failure.outcome != "hang" else None
    if not found and failure.evidence.last_pass and failure.evidence.ir:
        found = f"--{failure.evidence.last_pass}", tidy(failure.evidence.ir)
    if not (tool and found):
        return
    flag, ir = found
    yield f"// RUN: {tool} {flag} %s\n{ir}"
    others = [word for word in cell.repro.command[1:] if re.match(r"--?[\w-]+=", word) and "pipeline" not in word]
    if others and not cell.repro.rules.shell:
        yield f"// RUN: {tool} {flag} {shlex.join(others)} %s\n{ir}"


def as_repro(text: str, cell: Cell, path: Path = Path("one_pass.mlir")) -> Repro:
    """One of those texts. It is a stranger's if the cell's repro is."""
    return replace(read_repro(path, text, Staging(), kind=Lit()), issue=cell.repro.issue)


def _from_reproducer(runs: Runs, cell: Cell) -> tuple[str, str] | None:
    """MLIR's own reproducer has the whole module with its resources, and the pass with its nesting and options."""
    repro = cell.repro
    with scratch_folder() as folder:
        file = folder / "reproducer.mlir"
        flags = [f"--mlir-pass-pipeline-crash-reproducer={file}", "--mlir-pass-pipeline-local-reproducer"]
        if "mlir-disable-threading" not in " ".join(repro.command):
            flags.append("--mlir-disable-threading")
        if repro.rules.shell:
            wrappers = (f'{tool}() {{ command {tool} "$@" {shlex.join(flags)}; }}\n' for tool in repro.compilers)
            runs.run_for_files(cell, folder, prelude="".join(wrappers))
        else:
            with_flags = replace(repro, arguments=(*repro.arguments, *flags))
            runs.run_for_files(replace(cell, repro=with_flags), folder)
        text = file.read_text(errors="replace") if file.exists() else ""
    if not (pipeline := _PIPELINE.search(text)):
        return None
    ir = without_locations(_SETTINGS.sub("", text))[0].replace("{-#\n#-}", "").replace("{-#,", "{-#")
    passes = re.sub(r"\\([0-9A-F]{2})", lambda escape: chr(int(escape[1], 16)), pipeline[1])
    return f"--pass-pipeline={shlex.quote(passes)}", tidy(ir)
