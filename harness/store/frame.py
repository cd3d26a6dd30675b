"""Records as a pandas DataFrame. It is a module of its own because pandas is slow to import."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from harness.model.records import Record
from harness.store.codec import RECORD_FIELDS, record_fields
from harness.store.views import in_table_order


def to_frame(records: Iterable[Record]) -> pd.DataFrame:
    """One row a record, by repro, family, history and Python."""
    rows = [record_fields(record) for record in in_table_order(records)]
    return pd.DataFrame(rows, columns=list(RECORD_FIELDS))
