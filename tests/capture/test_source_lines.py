import pytest

from harness.capture.source_lines import with_source_lines

SCRIPT = "class Net:\n    def forward(self, x):\n        return helper(x)\n\ndef helper(x):\n    return x - 1\n"
TEXTS = {"model.py": SCRIPT, "pkg/model.py": "x = 1\n"}
OWN, LIBRARY = '"/tmp/run/work/model.py"', '"/env/lib/python3.11/site-packages/torch/nn.py"'


@pytest.mark.parametrize(
    ("location", "short"),
    [
        (f"{OWN}:3:0", ' loc("Net.forward"("model.py":3:0))'),
        (f"callsite({OWN}:6:0 at {OWN}:3:0)", ' loc("helper"("model.py":6:0))'),
        (f"callsite({LIBRARY}:9:0 at #loc7)", ' loc("Net.forward"("model.py":3:0))'),
        ('fused["a ) name", #loc7]', ' loc("Net.forward"("model.py":3:0))'),
        ('"/tmp/run/work/pkg/model.py":1:0', ' loc("pkg/model.py":1:0)'),
        (f"{LIBRARY}:9:0", ""),
        ('"-":4:2', ""),
        ("unknown", ""),
    ],
)
def test_an_operation_keeps_its_innermost_line_that_is_the_users(location, short):
    ir = f"#loc7 = loc({OWN}:3:0)\n^bb0(%x: i32 loc(#loc7)):\n%0 = a.b %x : i32 loc(#loc1)\n#loc1 = loc({location})\n"
    assert with_source_lines(ir, TEXTS) == f"^bb0(%x: i32):\n%0 = a.b %x : i32{short}\n"


def test_what_only_looks_like_a_location_stays():
    ir = 'a.b {text = "see loc(here", where = loc("x":1:1)} loc(unknown)\n'
    assert with_source_lines(ir, TEXTS) == ir.replace(" loc(unknown)", "")
    needs_its_alias = '#loc = loc("x":1:1)\na.b {where = #loc} loc(#loc)\n'
    assert with_source_lines(needs_its_alias, TEXTS) == needs_its_alias


def test_a_weight_has_no_line():
    assert "loc" not in with_source_lines(f"  %0 = torch.vtensor.literal(dense<1>) : t loc({OWN}:3:0)\n", TEXTS)


def test_ir_in_a_string_has_lines_only_for_whole_operations_that_stand_there_once():
    lines = ["%a = x.one %z : i32", "%b = x.long ins(%a : i32)", "  outs(%a : i32)", "%c = x.twice %b : i32", "return"]
    ir = "\n".join(lines)
    located = with_source_lines(ir, {"bug.py": f'IR = """\n{ir}\n"""\nOTHER = """\n{lines[3]}\n"""\n'})
    assert located == ir.replace("%z : i32", '%z : i32 loc("bug.py":2:0)')
