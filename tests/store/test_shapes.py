import json
from dataclasses import fields

import pytest

from harness.model.bisections import Bisection, Change, Step
from harness.model.commits import Crossing, Culprit, Range, Suspect, Symbols, Upstream, Vendor
from harness.model.records import Record
from harness.model.repros import Expectation, Repro
from harness.store import shapes
from harness.store.codec import decode, encode
from harness.store.results import Results
from tests.support.records import record

REPRO = Repro("bug", "bug.py", "caf\udce9", "", expectations=(Expectation(("toy",), ("hang",)),))


@pytest.mark.parametrize(
    "model",
    [Record, Repro, Expectation, Bisection, Change, Step, Symbols, Range, Suspect, Culprit, Vendor, Crossing, Upstream],
)
def test_every_field_of_the_model_is_stored(model):
    assert list(getattr(shapes, f"{model.__name__}Shape").model_fields) == [field.name for field in fields(model)]


def test_a_script_in_another_encoding_survives():
    assert decode(encode(REPRO).encode()) == REPRO


@pytest.mark.parametrize(
    ("entry", "damage"),
    [
        (record("1", "hang"), {"counts": {"hung": 1}}),
        (record("1", "hang"), {"counts": {"clean": 1, "fatal": 2}}),
        (record("1", "hang"), {"counts": {"hang": -1}}),
        (record("1", "hang"), {"installed": ["toy"]}),
        (REPRO, {"expectations": [{"builds": ["toy"], "outcomes": ["hang"], "match": "("}]}),
        (REPRO, {"expectations": [{"builds": ["toy=1"], "outcomes": ["hang"]}]}),
    ],
)
def test_a_line_that_is_json_but_no_entry_is_named(tmp_path, entry, damage):
    file = tmp_path / "run.jsonl"
    file.write_text(f"{encode(record('2', 'clean'))}\n{json.dumps(json.loads(encode(entry)) | damage)}\n")
    results = Results(tmp_path)
    assert (len(results.records), results.warnings) == (1, [f"{file}:2: passed over a damaged or cut-off line"])


def test_the_first_releases_reasons_become_obstacles():
    line = json.loads(encode(record("1", "unavailable", reason="no wheel: toy 1 has none")))
    del line["obstacle"]
    assert decode(json.dumps(line).encode()).obstacle == "no wheel"
