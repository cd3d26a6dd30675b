import ast

import pytest

from harness.reduce.python.names import Names


@pytest.mark.parametrize(
    ("text", "undefined"),
    [
        ("def f(a, b=c):\n    d = a + b + e\nprint(d)", "cde"),
        ("[x for x in y if z]\nx", "xyz"),
        ("class A:\n    k = 1\n    j = k\n    def f(self):\n        return k", "k"),
        ("def f():\n    global g\n    g = 1\nprint(g)\nn += 1", "n"),
        ("import a.b, c as d\ntry:\n    a, d, c\nexcept OSError as e:\n    e", "c"),
        ("def f():\n    v = 1\n    def g():\n        nonlocal v\n        v = v + 1\n    return lambda w: v + w", ""),
    ],
)
def test_a_name_is_looked_up_as_python_does(text, undefined):
    assert Names(ast.parse(text)).undefined == set(undefined)
