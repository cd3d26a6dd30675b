"""An empty environment for each Python, which uv makes once and every new environment starts as a copy of.

Before it installs, uv starts the environment's Python to ask what it is, and remembers the answer by its path. For a
small environment that takes longer than the install. So uv is always given the blank's Python, and told to put the
files elsewhere. The scripts that it writes then name the blank, until `adopt` has them name the copy.
"""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from harness.environments.seal import seal
from harness.environments.slots import CacheSlot
from harness.environments.uv_tool import Uv, complaint
from harness.model.builds import Lock
from harness.model.digests import digest
from harness.model.errors import Inconclusive
from harness.system.files import lock


class Blank:
    """The empty environment that one for these `contents` starts from."""

    def __init__(self, cache: Path, uv: Uv, contents: Lock) -> None:
        self._cache, self._uv = cache, uv
        self._base, self._sees_base = contents.interpreter.base, bool(contents.present)
        # This path is no shorter than a slot's, so a script's first line that is short enough here is so there.
        name = digest(contents.interpreter.identity, self._base, self._sees_base, str(cache))
        self._folder = cache / "blanks" / name
        self._venv = self._folder / "venv"
        self.python = self._venv / "bin" / "python"

    def copy_to(self, slot: CacheSlot) -> None:
        with lock(self._cache / "in-use" / f"blank-{self._folder.name}", "another install to prepare its Python"):
            if not ((self._folder / "made").exists() and self.python.exists()):
                self._make()
        shutil.copytree(self._venv, slot.venv, symlinks=True)

    def _make(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        words = ["venv", "--no-project", "--quiet", "--python", self._base]
        if self._sees_base:
            words.append("--system-site-packages")
        # If uv knew the Python as its own, it would link to it by minor version, which an upgrade then moves.
        made = self._uv(*words, self._venv, UV_PYTHON_INSTALL_DIR=str(self._folder / "no-pythons"))
        if made.status != 0:
            raise Inconclusive(f"uv could not create an environment: {complaint(made)}")
        (self._folder / "made").touch()

    def adopt(self, slot: CacheSlot) -> None:
        """Only the part of the path within the cache is changed, which no script has had to quote."""
        old, new = (os.fsencode(venv.relative_to(self._cache)) for venv in (self._venv, slot.venv))
        for script in (slot.venv / "bin").iterdir():
            if script.is_file() and not script.is_symlink() and script.stat().st_nlink == 1:
                content = script.read_bytes()
                if old in content:
                    script.write_bytes(content.replace(old, new))
                    seal(str(script))
