"""MLIR's own bindings: the modules that a script prints, the passes that it runs, and where its operations are from."""

from __future__ import annotations

import hashlib
import os
import re
from contextlib import suppress
from typing import Any

from .notes import Notes


def watch_printing(notes: Notes, ir: Any) -> None:
    """A module is mostly printed without its locations. So a copy with them is kept, under the other's digest."""
    if not notes.are_wanted:
        return
    base = next(each for each in ir.Operation.__mro__ if "get_asm" in vars(each))
    get_asm = base.get_asm
    is_busy = False  # one way to print calls another

    def watching(method: Any) -> Any:
        def watched(self: Any, *arguments: Any, **options: Any) -> Any:
            nonlocal is_busy
            if is_busy or not notes.are_wanted or self.operation.name != "builtin.module":
                return method(self, *arguments, **options)
            is_busy = True
            try:
                with suppress(Exception):
                    plain = hashlib.sha256(get_asm(self, binary=True).strip()).hexdigest()
                    notes.write(printed=plain, located=notes.keep(get_asm(self, binary=True, enable_debug_info=True)))
                return method(self, *arguments, **options)
            finally:
                is_busy = False

        return watched

    for name in ("__str__", "get_asm", "print"):
        setattr(base, name, watching(getattr(base, name)))


def watch_passes(notes: Notes, passmanager: Any) -> None:
    parse, run = passmanager.PassManager.parse, passmanager.PassManager.run
    # A pipeline is printed with every option of this release, and another may lack some. So the script's text is kept.
    as_written: dict[str, str] = {}

    def parsed(pipeline: str, *others: Any, **options: Any) -> Any:
        manager = parse(pipeline, *others, **options)
        as_written[str(manager)] = " ".join(pipeline.split())
        return manager

    def watched(self: Any, operation: Any, *others: Any, **options: Any) -> Any:
        if not notes.are_wanted:
            return run(self, operation, *others, **options)
        text = operation.operation.get_asm(binary=True, enable_debug_info=True)
        call = notes.begin("passes", flags=[f"--pass-pipeline={as_written.get(str(self), self)}"], ir=notes.keep(text))
        result = run(self, operation, *others, **options)
        notes.end(call, failed=False)
        return result

    passmanager.PassManager.parse, passmanager.PassManager.run = staticmethod(parsed), watched


def watch_importer(notes: Notes, importer: Any) -> None:
    """Older releases of the FX importer keep only the outermost frame, which for a model's layers says little."""
    if not notes.are_wanted:
        return
    locate, own = importer.ContextCache.get_node_location, os.getcwd() + os.sep

    def innermost_of_the_script(self: Any, node: Any) -> Any:
        frames = re.findall(r'File "([^"]+)", line (\d+)', node.meta.get("stack_trace") or "")
        for file, line in reversed(frames):
            if os.path.abspath(file).startswith(own):
                return importer.Location.file(file, int(line), col=0, context=self._c)
        return locate(self, node)

    importer.ContextCache.get_node_location = innermost_of_the_script
