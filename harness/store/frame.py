"""Records as a pandas DataFrame."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields

import pandas as pd

from harness.model.records import Record
from harness.store.codec import record_fields
from harness.store.views import in_table_order


def to_frame(records: Iterable[Record]) -> pd.DataFrame:
    """One row a record, by repro, family, history and Python."""
    ordered = in_table_order(records)
    return pd.DataFrame(list(map(record_fields, ordered)), columns=[field.name for field in fields(Record)])
