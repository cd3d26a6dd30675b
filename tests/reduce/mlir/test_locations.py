import pytest

from harness.reduce.mlir.locations import source_in, without_locations


def test_locations_go_and_every_line_stays_where_it_was():
    text = """#a = loc("f(x).py":1:2)
%0 = x.op {note = "loc(kept)"} loc(callsite(#a at
  #b))
%1 = memref.alloc() // loc(
%2 = x.op loc(unknown)
#b = loc("g"(#a))
"""
    bare, found = without_locations(text)
    assert bare == '\n%0 = x.op {note = "loc(kept)"}\n\n%1 = memref.alloc() // loc(\n%2 = x.op\n\n'
    assert found == {2: 'callsite("f(x).py":1:2 at\n  "g"("f(x).py":1:2))', 4: "unknown"}


def test_aliases_that_name_each_other_come_to_an_end():
    assert 0 in without_locations("x.op loc(#a)\n#a = loc(fused[#b, #b])\n#b = loc(#a)\n")[1]


@pytest.mark.parametrize(
    ("location", "source"),
    [
        ('"Net.forward"("/home/net.py":12:0)', "net.py:12 in Net.forward"),
        ('"jit(f)/rev"(callsite("flip"("/v/site-packages/jax/a.py":9:1) at "f"("m.py":3:4 to :9)))', "m.py:3 in f"),
        ('fused["a.py":0:0, "b.py":7:1]', "b.py:7"),
        ('"-":4:10', None),
        ('"/conv1/Conv"', None),
    ],
)
def test_the_users_line(location, source):
    assert source_in(location) == source
