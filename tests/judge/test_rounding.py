"""What rounding explains, and what it does not."""

import numpy as np
import pytest

from harness.judge.rounding import differs, threshold
from harness.model.tensors import Tensor, read_tensor


@pytest.mark.parametrize(
    ("bad", "good", "is_wrong"),
    [
        ("2xf32=1.00001 200", "2xf32=1 200.002", False),
        ("2xf32=1.01 200", "2xf32=1 200", True),
        ("2xf32=1e-8 0", "2xf32=-2e-8 0", False),
        ("2xf32=-1e30 2", "2xf32=-1e30 1", True),
        ("3xf32=nan inf 1", "3xf32=nan inf 1", False),
        ("f32=nan", "f32=1", True),
        ("f32=1", "f32=inf", True),
        ("f32=-inf", "f32=inf", True),
        ("f16=1.004", "f16=1", False),
        ("i32=1000001", "i32=1000000", True),
        ("i8=-56", "ui8=200", False),
        ("2xf32=1", "1x2xf32=1", True),
        ("0xf32", "0xf32", False),
    ],
)
def test_differences(bad, good, is_wrong):
    assert differs(read_tensor(bad, {}), read_tensor(good, {})) == is_wrong


def test_the_coarsest_type_on_the_way_counts():
    bad, good = read_tensor("f32=1.004", {}), read_tensor("f32=1", {})
    assert differs(bad, good) and not differs(bad, good, {"f16", "i8"})


def test_a_long_product_that_is_summed_in_another_order_is_not_wrong():
    left, right = np.random.default_rng(0).normal(size=(2, 32, 4096)).astype(np.float32)
    one_by_one = np.cumsum(left[:, None] * right[None], axis=2, dtype=np.float32)[..., -1]
    assert (one_by_one != left @ right.T).any() and not differs(Tensor.of(one_by_one), Tensor.of(left @ right.T))


@pytest.mark.parametrize(("bad", "limit"), [("2xf32=5 1000", 0.1), ("2xf32=1.01 1000", 0.005), ("2xf32=1 1000", 0.1)])
def test_the_runners_threshold_still_lets_the_wrong_result_fail(bad, limit):
    assert threshold(read_tensor(bad, {}), read_tensor("2xf32=1 1000", {})) == limit
