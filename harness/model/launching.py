"""The parts of a shell command that gives a repro its packages and variables, without the harness."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence

from harness.model.families import Family
from harness.model.records import Variant
from harness.model.repros import Repro


def requirements_of(repro: Repro, versions: Mapping[str, str]) -> list[str]:
    pins = [f"{package}=={version}" for package, version in versions.items()]
    return [*pins, "filecheck"] if "FileCheck" in repro.tools else pins


def variables_of(family: Family, variant: Variant) -> list[str]:
    """Those that have a value here. The others are passed on from the shell."""
    of_family = [f"{name}={value}" for name, value in family.env.items()]
    return [*of_family, *(shown for shown in variant.env if "=" in shown)]


def uv_run(python: str, links: Sequence[str], requirements: Sequence[str], variables: Sequence[str]) -> str:
    words = ["uv", "run", "--quiet", "--no-project", "--isolated", "--python", python]
    words += [f"--find-links={link}" for link in links]
    words += [f"--with={requirement}" for requirement in requirements]
    return shlex.join([*words, "env", *variables] if variables else words)
