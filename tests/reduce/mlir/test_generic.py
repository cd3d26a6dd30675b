import pytest

from harness.reduce.mlir.generic import parse

TEXT = """#set = affine_set<(d0) : (d0 >= 0)>
"builtin.module"() ({
  "x.f"() <{function_type = (i1) -> (), sym_name = "a, <b"}> ({
  ^bb0(%arg0: i1):
    %0:2 = "x.pair"(%1) {set = affine_set<(d0) : (d0 >= 0, -d0 >= 0)>, unit} : (i1) -> (tuple<i1, i2>, (i1) -> i1)
    %1 = "x.if"(%0#1) ({
      %2 = "x.in"() : () -> i8
      "x.yield"(%2) : (i8) -> ()
    }, {
      %2 = "x.in"() : () -> i16
      "x.yield"(%2) : (i16) -> ()
    }, {
    }) {note = "})"} : ((i1) -> i1) -> i1
    "x.br"(%arg0)[^bb1] : (i1) -> ()
  ^bb1(%3: i1):  // pred: ^bb0
    "x.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

{-#
  dialect_resources: {}
#-}"""


def test_the_generic_form_is_read_whole_and_written_back():
    module = parse(TEXT)
    function, pair, branch, _, first, _, second, jump, _ = list(module.top.walk())[1:]
    assert function.properties == {"function_type": "(i1) -> ()", "sym_name": '"a, <b"'}
    assert [value.type for value in pair.results] == ["tuple<i1, i2>", "(i1) -> i1"]
    assert list(pair.attributes) == ["set", "unit"]
    assert (pair.operands, branch.operands) == (branch.results, pair.results[1:])
    assert (first.operands[0].type, second.operands[0].type, jump.successors) == ("i8", "i16", "[^bb1]")
    assert [len(region) for region in branch.regions] == [1, 1, 0]
    assert module.before.startswith("#set") and module.after.endswith("#-}")
    assert str(parse(str(module))) == str(module) == str(module.copy())


@pytest.mark.parametrize("text", ["", "module {}", TEXT[:300], TEXT.replace("(%0#1)", "(%9)")])
def test_any_other_text_is_refused(text):
    with pytest.raises(ValueError):
        parse(text)
