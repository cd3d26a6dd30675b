"""A shell command that makes a cell's environment with uv alone."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from harness.model.builds import Lock
from harness.model.launching import requirements_of, uv_run, variables_of
from harness.model.repros import Cell

VENV = ".repro-venv"


def launcher(cell: Cell, lock: Lock, links: Sequence[str]) -> str:
    """It names the patch release of Python if the user did, by version or by path."""
    interpreter = lock.interpreter
    python = interpreter.minor if cell.python == interpreter.minor else interpreter.version
    pins, variables = requirements_of(cell.repro, lock.versions), variables_of(cell.family, cell.variant)
    # Without this, uv cannot see past pyenv's shims.
    pyenv = f"PYENV_VERSION={shlex.quote(interpreter.version)} " if "pyenv" in interpreter.base else ""
    # `uv run` has no way to ask for a backend of torch, or to pass over a package's own requirements.
    flags = ["--no-deps"] if cell.family.overrides else []
    if backend := _torch_backend(lock, links):
        flags.append(f"--torch-backend={backend}")
    if flags:
        create = shlex.join(["uv", "venv", "--quiet", "--no-project", "--python", python, VENV])
        sources = [f"--find-links={link}" for link in links]
        install = ["uv", "pip", "install", "--quiet", "--python", VENV, *flags, *sources, *pins]
        enter = f'PATH="$PWD/{VENV}/bin:$PATH" {shlex.join(["env", *variables])}'
        return f"{pyenv}{create} && {shlex.join(install)} && {enter}"
    return pyenv + uv_run(python, links, pins, variables)


def _torch_backend(lock: Lock, links: Sequence[str]) -> str | None:
    """A build such as torch 2.8.0+cpu is on PyTorch's index alone, unless a folder of the user's gave it."""
    for wheel in lock.wheels:
        found = re.fullmatch(r"torch\w*", wheel.package) and re.search(r"\+(cpu|xpu|cu\d+|rocm[\d.]+)$", wheel.version)
        if found and not wheel.url.startswith(tuple(links)):
            return found[1]
    return None
