"""Smaller shapes, and the constants that must follow them."""

import numpy as np
import pytest

from harness.model.tensors import read_tensor
from harness.reduce.mlir import constants, shapes
from harness.reduce.mlir.generic import parse
from harness.reduce.mlir.graph import takes_any_numbers, takes_any_sizes


def module_of(name, operands, result, settings="", after=""):
    arguments = ", ".join(f"%a{number}: {kind}" for number, kind in enumerate(operands))
    names = ", ".join(f"%a{number}" for number in range(len(operands)))
    op = f'%0 = "{name}"({names}) {settings} : ({", ".join(operands)}) -> {result}'
    return parse(f'"builtin.module"() ({{\n^bb0({arguments}):\n{op}\n}}) : () -> ()\n{after}')


def resized(module, plan, way=0):
    return shapes.resize(module, dict(shapes.resizings(module.top))[plan][way])


@pytest.mark.parametrize(
    ("operands", "result", "plan", "signature"),
    [
        (["tensor<4x8xf32>"], "tensor<32xf32>", "all to 2", "(tensor<2x2xf32>) -> tensor<4xf32>"),
        (["tensor<5xi8>", "tensor<7xi8>"], "tensor<12xi8>", "all to 1", "(tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>"),
        (["tensor<?x16xf16>"], "tensor<?x14xf16>", "14 to 1", "(tensor<?x3xf16>) -> tensor<?x1xf16>"),
        (["!torch.vtensor<[32,8],si32>"], "i8", "all by 4", "(!torch.vtensor<[8,2],si32>) -> i8"),
    ],
)
def test_a_size_that_is_made_of_others_follows_them(operands, result, plan, signature):
    assert signature.replace("-> ", "-> (") in str(resized(module_of("x.op", operands, result), plan))


def test_limits_follow_their_sizes_and_axes_do_not():
    settings = "<{limits = array<i64: 3, 64>, dimensions = array<i64: 3>}>"
    module = module_of("x.op", ["tensor<3x64xi64>"], "tensor<3x64xi64>", settings)
    assert "limits = array<i64: 2, 2>, dimensions = array<i64: 3>" in str(resized(module, "all to 2"))


@pytest.mark.parametrize("data", ["dense<[[1, 2, 3], [4, 5, 6]]>", 'dense<"0x010203040506">', "dense_resource<w>"])
def test_a_constant_is_cropped_around_the_focus_and_a_resource_stays_one(data):
    after = 'ww: "0x0100000009", w: "0x01000000010203040506"'
    module = module_of("x.const", [], "tensor<2x3xi8>", f"<{{value = {data} : tensor<2x3xi8>}}>", after)
    smaller = shapes.resize(module, shapes.Resizing({2: 1, 3: 2}), [(2, 1), (3, 2)])
    value = smaller.top.blocks[0].ops[0].settings["value"]
    assert constants.read_constant(value, smaller).array.tolist() == [[5, 6]]
    assert ("resource" in value) == ("resource" in data)


@pytest.mark.parametrize(
    ("tensor", "literal"),
    [("2xf32=1e-9 3", "[1.0e-09, 3.0]"), ("2xi1=1 0", "[true, false]"), ("2x1xi8=-7", "-7"), ("1xf16=inf", '"0x007C"')],
)
def test_literals_are_as_mlir_reads_them(tensor, literal):
    assert constants.as_literal("old : kind", read_tensor(tensor, {})) == f"dense<{literal}> : kind"


def test_rounding_makes_no_number_zero():
    rounded = constants.rounded(read_tensor("3xf32=0.000123 123.7 -2.345", {}))
    assert np.array_equal(rounded.array, np.float32([0.00012, 124, -2.3]))


@pytest.mark.parametrize(
    ("name", "element", "any_numbers", "any_sizes"),
    [
        ("a.add", "i32", True, True),
        ("a.div", "f32", True, True),
        ("a.div", "i8", False, True),
        ("a.gather", "i8", False, False),
    ],
)
def test_what_could_become_undefined_keeps_its_numbers_or_its_sizes(name, element, any_numbers, any_sizes):
    top = module_of(name, [f"tensor<8x{element}>"], f"tensor<8x{element}>").top
    assert (takes_any_numbers(top), takes_any_sizes(top)) == (any_numbers, any_sizes)
