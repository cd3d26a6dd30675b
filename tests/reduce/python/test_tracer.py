import os

import numpy as np
import pytest

from harness.reduce.python.tracer import _source


@pytest.mark.parametrize(
    ("value", "source"),
    [
        ({"a": (1, None)}, "{'a': (1, None)}"),
        ([0.25] * 100, "[1.0] * 100"),
        (bytes(500), "bytes(500)"),
        (np.arange(2, dtype="uint8"), "np.asarray([0, 1], dtype=np.uint8)"),
        (np.arange(5, 50), "np.full((45,), 5, dtype=np.int64)"),
        (float("nan"), None),
        (os.path.join(os.getcwd(), "file"), None),
        (object(), None),
    ],
)
def test_a_value_is_written_out_or_stood_in_for_or_left_alone(value, source):
    assert _source(value, {"np": np}) == source
