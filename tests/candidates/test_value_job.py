"""Whole reductions of wrong values, on a toy compiler with planted faults."""

import re

import numpy as np

from harness.model.steps import read_steps
from tests.support.interpreting import IREE, Bench, T, ir_of

WEIGHTS = np.linspace(0.11, 3.7, 24, dtype=np.float32).tobytes().hex()
MODEL = ir_of("w = const <{W}>\nb = add a w\nc = sub b w\nd = mul c w\ne = neg d\n").replace(
    "W", f"value = dense_resource<weights> : {T}"
)
MODEL += f'{{-# dialect_resources: {{ builtin: {{ weights: "0x04000000{WEIGHTS}" }} }} #-}}\n'


def names_in(result):
    return re.findall(r'"x\.(\w+)"', "".join(result.repro.texts.values()))


def test_a_script_becomes_one_lit_file_with_the_operation_and_an_element_that_shows_it(tmp_path):
    result = Bench(tmp_path, MODEL, name="run.sh", bad={"large sub"}).reduce()
    steps = read_steps(result.repro, IREE)
    assert (result.file.name, result.repro.files, names_in(result)) == ("small.mlir", {}, ["sub"])
    assert (steps.runs[0].inputs, steps.runs[0].expected) == (("1x1xf32=208", "1x1xf32=1"), ("1x1xf32=207",))
    assert steps.compiles[0].flags == ()
    assert (result.record.outcome, result.passing.outcome, result.finished) == ("error", "clean", True)
    assert {path.name for path in tmp_path.glob("small*")} == {"small.mlir"}


def test_a_script_stays_one_if_the_output_says_so(tmp_path):
    result = Bench(tmp_path, MODEL, name="run.sh", bad={"large sub"}).reduce("chosen.sh")
    assert (result.file, list(result.repro.files), names_in(result)) == (
        tmp_path / "chosen/run.sh",
        ["model.mlir"],
        ["sub"],
    )


def test_a_shape_stays_as_large_as_the_bug_needs(tmp_path):
    result = Bench(tmp_path, ir_of("b = sin a\nc = neg b\nd = flip c\ne = add d a"), bad={"fusion"}).reduce()
    (run,) = read_steps(result.repro, IREE).runs
    assert (names_in(result), run.inputs, run.expected) == (
        ["neg", "flip"],
        ("2x2xf32=1 2 3 4",),
        ("2x2xf32=-2 -1 -4 -3",),
    )


def test_it_starts_from_what_a_search_found_and_never_runs_the_whole_again(tmp_path):
    bench = Bench(tmp_path, MODEL, bad={"large sub"})
    bench.operations()
    bench.runs.texts.clear()
    assert names_in(bench.reduce()) == ["sub"] and not any("x.mul" in text for text in bench.runs.texts)


def test_with_no_time_the_whole_is_kept_and_still_fails(tmp_path):
    result = Bench(tmp_path, MODEL, bad={"large sub"}).reduce(deadline=0)
    assert (result.finished, result.record.outcome, len(names_in(result))) == (False, "error", 5)


def test_the_result_is_right_on_the_build_to_pin_too(tmp_path):
    """There, the group is wrong once it stands alone, but the whole is right."""
    body = "b = neg a\nc = flip b\nd = zero c\ne = sub a d\n"
    result = Bench(tmp_path, ir_of(body), bad={"fusion", "large sub"}, pin={"fusion"}).reduce()
    assert names_in(result) == ["sub"]


def test_a_repro_that_was_small_already_gains_no_run_line(tmp_path):
    result = Bench(tmp_path, ir_of("b = neg a\nc = flip b"), bad={"fusion"}).reduce()
    assert result.repro.source.count("RUN:") == 1
