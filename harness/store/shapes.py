"""The old way to read a record's fields. Use `codec.record_from_fields`."""

# SHIM
from __future__ import annotations

from typing import Annotated, Any

from pydantic import PlainValidator, TypeAdapter

from harness.model.records import Record
from harness.store.codec import record_from_fields


class RecordShape:
    def __init__(self, record: Record) -> None:
        self._record = record

    @classmethod
    def model_validate(cls, data: Any) -> RecordShape:
        return cls(TypeAdapter[Record](Annotated[Any, PlainValidator(record_from_fields)]).validate_python(data))

    def load(self) -> Record:
        return self._record
