"""Records as a pandas DataFrame."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields

import pandas as pd

from harness.model.builds import python_order
from harness.model.records import Record
from harness.store.codec import record_fields


def to_frame(records: Iterable[Record]) -> pd.DataFrame:
    """One row a record, by repro, family, history and Python."""
    ordered = sorted(
        records,
        key=lambda r: (
            r.repro,
            r.workaround or "",
            r.extras,
            r.platform,
            r.family or "",
            r.order,
            python_order(r.python),
        ),
    )
    return pd.DataFrame(list(map(record_fields, ordered)), columns=[field.name for field in fields(Record)])
