"""The search for the operation, on a toy compiler with planted faults."""

from itertools import pairwise

import pytest

from harness.model.errors import Inconclusive
from harness.model.locations import Operation
from harness.reduce.mlir import suspects
from harness.reduce.problem import OutOfTime
from tests.support.interpreting import Bench, T, ir_of

FIRST_LINE = 5  # of the body: after the RUN line, the module, the function and its block
HELPER = f""""f.func"() <{{function_type = ({T}) -> {T}, sym_name = "helper", sym_visibility = "private"}}> ({{
^bb0(%p: {T}):
%q = "x.neg"(%p) : ({T}) -> {T}
%r = "x.sub"(%p, %q) : ({T}, {T}) -> {T}
"f.return"(%r) : ({T}) -> ()
}}) : () -> ()
"""


def chain(start, length, name):
    """Steps that do no harm. The last value is NAMEend."""
    names = [start, *(f"{name}{number}" for number in range(length - 1)), f"{name}end"]
    return "".join(f"{new} = add {old} a\n" for old, new in pairwise(names))


def test_one_wrong_operation_is_named_with_its_line_and_its_source_in_few_runs(tmp_path):
    body = chain("a", 20, "b") + 'c = sub bend a loc("Net.forward"("/home/net.py":12:0))\n' + chain("c", 20, "d")
    bench = Bench(tmp_path, ir_of(body), bad={"large sub", "rounding"})
    found = bench.operations()
    assert found.first == Operation("x.sub", FIRST_LINE + 20, "bug.mlir", "net.py:12 in Net.forward")
    assert (found.group, found.notes, bench.runs.count) == ((), (), 7)
    assert bench.searched.operations() == found


def test_a_model_too_large_to_expose_at_once_is_narrowed_in_rounds(tmp_path, monkeypatch):
    monkeypatch.setattr(suspects, "MOST_VALUES", 9)
    bench = Bench(tmp_path, ir_of(chain("a", 33, "b") + "c = sub bend a\n" + chain("c", 30, "d")), bad={"large sub"})
    found = bench.operations()
    assert (found.first.line, found.group) == (FIRST_LINE + 33, ())
    assert bench.runs.count <= 12


def test_a_bug_that_exposing_undoes_gives_the_smallest_group(tmp_path):
    body = chain("a", 9, "b") + "c = neg bend\nd = flip c\n" + chain("d", 9, "e")
    found = Bench(tmp_path, ir_of(body), bad={"fusion"}).operations()
    assert [(each.name, each.line) for each in found.group] == [("x.neg", FIRST_LINE + 9), ("x.flip", FIRST_LINE + 10)]
    assert found.first == found.group[1]


def test_an_operation_is_found_inside_a_function_that_is_called_twice(tmp_path):
    body = "b = call a <{callee=@helper}>\nc = call b <{callee=@helper}>\n"
    ir = ir_of(body, HELPER).replace("callee=", "callee = ")
    found = Bench(tmp_path, ir, name="run.sh", bad={"large sub"}).operations()
    assert (found.first.file, ir.splitlines()[found.first.line - 1][:12]) == ("model.mlir", '%r = "x.sub"')


def test_a_difference_that_never_reaches_the_results_is_not_the_answer(tmp_path):
    body = "b = sin a\nc = zero b\nd = add c a\ne = sub d c\n"
    found = Bench(tmp_path, ir_of(body), bad={"rough sin", "large sub"}).operations()
    assert found.first.name == "x.sub"
    assert found.notes == ("x.sin on line 5 differs between the builds too, but that does the results no harm.",)


def test_of_two_that_spoil_the_results_the_first_is_named(tmp_path):
    found = Bench(tmp_path, ir_of("b = sin a\nc = sub a b\n"), bad={"rough sin", "large sub"}).operations()
    assert (found.first.name, found.notes) == ("x.sin", ())


def test_with_no_good_build_the_control_has_the_right_values(tmp_path):
    control = "iree-compile --safe bug.mlir | iree-run-module --module=-"
    header = f'// /// script\n// [tool.repro-matrix]\n// control = "{control}"\n// ///\n'
    bench = Bench(tmp_path, ir_of("b = neg a\nc = sub a b\nd = sin c\n"), header=header, good=False, bad={"large sub"})
    assert bench.operations().first.name == "x.sub"


@pytest.mark.parametrize(
    ("body", "options", "why"),
    [
        ("b = sub a a\nc = add a b", {"bad": {"rounding"}}, "by no more than rounding explains"),
        ("b = noise a\nc = sub a b", {"bad": {"large sub"}}, "differ between two runs on toy good"),
        ("b = empty\nc = sub a b", {"bad": {"large sub"}}, "never initialised"),
        ("b = sub a a", {"bad": {"large sub"}, "good": False}, "no good build"),
    ],
)
def test_no_operation_is_named_where_none_was_seen_to_be_wrong(tmp_path, body, options, why):
    with pytest.raises(Inconclusive, match=why):
        Bench(tmp_path, ir_of(body), **options).operations()


def test_a_search_that_ran_out_of_time_goes_on_from_its_smallest_cut(tmp_path):
    ir = ir_of(chain("a", 20, "b") + "c = neg bend\nd = flip c\n" + chain("d", 20, "e"))
    first, second = Bench(tmp_path, ir, bad={"fusion"}), Bench(tmp_path, ir, bad={"fusion"})
    with pytest.raises(OutOfTime):
        first.operations(deadline=0)
    found = first.operations()
    second.searched.save_steps_left([19, 20, 21])
    assert second.operations() == found and second.runs.count < first.runs.count - 10
