from hypothesis import given, settings
from hypothesis import strategies as st

from harness.probe.matching import Matcher
from tests.support.wheels import ABORT, make_history


@settings(max_examples=15)
@given(st.integers(0, 300_000), st.integers(5_000, 300_000))
def test_a_match_is_found_wherever_it_lies_and_however_the_stream_is_cut(lines, size):
    stream = ("xay\n" * lines + "caf\u00e9\nau lait\n" + "xay\n" * 200_000).encode()
    matcher = Matcher(["^caf\u00e9\nau", "^ay", "xa$"])
    for start in range(0, len(stream), size):
        matcher.feed(stream[start : start + size])
    assert matcher.finish() == {"^caf\u00e9\nau"}


def test_match_sees_what_the_record_does_not_keep(project):
    make_history(project.wheels, ["pass", f"print('x\\n' * 99999, 'NEEDLE', 'y\\n' * 99999, flush=True); {ABORT}"])
    project.matrix()
    assert project.bisect("--good", "1.0", "--bad", "2.0", "--match", "NEEDLE")["changes"][0]["bad"] == "2.0"
