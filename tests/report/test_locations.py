import pytest

from harness.model.locations import Location, Operation
from harness.report.locations import remarks_of, sentences_of


@pytest.mark.parametrize(
    ("location", "sentence"),
    [
        (
            Location(("a", "b"), phase="flow to hal"),
            "The IR first goes wrong in one of 2 passes of the phases flow to hal: a, b.",
        ),
        (Location(("a",), effect="hangs"), "The compiler never leaves the pass a."),
        (
            Location(phase="hal", why_no_pass="so"),
            "The IR first goes wrong in the phase hal. No pass is named, because so.",
        ),
        (
            Location(operation="t.sub", file="m.py", line=2, source="m.py:2 in f"),
            "The operation is t.sub, from m.py:2 in f.",
        ),
        (
            Location(operation="t.sub", file="a.mlir", line=9, source="m.py:2"),
            "The operation is t.sub, at a.mlir:9, from m.py:2.",
        ),
        (
            Location(operation="t.a", group=(Operation("t.a", 1, "a"), Operation("t.b"))),
            "It takes these operations together: t.a, at a:1; t.b.",
        ),
        (Location(why_no_pass="so", why_no_operation="so"), "No operation and no pass is named, because so."),
    ],
)
def test_a_location_in_words(location, sentence):
    assert sentence in sentences_of(location)


def test_a_pass_that_a_hand_over_found_is_never_called_the_culprit():
    assert "may lie in a folder" in remarks_of(Location(("a",)))[-1]
