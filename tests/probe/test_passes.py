from hypothesis import given
from hypothesis import strategies as st

from harness.probe.passes import MARK, LastDump


@given(st.integers(1, 200), st.sampled_from([b"x.mlir:1:1: error: no\n", b"PLEASE submit\n", b"no\nPlease report\n"]))
def test_the_last_dump_is_found_however_the_stream_is_cut(size, ending):
    stream = MARK + b"A (first) //----- //\nold\n\n" + MARK + b"B (second) //----- //\nfunc {\n}\n\n" + ending
    dump = LastDump()
    for start in range(0, len(stream), size):
        dump.feed(stream[start : start + size])
    assert dump.result() == ("second", "func {\n}")
