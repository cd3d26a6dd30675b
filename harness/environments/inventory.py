"""What is installed in an environment, read without importing any of it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from packaging.utils import canonicalize_name

from harness.model.builds import Interpreter
from harness.model.errors import Inconclusive
from harness.system.child import run


def installed_in(folders: list[str]) -> dict[str, str]:
    from importlib.metadata import distributions

    found: dict[str, str] = {}
    # Installers write METADATA. Some wheels also ship a stray egg-info, with another version.
    for distribution in sorted(distributions(path=folders), key=lambda found: not found.read_text("METADATA")):
        metadata = distribution.metadata
        if metadata and "Name" in metadata and "Version" in metadata:
            found.setdefault(canonicalize_name(metadata["Name"]), metadata["Version"])
    return dict(sorted(found.items()))


def search_path(interpreter: Interpreter, env: Mapping[str, str]) -> list[str]:
    """The folders that a script would import from."""
    script = "import sys; del sys.path[0]; import json; print(json.dumps(sys.path))"
    done = run([interpreter.executable, "-c", script], env, 60)
    if done.status != 0:
        raise Inconclusive(f"Python {interpreter.version} does not start in a clean environment; see --env")
    return list(json.loads(done.stdout.splitlines()[-1]))


def requirements_in(folder: Path) -> dict[str, list[str]]:
    """What each installed package requires."""
    from importlib.metadata import distributions

    installed = (found for found in distributions(path=[str(folder)]) if found.read_text("METADATA"))
    return {canonicalize_name(found.name): found.requires or [] for found in installed}
