"""Writes what a project needs to keep a corpus of its own."""

from __future__ import annotations

import json
import re
import tomllib
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from harness.config.fields import check_package

UNKNOWN_ACTION = "OWNER/repro-matrix@main"
MATRIX = """\
# What `repro-matrix check` runs: every file in repros/, on these Pythons and builds.
format: 1
pythons: ["3.11", "3.13"]

profiles:
  default:
    builds: ["{package}@latest:3"]

bisect:
  package: {package}

# For an import in a repro, the package to install. No other import is installed, but for a header's dependencies.
imports:
  numpy: numpy
"""
REPRO = """\
# /// script
# [tool.repro-matrix]
# summary = "Checks that {package} is installed. Replace it with a real reproducer."
# ///
# For a known bug, `repro-matrix bisect --repro FILE` prints the header that says which builds fail.
from importlib.metadata import version

print(version("{package}"))
"""
WORKFLOW = """\
name: repros

on:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: {action}
"""


def project_name(folder: Path) -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        settings = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))
        return check_package(settings["project"]["name"])
    return None


def own_action() -> str | None:
    """This harness as an action, if it was installed from GitHub."""
    with suppress(PackageNotFoundError):
        origin = json.loads(distribution("repro-matrix").read_text("direct_url.json") or "{}")
        found = re.search(r"github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", origin.get("url", ""))
        if found and "vcs_info" in origin:
            return f"{found[1]}@{origin['vcs_info']['commit_id']}"
    return None


def start_corpus(folder: Path, package: str | None, action: str) -> tuple[list[Path], list[Path]]:
    """The files that were written, and those that were there already. A corpus that has repros gets no example."""
    templates = {"matrix.yaml": MATRIX, "repros/example.py": REPRO, ".github/workflows/repros.yml": WORKFLOW}
    written, kept = [], []
    if any((folder / "repros").glob("*")):
        del templates["repros/example.py"]
        kept.append(folder / "repros")
    for name, template in templates.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(template.format(package=package or "packaging", action=action))
            written.append(path)
        except FileExistsError:
            kept.append(path)
    return written, kept
