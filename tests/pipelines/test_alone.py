from types import SimpleNamespace

import pytest

from harness.pipelines.alone import GENERIC, nestings_of, readable, run_alone
from harness.pipelines.pipeline import Pass
from harness.pipelines.tools import NotPrinted

MODULE = """#map = affine_map<(d0) -> (d0)>
module attributes {a = 1} {
  hal.executable private @e {
    builtin.module {
      func.func @inner() {
        %0 = scf.if %c -> (i1) {
        } else {
        }
      }
    }
  }
  func.func @outer() {
  }
}
"""


def tools(run_opt):
    return SimpleNamespace(opt="toy-opt", run_opt=run_opt)


def refusing(*texts):
    def run_opt(_, module):
        if module in texts:
            raise NotPrinted("it fails")
        return module

    return tools(run_opt)


def test_every_way_down_to_a_kind_of_operation_is_found():
    inner = ("builtin.module", "hal.executable", "builtin.module")
    assert nestings_of("func.func", MODULE) == [(*inner, "func.func"), ("builtin.module", "func.func")]
    assert nestings_of("builtin.module", MODULE) == [("builtin.module",), inner]


def test_the_command_is_the_one_that_was_seen_to_do_what_the_pipeline_did():
    wanted = ("--pass-pipeline=builtin.module(func.func(fold))", "--target=cpu")
    printed = {wanted: "folded\n", ("--help-hidden",): "  --target=<string>  - What to compile for\n"}
    opt = tools(lambda flags, module: printed.get(tuple(flags), module))
    fold = Pass("fold", operation="func.func")
    assert run_alone(opt, opt, fold, MODULE, "folded\n", ["--target=cpu", "--output-format=c"]).flags == wanted
    assert run_alone(opt, opt, fold, MODULE, "folded\n", []) is None


def test_a_module_goes_over_in_the_generic_form_only_if_its_own_is_refused():
    bad = tools(lambda flags, module: "generic" if flags == [GENERIC] else module)
    assert readable(bad, refusing(), "custom") == "custom"
    assert readable(bad, refusing("custom"), "custom") == "generic"
    with pytest.raises(NotPrinted):
        readable(bad, refusing("custom", "generic"), "custom")
