"""Records as a pandas DataFrame. It is a module of its own because pandas is slow to import."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd

from harness.model.records import Record
from harness.model.versions import python_order
from harness.store.codec import Fields
from harness.store.views import in_table_order


def to_frame(records: Iterable[Record], fields: Callable[[Record], Fields], columns: Sequence[str]) -> pd.DataFrame:
    """One row a record, by repro, family, history and Python. After its `fields` come some columns that sort well."""
    ordered = in_table_order(records)
    frame = pd.DataFrame(list(map(fields, ordered)), columns=list(columns))
    return frame.assign(
        version_order=_ranks([(record.family or "", record.order) for record in ordered]),
        python_order=_ranks([python_order(record.python) for record in ordered]),
        released_time=pd.to_datetime(frame["released"], utc=True, format="ISO8601", errors="coerce"),
        measured_time=pd.to_datetime(frame["measured_at"], utc=True, format="ISO8601", errors="coerce"),
    )


def _ranks(keys: Sequence[Any]) -> pd.Series[int]:
    rank = {key: number for number, key in enumerate(sorted(set(keys)))}
    return pd.Series([rank[key] for key in keys], dtype=int)
