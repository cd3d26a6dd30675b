"""A runner's values, read and written."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.model.tensors import DTYPES, Tensor, read_tensor


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


FILES = {"a.npy": npy(np.array([[1, 2], [3, 4]], ">i4")), "a.bin": b"\xc0\x3f\x00\x40", "o.npy": npy(np.array([{}]))}


@pytest.mark.parametrize(
    ("text", "scalar", "written"),
    [
        ("2x2xsi32=[[1 2][3 4]]", None, "2x2xi32=1 2 3 4"),
        ("@./a.npy", None, "2x2xi32=1 2 3 4"),
        ("2xf32=0.1,1e-9", None, "2xf32=0.1 1e-09"),
        ("2xf32=0 -0", None, "2xf32=0 -0"),
        ("1024x1024xf32=2.0", None, "1024x1024xf32=2"),
        ("3xf32", None, "3xf32=0"),
        ("f32=-inf", None, "f32=-inf"),
        ("2xi8=200 -1", None, "2xi8=-56 -1"),
        ("2xi1=01 00", None, "2xi1=01 00"),
        ("2xbf16=@a.bin", None, "2xbf16=1.5 2"),
        ("5", "f32", "5.0"),
        ("i32=-5", "i32", "-5"),
    ],
)
def test_each_way_to_write_a_value(text, scalar, written):
    assert read_tensor(text, FILES, scalar).written("x") == (written, {})


@pytest.mark.parametrize(
    "text", ["(null)", "2xi4=1", "3xf32=1 2", "2xi32=x", "@b.npy", "@o.npy", "3xbf16=@a.bin", "99999x99999xf32=1"]
)
def test_what_cannot_be_read_is_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        read_tensor(text, FILES)


@settings(max_examples=60)
@given(st.sampled_from(sorted(DTYPES)), st.sampled_from([(), (3,), (2, 0), (20, 20)]), st.integers(0, 99))
def test_writing_loses_no_bit(element, shape, seed):
    size = len(Tensor(np.zeros(shape, DTYPES[element]), element).content)
    highest = 2 if element == "i1" else 0x7C  # below which no float is NaN
    content = np.random.default_rng(seed).integers(0, highest, size, np.uint8).tobytes()
    again = read_tensor(*Tensor.of_bytes(content, shape, element).written("x"))
    assert (again.content, again.array.shape, again.element) == (content, shape, element)
