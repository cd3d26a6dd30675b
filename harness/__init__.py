"""repro-matrix. The public Python interface is `load_records`; all else may change."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    import pandas as pd

__all__ = ["__version__", "load_records"]
__version__ = "0.1.0"


def load_records(results: str | PathLike[str] = "results", *, newest: bool = True) -> pd.DataFrame:
    """Return the records in a results folder, one a row, with the columns of docs/results.md.

    With `newest`, each cell and platform has one row, which counts all its runs in its newest environment.
    Raises ValueError if the folder is missing or was written by a later release.
    """
    from pathlib import Path

    from harness.analysis.overview import Overview
    from harness.analysis.suites.table import current_records
    from harness.analysis.symptoms import SHOWN_FIELDS
    from harness.store.frame import to_frame
    from harness.store.results import Results

    stored = Results.existing(Path(results))
    overview = Overview(stored)
    records = [*overview.records, *current_records(stored.tests)] if newest else [*stored.records, *stored.tests]
    return to_frame(records, overview.fields, SHOWN_FIELDS)
