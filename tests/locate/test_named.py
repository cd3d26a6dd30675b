from harness.locate.named import in_the_script, named_operation
from harness.model.locations import Operation
from harness.model.repros import Repro
from tests.support.records import record

CRASH = record("1.0", "segfault")


def lit(*lines):
    return Repro("a", "a.mlir", "\n".join(["// RUN: toy-opt a.b", "func.func @f() {", *lines, "  return", "}"]), "")


def test_an_error_names_the_operation_on_its_line_but_not_one_of_another_file():
    repro = lit("  %0 = toy.add %a", '  %1:2 = "toy.split"(%0)')
    error = record("1.0", "error", diagnostic=True, stderr="a.mlir:4:10: error: failed to legalize")
    assert named_operation(repro, error, None).first == Operation("toy.split", 4, "a.mlir")
    elsewhere = record("1.0", "error", diagnostic=True, stderr="b.mlir:4:10: error: failed to legalize")
    assert named_operation(repro, elsewhere, None) is None


def test_constants_count_only_where_there_is_nothing_else():
    constant = "  %0 = arith.constant 1"
    assert named_operation(lit(constant, "  %1 = toy.neg %0"), CRASH, None).first.name == "toy.neg"
    assert named_operation(lit(constant), CRASH, None).first.name == "arith.constant"


def test_an_operator_of_onnx_goes_by_its_own_name():
    repro = lit('  %0 = torch.operator "onnx.Constant"()', '  %1 = torch.operator "onnx.MaxPool"(%0)')
    assert named_operation(repro, CRASH, None).first == Operation("onnx.MaxPool", 4, "a.mlir")


def test_what_a_reduction_left_has_a_line_only_if_no_other_has_its_name():
    repro = lit("  %0 = toy.add %a", "  %1 = toy.neg %0", "  %2 = toy.add %1", "  %3 = toy.abs %2")
    found = named_operation(repro, CRASH, lit("  %0 = toy.neg %a", "  %1 = toy.add %0"))
    assert found.group == (Operation("toy.neg", 4, "a.mlir"), Operation("toy.add"))
    assert named_operation(repro, CRASH, repro) is None


def test_an_error_about_a_captured_file_leads_to_the_scripts_line():
    place = 'loc("Net.forward"("net.py":7:0))'
    captured = lit(f"  %0 = toy.add %a {place}", f"  %1 = toy.view %0 {place}")
    error = record("1.0", "error", diagnostic=True, stderr="net.py:7:0: error: failed to legalize 'toy.view'")
    found = in_the_script(named_operation(captured, error, None), Repro("net", "net.py", "", ""))
    assert found.first == Operation("toy.view", 7, "net.py", "net.py:7 in Net.forward")
