"""Keeps the bytecode of the methods that `dataclasses` writes, as Python keeps a module's.

`dataclasses` writes the source of each class's `__init__`, `__eq__` and so on, and compiles it at every import. For
the harness's several hundred classes that is a third of all its start. So the `exec` that it calls is replaced by one
that looks the source up first. If a later Python makes its methods in another way, this merely saves nothing.
"""

from __future__ import annotations

import dataclasses
import marshal
import sys
from contextlib import suppress
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path
from typing import Any


class CompiledMethods:
    """Bytecode by its source. `path` is the file that it is kept in."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._code: dict[str, bytes] = {}
        with suppress(OSError, ValueError, EOFError, TypeError):
            content = path.read_bytes()
            if content.startswith(MAGIC_NUMBER):
                self._code = marshal.loads(content.removeprefix(MAGIC_NUMBER))
        self._kept = len(self._code)

    @classmethod
    def install(cls) -> CompiledMethods:
        methods = cls(Path(cache_from_source(__file__)).with_suffix(".methods"))
        vars(dataclasses)["exec"] = methods.execute
        return methods

    def execute(self, source: str, *namespaces: Any) -> None:
        if source not in self._code:
            self._code[source] = marshal.dumps(compile(source, "<string>", "exec", dont_inherit=True))
        exec(marshal.loads(self._code[source]), *namespaces)

    def save(self) -> None:
        if len(self._code) == self._kept or sys.dont_write_bytecode:
            return
        from harness.system.files import write_atomic

        with suppress(OSError):  # a read-only copy goes without
            write_atomic(self._path, MAGIC_NUMBER + marshal.dumps(dict(self._code)))
