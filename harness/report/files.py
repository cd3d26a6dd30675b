"""Writes reports/ from results/."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from harness import __version__
from harness.report.bug_changes import bug_changes
from harness.report.changes import Changes, since_last_run
from harness.report.markdown import changes_markdown
from harness.report.overview import Overview
from harness.store.results import Results
from harness.system.files import write_atomic

FILES = ("compatibility.csv", "compatibility.md", "records.csv", "records.json", "summary.md", "index.html")


def _stamp(results: Results) -> str:
    return f"repro-matrix {__version__} {results.fingerprint}"


def is_current(results: Results, folder: Path) -> bool:
    with suppress(OSError), (folder / "index.html").open("rb") as page:
        return _stamp(results).encode() in page.read(2000) and all((folder / name).exists() for name in FILES)
    return False


def load_renderer() -> None:
    """Imports what `write_reports` needs, which takes long enough to be worth doing early."""
    import_module("harness.report.tables")
    import_module("harness.report.page.render")


def write_reports(results: Results, folder: Path, changes: Changes | None = None) -> Path:
    """`changes` are by default those that the latest run made. Returns the page."""
    from harness.report import tables  # a cached run writes nothing, and need not import these
    from harness.report.page.render import render_page

    overview = Overview(results)
    changes = changes or since_last_run(results.records)
    news = changes_markdown(changes, bug_changes(changes, overview)) + "\n" if changes else ""
    contents: tuple[Callable[[], str], ...] = (
        lambda: tables.compatibility_csv(overview),
        lambda: tables.compatibility_markdown(overview),
        lambda: tables.records_csv(overview),
        lambda: tables.records_json(overview),
        lambda: news + tables.conclusions_markdown(overview),
        lambda: render_page(overview, changes, _stamp(results), folder),
    )
    for name, content in zip(FILES, contents, strict=True):
        write_atomic(folder / name, content())
    return folder / "index.html"
