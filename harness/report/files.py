"""Writes reports/ from results/, and never over a file that is someone else's."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from harness import __version__
from harness.analysis.changes import Changes, bug_changes, since_last_run
from harness.analysis.overview import Overview
from harness.analysis.suites.table import current_records, tables_of
from harness.model.errors import BadInput
from harness.model.families import Family
from harness.report.markdown import changes_markdown
from harness.store.results import Results
from harness.system.files import write_atomic

# Each file, in the order of writing, and how it opens in every release. Since each is known by itself, a folder whose
# writing was interrupted is still known as the harness's.
_OPENINGS = {
    "compatibility.csv": r"repro,workaround,extras,platform,family,package,version\b",
    "compatibility.md": r"# Compatibility\n\n## Conclusions\n\n",
    "records.csv": r"repro,python,package,version,outcome,phase,signature,",
    "records.json": r'\{"cells": \[\n(\{"repro": |\n\]\})',
    "summary.md": r"## (Changes|Conclusions)\n\n",
    "index.html": r'(?s).*<meta name="generator" content="repro-matrix ',
}
FILES = tuple(_OPENINGS)
OPENING_CHARACTERS = 2000
_SUMMARY_LINE = re.compile(r"$|###? |- |\d+ regressed, |Nothing has been measured yet")


def check_folder(folder: Path) -> None:
    """Raises BadInput if a report would replace a file that the harness did not write. It reads very little."""
    for name in FILES:
        path = folder / name
        if os.path.lexists(path) and not _may_replace(path):
            raise BadInput(
                f"{path} was not written by repro-matrix, and the report would replace it. "
                "Move it, or choose another folder with --reports."
            )


def _may_replace(path: Path) -> bool:
    opening = _read(path, OPENING_CHARACTERS)
    if opening is None:
        return False
    if not opening:
        return True  # a power cut can leave a file empty, and there is nothing in it to lose
    if not re.match(_OPENINGS[path.name], opening):
        return False
    if path.name == "summary.md":
        # A person's summary could open with the same heading. Ours has no prose, and the tables are written before it.
        has_tables = any(path.with_name(name).exists() for name in FILES if name != path.name)
        return has_tables and all(map(_SUMMARY_LINE.match, (_read(path) or "").split("\n")))
    return True


def _read(path: Path, characters: int = -1) -> str | None:
    """None for anything but a file that can be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(characters)
    return None


def _stamp(results: Results) -> str:
    return f"repro-matrix {__version__} {results.fingerprint}"


def is_current(results: Results, folder: Path) -> bool:
    opening = _read(folder / "index.html", OPENING_CHARACTERS) or ""
    return _stamp(results) in opening and all((folder / name).exists() for name in FILES)


def load_renderer() -> None:
    """Imports what `write_reports` needs, which takes long enough to be worth doing early."""
    import_module("harness.report.tables")
    import_module("harness.report.page.render")


def write_reports(
    results: Results, folder: Path, changes: Changes | None = None, families: Mapping[str, Family] | None = None
) -> Path:
    """`changes` are by default the latest run's, and `families` those of matrix.yaml. Returns the page."""
    from harness.report import tables  # a cached run writes nothing, and need not import these
    from harness.report.page.render import render_page
    from harness.report.suites import tables_markdown

    check_folder(folder)
    overview = Overview(results)
    changes = changes or since_last_run(results.records)
    news = changes_markdown(changes, bug_changes(changes, overview)) + "\n" if changes else ""
    tests = current_records(results.tests)
    suites = tables_of(tests)
    of_suites = tables_markdown(suites)
    contents: tuple[Callable[[], str], ...] = (
        lambda: tables.compatibility_csv(overview),
        lambda: tables.compatibility_markdown(overview, of_suites),
        lambda: tables.records_csv(overview, tests),
        lambda: tables.records_json(overview, tests),
        lambda: news + tables.conclusions_markdown(overview, of_suites),
        lambda: render_page(results, overview, changes, _stamp(results), folder, suites, families),
    )
    for name, content in zip(FILES, contents, strict=True):
        write_atomic(folder / name, content())
    return folder / "index.html"
