from hypothesis import given
from hypothesis import strategies as st

from harness.store.codec import decode, encode
from tests.support.records import record


@given(st.text(), st.dictionaries(st.text(), st.text()), st.floats(0, 1e6) | st.none())
def test_a_record_survives_the_trip_on_one_line(text, installed, seconds):
    original = record("1.0", "error", stderr=text, extras=(text,), installed=installed, seconds=seconds)
    line = encode(original)
    assert len(line.splitlines()) == 1
    assert decode(line.encode()) == original
