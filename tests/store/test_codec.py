import json
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.model.bisections import Bisection, Change, Step
from harness.model.builds import Build
from harness.model.commits import Crossing, Culprit, Range, Suspect, Symbols, Upstream, Vendor
from harness.model.records import History
from harness.model.repros import Expectation, Repro
from harness.store.codec import RECORD_FIELDS, decode, encode, record_fields, record_from_fields
from harness.store.results import Results
from tests.support.records import record

HANG = record("1", "hang")
REPRO = Repro("bug", "bug.py", "caf\udce9", "", expectations=(Expectation(("toy",), ("hang",)),))
HISTORY = History("toy", (Build("toy", "1"),))
RANGE, SUSPECT = Range("base", "a", "b", True), Suspect("base", "b", "Share it", ("touches the pass",))
CHANGE = Change("1", "2", symbols=Symbols(("f",)), upstream=(RANGE,), suspects=(SUSPECT,), culprit=Culprit("b", "It"))
BISECTION = Bisection("bug", "toy", "3.11", "It broke.", True, (CHANGE,), (Step("1", "clean", 3, "good"),))
UPSTREAM = Upstream("bug", (Crossing("broke", "base", "It broke.", RANGE, (Vendor("toy", "1", "2", RANGE),)),))


def line_of(entry, **changes):
    return json.dumps(json.loads(encode(entry)) | changes).encode()


@given(st.text(), st.dictionaries(st.text(), st.text()), st.floats(0, 1e6) | st.none())
def test_a_record_survives_the_trip_on_one_line(text, installed, seconds):
    original = record("1.0", "error", stderr=text, extras=(text,), installed=installed, seconds=seconds)
    line = encode(original)
    assert len(line.splitlines()) == 1
    assert decode(line.encode()) == original


@pytest.mark.parametrize("entry", [REPRO, BISECTION, UPSTREAM], ids=lambda entry: type(entry).__name__)
def test_every_field_of_the_model_is_stored_even_a_script_in_another_encoding(entry):
    assert list(json.loads(encode(entry))) == ["format", "kind", *(field.name for field in fields(entry))]
    assert decode(encode(entry).encode()) == entry


def test_a_records_line_has_the_flat_fields_of_its_json():
    assert list(json.loads(encode(HANG))) == ["format", "kind", *RECORD_FIELDS]
    assert record_from_fields(json.loads(json.dumps(record_fields(HANG)))) == HANG


@pytest.mark.parametrize("data", [None, [], "hang", {}, {"outcome": "hang"}])
def test_other_json_is_no_record(data):
    with pytest.raises(ValueError, match="validation error"):
        record_from_fields(data)


def test_a_whole_number_is_written_as_its_fields_type():
    assert '"budget":30.0' in encode(record("1", "hang", budget=30))


@pytest.mark.parametrize(
    ("entry", "damage"),
    [
        (HANG, {"counts": {"hung": 1}}),
        (HANG, {"counts": {"hang": 1, "hung": 1}}),
        (HANG, {"counts": {"clean": 1, "fatal": 2}}),
        (HANG, {"counts": {"hang": -1}}),
        (HANG, {"installed": ["toy"]}),
        (HANG, {"kind": "riddle"}),
        (REPRO, {"expectations": [{"builds": ["toy"], "outcomes": ["hang"], "match": "("}]}),
        (REPRO, {"expectations": [{"builds": ["toy=1"], "outcomes": ["hang"]}]}),
        (REPRO, {"expectations": [{"builds": ["toy"], "outcomes": ["hang"], "python": "new"}]}),
        (REPRO, {"judging": {"fail_on": "("}}),
        (REPRO, {"judging": {"good_if": "a{99999999999999999999}"}}),
        (HISTORY, {"builds": None}),
        (HISTORY, {"builds": ["package"]}),
        (HISTORY, {"builds": {}}),
        (BISECTION, {"changes": [{"good": "1", "bad": "2", "direction": "sideways"}]}),
    ],
)
def test_a_line_that_is_json_but_no_entry_is_named(tmp_path, entry, damage):
    file = tmp_path / "run.jsonl"
    file.write_bytes(line_of(record("2", "clean")) + b"\n" + line_of(entry, **damage) + b"\n")
    results = Results(tmp_path)
    assert (len(results.records), results.warnings) == (1, [f"{file}:2: passed over a damaged or cut-off line"])


def test_fields_that_this_release_does_not_store_are_passed_over():
    assert decode(line_of(HANG, of_a_later_release=1)) == HANG
    assert decode(line_of(REPRO, rules=None, judging=None)) == REPRO
    (build,) = decode(line_of(HISTORY, builds=[{"package": "toy", "version": "1", "doubt": "planted"}])).builds
    assert build.doubt is None


def test_the_first_releases_reasons_become_obstacles():
    line = json.loads(encode(record("1", "unavailable", reason="no wheel: toy 1 has none")))
    del line["obstacle"]
    assert decode(json.dumps(line).encode()).verdict.obstacle == "no wheel"


def test_the_first_releases_repro_with_a_command_is_a_lit_file():
    line = json.loads(line_of(REPRO, command=["toy-opt", "%s"]))
    del line["form"]
    repro = decode(json.dumps(line).encode())
    assert (repro.form, repro.language, repro.comment) == ("lit", "mlir", "//")
