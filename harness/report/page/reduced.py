"""The scripts that `triage` has reduced, as it leaves them beside the page."""

from __future__ import annotations

from pathlib import Path

from harness.model.repros import Repro
from harness.system.written import Written

MOST_FILES = 10


def reduced_files(repro: Repro, reports: Path | None) -> dict[str, str]:
    """Each one's text, by its path from the page. A repro that still needs several files has a folder of them."""
    if reports is None:
        return {}
    written = Written(reports / "reduced", repro.digest)
    files = sorted(path for path in written.files() if not path.name.startswith(".") and "_one_pass" not in path.stem)
    files = files or [path for path in _by_name(repro, written.folder) if not written.is_listed(path)]
    return {
        path.relative_to(reports).as_posix(): path.read_text(encoding="utf-8-sig", errors="replace")
        for path in files[:MOST_FILES]
    }


def _by_name(repro: Repro, reduced: Path) -> list[Path]:
    """Where releases that kept no ledger left them."""
    suffix = Path(repro.filename).suffix
    stem = Path(repro.name.partition("::")[0]).name.removesuffix(suffix)
    if (lone := reduced / f"{stem}{suffix}").is_file():
        return [lone]
    folder = reduced / (stem if suffix else f"{stem}-files")
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())
