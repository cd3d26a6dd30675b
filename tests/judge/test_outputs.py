import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.judge.outputs import against_expected, compare, find, unsteady_places

IREE = "EXEC @main\nresult[0]: hal.buffer_view\n{}\n"
RIGHT, WRONG = "[('x', 'y', 999), ('x', None, 1)]", "[('x', 'y', 500), ('x', None, 1)]"


@pytest.mark.parametrize(
    ("output", "expected", "likeness"),
    [
        (IREE.format("1xf32=-3"), "1xf32=-3", "same"),
        (IREE.format("1xf32=-3"), "-3.0", "same"),
        (IREE.format("1xf32=-3"), "3", "different"),
        (IREE.format("1xf32=3"), "0", "different"),  # not the 0 of result[0]
        ("1 2 3", "1 2", "different"),
        ("[1, 2, 3]", "2, 3", "different"),
        ("tensor([1., 2.])", "[1.0,  2.0]", "same"),
        ("0.333334", "0.333333", "same"),
        ("0.34", "0.33", "different"),
        ("1000001", "1000000", "different"),
        ("0.30000000000000004", "0.3", "same"),
        ("1e-09", "0.0", "different"),
        ("<Op at 0x7f0011223344>", "<Op at 0x55aa11223344>", "same"),
        ("took 5 s\nsum: 7", "took ... sum: 7", "same"),
        ("[('x', None, 1), ('x', 'y', 999)]", RIGHT, "reordered"),
        ("head\nb 2\na 1\ntail", "a 1\nb 2", "reordered"),
        ("a 2\nb 1", "a 1\nb 2", "different"),
        ("[(1, 'x')]", "[('x', 1)]", "different"),
    ],
)
def test_what_counts_in_an_expected_output(output, expected, likeness):
    assert find(output, expected) == likeness


def test_the_wrong_output_says_whether_order_or_rounding_is_the_bug():
    assert against_expected("[('x', None, 1), ('x', 'y', 999)]", RIGHT, WRONG) == "same"
    assert against_expected("[2, 3, 1]", "[1, 2, 3]", "[3, 2, 1]") == "reordered"
    assert against_expected("0.333335", "0.333333", "0.333334") == "different"


def test_the_right_numbers_count_in_any_notation_where_the_wrong_output_has_others():
    written, wrong = "[[ 1.500000e+00, -2.000000e+00 ],\n [ 3.0, 4.0 ]]", IREE.format("2x2xf32=[0 0][0 0]")
    assert against_expected(IREE.format("2x2xf32=[1.5 -2][3 4]"), written, wrong) == "same"
    assert against_expected(IREE.format("2x2xf32=[1.5 -2][3 5]"), written, wrong) == "different"
    assert against_expected(IREE.format("5xf32=1.5 -2 3 4 0"), written, wrong) == "different"
    assert against_expected(IREE.format("3xf32=1 2 3"), "[1, 2, 3]", IREE.format("3xf32=0 0 0")) == "same"
    assert against_expected("(1, 2)", "[1, 2]", "[[1], [2]]") == "different"  # here the brackets are the bug


def test_the_right_output_of_another_line_does_not_hide_the_wrong_one():
    assert against_expected(f"{RIGHT}\n{WRONG}", RIGHT, WRONG) == "different"
    assert against_expected(f"{RIGHT}\n[('x', None, 1), ('x', 'y', 500)]", RIGHT, WRONG) == "different"
    assert (against_expected(WRONG, None, WRONG), against_expected(RIGHT, None, WRONG)) == ("different", "same")


def test_what_varies_between_two_good_runs_is_passed_over_unless_that_is_every_number():
    places = unsteady_places("7 in 0.52 s", "7 in 0.61 s")
    assert compare("7 in 0.93 s", "7 in 0.52 s", unsteady=places) == "same"
    assert compare("8 in 0.93 s", "7 in 0.52 s", unsteady=places) == "different"
    assert unsteady_places("0.1 0.7", "0.4 0.2") is None


@given(st.text("[](){},. \n-+e019xa'", max_size=40))
def test_any_output_is_the_same_as_itself(text):
    assert compare(text, text) == "same"
