"""Which FileCheck judges a run: LLVM's own wherever it can be had, and else the Python port."""

from __future__ import annotations

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from harness.model.versions import natural_order

# Debian and Ubuntu, Fedora, and Homebrew keep LLVM's tools off the PATH.
SYSTEM_FOLDERS = ("/usr/lib/llvm-*/bin", "/usr/lib64/llvm*/bin", "/usr/libexec/llvm", "/opt/homebrew/opt/llvm*/bin")
# From a folder of an environment's tools: itself, LLVM's part of IREE's build tree, and conda-forge's place.
BESIDE_TOOLS = (".", "../llvm-project/bin", "../libexec/llvm")
PORT = Path(__file__).with_name("file_check_port.py")


def command(tool_folders: Iterable[str]) -> list[str]:
    """The environment's own comes first, since a test may use syntax that is as new as its build."""
    folders = [os.path.normpath(os.path.join(folder, place)) for folder in tool_folders for place in BESIDE_TOOLS]
    found = shutil.which("FileCheck", path=os.pathsep.join(folders)) or _of_this_machine()
    return [found] if found else [sys.executable, "-I", str(PORT)]


def identity() -> str:
    """Changes when this machine gets another FileCheck. One that comes with a build is known by that build."""
    if found := _of_this_machine():
        status = os.stat(found)
        return f"{os.path.realpath(found)} {status.st_size} {status.st_mtime_ns}"
    from importlib.metadata import version

    return f"filecheck {version('filecheck')}"


def _of_this_machine() -> str | None:
    return _search(os.environ.get("PATH", os.defpath), SYSTEM_FOLDERS)


@cache
def _search(path: str, system_folders: tuple[str, ...]) -> str | None:
    """The one that the user's shell would start, or else the newest."""
    if found := shutil.which("FileCheck", path=path):
        return os.path.abspath(found)
    patterns = [f"{glob.escape(folder)}/FileCheck-[0-9]*" for folder in path.split(os.pathsep) if folder]
    patterns += [f"{folder}/FileCheck" for folder in system_folders]
    programs = [os.path.abspath(file) for pattern in patterns for file in glob.glob(pattern) if shutil.which(file)]
    return max(programs, key=_release, default=None)


def _release(program: str) -> tuple[int, ...]:
    numbers = re.findall(r"(?:FileCheck-|llvm[-@]?)(\d+)", program)
    return natural_order(numbers[-1]) if numbers else ()
