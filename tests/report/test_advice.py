from harness.config.matrix import load_config
from harness.report.advice import what_moves_with


def test_a_compiler_and_its_runtime_are_said_to_move_together():
    families = load_config().families
    assert "iree-base-runtime or iree-turbine," in what_moves_with(families["iree"])
    assert "iree-base-compiler" in what_moves_with(families["iree-rt"])
    assert what_moves_with(families["jaxlib"]) == ""
