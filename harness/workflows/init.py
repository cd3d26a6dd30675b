"""Writes what a project needs to keep a corpus of its own."""

from __future__ import annotations

import json
import os
import re
import tomllib
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from harness.config.fields import check_package
from harness.model.errors import BadInput

UNKNOWN_ACTION = "OWNER/repro-matrix@main"
MATRIX = """\
# What `repro-matrix check` runs: every file in repros/, on these Pythons and builds.
format: 1
extends: bundled  # knows the tools and modules of IREE, torch-mlir, CIRCT and LLVM
pythons: ["3.11", "3.13"]

profiles:
  default:
    builds: ["{package}@latest:3"]

bisect:
  package: {package}

# For an import that the bundled file does not know, the package to install. No other import is installed, but for a
# header's dependencies.
# imports:
#   yaml: pyyaml

# Files and folders in repros/ that are no repros.
# exclude: [fetch.sh, old/]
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
# Fails only for what is new since the last night, bisects that, and puts its bug reports in the job's summary.
name: {name}

on:
  pull_request:
  schedule:
    - cron: "17 5 * * *"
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
      - name: Fetch the earlier results
        uses: actions/cache/restore@v5
        with:
          path: ${{{{ runner.temp }}}}/results
          key: {name}.${{{{ github.run_id }}}}.${{{{ github.run_attempt }}}}
          restore-keys: {name}.
      - name: Start from none on the first night
        run: mkdir -p "$RUNNER_TEMP/results"
      - uses: {action}
        with:
          working-directory: {folder}
          # Add --suite tests to watch a suite in place of repros/, and --nightly for nightly builds.
          arguments: >-
            --baseline '${{{{ runner.temp }}}}/results' --results '${{{{ runner.temp }}}}/results'
            --reports '${{{{ runner.temp }}}}/reports' --only-new --bisect
          # To have each night's new failures posted, give the permission `issues: write`, and add:
          # open-issue: ${{{{ github.event_name == 'schedule' }}}}
      # Not a pull request's, or its own failures would be known ones at its next push.
      - name: Keep the results
        if: ${{{{ !cancelled() && github.event_name != 'pull_request' }}}}
        uses: actions/cache/save@v5
        with:
          path: ${{{{ runner.temp }}}}/results
          key: {name}.${{{{ github.run_id }}}}.${{{{ github.run_attempt }}}}
      - name: Keep the page and the bug reports
        if: ${{{{ !cancelled() }}}}
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: ${{{{ runner.temp }}}}/reports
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


def repository_of(folder: Path) -> Path | None:
    """The top of the git repository that a folder is in, or will be in once it is made."""
    real = folder.resolve()
    return next((above for above in (real, *real.parents) if (above / ".git").exists()), None)


def _workflow(folder: Path) -> tuple[Path, str]:
    """Its file, which GitHub reads only at the top of a repository, and the way from there to the folder."""
    top = repository_of(folder)
    if top is None or top == folder.resolve():
        return folder / ".github/workflows/repros.yml", "."
    below = folder.resolve().relative_to(top).as_posix()
    if "${{" in below:
        raise BadInput(f"GitHub would read the name {below} as an expression. Choose another folder.")
    name = re.sub(r"\W+", "-", f"repros-{below}")  # a repository may have several corpora
    return Path(os.path.relpath(top), f".github/workflows/{name}.yml"), json.dumps(below, ensure_ascii=False)


def start_corpus(folder: Path, package: str | None, action: str) -> tuple[list[Path], list[Path]]:
    """The files that were written, and those that were there already. A corpus that has repros gets no example."""
    workflow, below = _workflow(folder)
    templates = {folder / "matrix.yaml": MATRIX, folder / "repros/example.py": REPRO, workflow: WORKFLOW}
    written, kept = [], []
    if any((folder / "repros").glob("*")):
        del templates[folder / "repros/example.py"]
        kept.append(folder / "repros")
    for path, template in templates.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(
                    template.format(package=package or "packaging", action=action, folder=below, name=workflow.stem)
                )
            written.append(path)
        except FileExistsError:
            kept.append(path)
    return written, kept
