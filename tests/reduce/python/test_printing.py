import ast

from hypothesis import given
from hypothesis import strategies as st

from harness.reduce.python.printing import parse, render


@given(st.text(st.sampled_from("a \n\"'\\\0\r\té\u2028\udc80")))
def test_any_string_is_written_so_that_it_reads_back(value):
    assert parse(render(ast.parse(f"if x:\n    y = {value!r}"))).body[0].body[0].value.value == value


def test_a_string_of_several_lines_stays_so():
    text = 'def f():\n    g("""\nmodule {\n\n  "a.b"() : () -> ()\n}\n""")\n'
    assert render(parse(text)) == text
