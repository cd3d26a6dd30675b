"""Run by the Python under test: has the build parse, verify and print each file N.in of a folder, as N.out.

usage: print_ir.py FOLDER custom|generic|located bindings MODULE
       print_ir.py FOLDER custom|generic|located tool PROGRAM

The located form is the generic one with each operation's location.
A file is deleted before it is read, so that one that crashes the build is not met again at the next start.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

FLAGS = {
    "custom": [],
    "generic": ["--mlir-print-op-generic"],
    "located": ["--mlir-print-op-generic", "--mlir-print-debuginfo"],
}


def through_bindings(text: str, module: str, form: str) -> str:
    ir = import_module(f"{module}.ir")
    context = ir.Context()
    context.allow_unregistered_dialects = True
    # Some vendors register their dialects only when asked to, all at once or each by itself.
    with suppress(AttributeError):
        import_module(module).register_dialects(context)
    for dialect in set(re.findall(r"\b([a-z_]+)\.[a-z]", text)):
        if not is_known(context, dialect):
            with suppress(ImportError, AttributeError):
                import_module(f"{module}.dialects.{dialect}").register_dialect(context)
    parsed = ir.Module.parse(text, context)  # which verifies it too
    KEPT.append(parsed)
    return str(parsed.operation.get_asm(print_generic_op_form=form != "custom", enable_debug_info=form == "located"))


def is_known(context: object, dialect: str) -> bool:
    try:
        return bool(context.get_dialect_descriptor(dialect))  # type: ignore[attr-defined]
    except ValueError:
        return False


def through_tool(text: str, program: str, form: str) -> str:
    command = [program, "--allow-unregistered-dialect", *FLAGS[form]]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


KEPT: list[object] = []  # nothing is freed, since the bug under study may lie in just that

if __name__ == "__main__":
    folder, form, way, name = sys.argv[1:]
    for path in sorted(Path(folder).glob("*.in")):
        source = path.read_text(encoding="utf-8")
        path.unlink()
        with suppress(Exception):
            printed = (through_tool if way == "tool" else through_bindings)(source, name, form)
            path.with_suffix(".out").write_text(printed, encoding="utf-8")
    os._exit(0)
