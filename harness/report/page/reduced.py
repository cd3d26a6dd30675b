"""The scripts that `triage` has reduced, as it leaves them beside the page."""

from __future__ import annotations

from pathlib import Path

from harness.model.repros import Repro

MOST_FILES = 10


def reduced_files(repro: Repro, reports: Path | None) -> dict[str, str]:
    """Each one's text, by its path from the page. A repro that still needs several files has a folder of them."""
    if reports is None:
        return {}
    suffix = Path(repro.filename).suffix
    stem = Path(repro.name.partition("::")[0]).name.removesuffix(suffix)
    lone = reports / "reduced" / f"{stem}{suffix}"
    folder = reports / "reduced" / (stem if suffix else f"{stem}-files")
    files = [lone] if lone.is_file() else sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    return {
        path.relative_to(reports).as_posix(): path.read_text(encoding="utf-8-sig", errors="replace")
        for path in files[:MOST_FILES]
    }
