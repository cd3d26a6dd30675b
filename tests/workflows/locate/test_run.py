from pathlib import Path
from unittest.mock import patch

import pytest

from harness.runner.run import Runner
from harness.store.results import Results
from tests.support import toy_passes
from tests.support.project import PYTHON
from tests.support.wheels import make_wheel

MATRIX = f"""
pythons: "{PYTHON}"
families:
  toy:
    packages: toy
    offers: [toy-compile, toy-opt, toy-run]
    toolchain: {{compiler: toy-compile, runner: toy-run, module: --module, function: --function, input: --input,
                expected: --expected, output: --output, tolerance: --tolerance,
                phases: [front, back], stop-after: --to, start-after: --from}}
"""
MODULE = "module {\n  toy.value 5\n}\n"


@pytest.fixture
def toy(project, monkeypatch):
    """1.0 and 3.0 are right, and 2.0 lowers wrongly."""
    monkeypatch.setattr("harness.search.narrow.SAMPLE_SECONDS", 0)
    monkeypatch.setattr("harness.search.narrow.CONFIRMATIONS", 1)
    project.write("matrix.yaml", MATRIX)
    for version, faulty in {"1.0": (), "2.0": ("lower",), "3.0": ()}.items():
        source = Path(toy_passes.__file__).read_text().replace("FAULTY = ()", f"FAULTY = {faulty}")
        tools = ["toy-compile", "toy-opt", "toy-run"]
        make_wheel(
            project.wheels, version, "import toy_tools; toy_tools.main()", tools=tools, files={"toy_tools.py": source}
        )
    return project


def located(project, name, good, *more):
    words = [name, "--package", "toy", "--good", good, "--bad", "2.0", "--pass", "--stacks", "never", *more]
    answer = project.json("bisect", *words, *project.sources)
    return answer, answer["changes"][0]["location"]


def test_the_pass_is_found_among_modules_that_crash_the_good_build_and_no_table_blames_that_build(toy):
    toy.write("sum.mlir", f"// RUN: toy-compile %s -o %t\n// RUN: toy-run --module=%t --expected=5\n{MODULE}")
    answer, location = located(toy, "sum.mlir", "3.0")

    assert (location["passes"], location["phase"], location["effect"]) == (["lower"], "back", "wrong")
    assert (location["operation"], location["file"], location["line"]) == ("toy.value", "sum.mlir", 4)
    assert "Hand-overs left 3 passes, from vectorize to finish" in location["notes"][0]
    assert "-  toy.value 5\n+  toy.value 6" in location["against_good"]
    assert "+  toy.lower" in location["diff"]
    assert location["command"] == "toy-opt --pass-pipeline='builtin.module(lower)' sum_2.0_before.mlir"
    assert (toy.folder / "reports/passes/sum_2.0_before.mlir").read_text() == location["ir"]
    assert "toy.vectorize" in location["ir"] and "toy.lower" not in location["ir"]

    results = Results(toy.folder / "results")
    assert not any(record.failed for record in results.records if record.version == "3.0")
    assert len({record.variant for record in results.edited}) == location["hand_overs"]
    for shown in (answer["bug_report"], "reports/index.html"):
        assert "The IR first goes wrong in the pass lower, in the phase back." in (toy.folder / shown).read_text()


def test_an_opt_tools_named_pipelines_are_taken_apart_and_no_later_search_repeats_a_run(toy):
    toy.write("sum.mlir", f"// RUN: toy-opt --front --back %s\n{MODULE}")

    def ask():
        """The location, and the number of runs that it took."""
        with patch.object(Runner, "spec_for", autospec=True, side_effect=Runner.spec_for) as spec:
            location = located(toy, "sum.mlir", "1.0", "--good-if", "value 5")[1]
        return location, sum(bool(call.args[1].confinement) for call in spec.call_args_list)

    with patch("harness.workflows.locate.run.remember"):  # as if it were interrupted at its very end
        location, runs = ask()
    assert (location["passes"], location["phase"]) == (["lower"], None)
    assert runs > 0
    assert ask() == (location, 0)
    with patch("harness.workflows.locate.run.find_pass", side_effect=AssertionError):
        assert ask() == (location, 0)
