"""A triage's capture and workarounds, with real processes and the compiler of tests/support/toy_compiler.py."""

from pathlib import Path
from unittest.mock import patch

import pytest

from harness.runner.run import Runner
from tests.support.project import PYTHON, Project
from tests.support.wheels import make_wheel

COMPILER = (Path(__file__).parents[1] / "support" / "toy_compiler.py").read_text()
TOOLS = ("toy-compile", "toy-run")
MATRIX = f"""
pythons: {PYTHON}
families:
  toy:
    packages: toy
    modules: toy
    offers: [toy-compile, toy-run]
    toolchain: {{compiler: toy-compile, runner: toy-run, module: --module, function: --function, input: --input,
                expected: --expected, output: --output, tolerance: "--within-{{type}}", device: --device}}
    python-api: {{session: toy.api, runtime: toy.runtime, implied-flags: --implied}}
    switches: [{{flags: --careful}}, {{flags: --lazy}}, {{flags: --refused}},
               {{flags: --backend=slow, when: --backend}}]
    keep-flags: --backend
"""
WRONG = '''
import subprocess
import kit
from toy import runtime

IR = """
func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
  %y = toy.negate %x : tensor<3xi32>
  return %y : tensor<3xi32>
}"""

def build(ir):
    words = ["toy-compile", "-", "--implied", "--fast", "--quiet"]
    return subprocess.run(words, input=ir, text=True, capture_output=True, check=True).stdout

module, other = build(IR), build(IR.replace("negate", "copy"))
runtime.get_driver("cpu")
results = runtime.Values()
runtime.VmContext().invoke(runtime.Function(module, "main"), runtime.Values([[1, 2, 3]]), results)
assert results == [[-1, -2, -3]]
'''
CRASH = """
from toy import api

try:
    session = api.Session()
    session.set_flags("--fast", "--backend=quick")
except ValueError:
    raise SystemExit
invocation = api.Invocation(session)
invocation.parse_source(api.Source.wrap_buffer(session, b"toy.boom"))
invocation.execute()
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("capture"))
    files = {"toy/api.py": COMPILER, "toy/runtime.py": COMPILER}
    for version in ("1.0", "2.0"):
        make_wheel(project.wheels, version, "from toy import api; api.main()", files=files, tools=TOOLS)
    make_wheel(project.wheels, "1.0", name="kit")
    project.write("matrix.yaml", MATRIX)
    project.write("repros/.keep", "")
    return project


def triage(project, name, text, *words, good=("--good=2.0",), status=0):
    """Without the steps that have tests of their own."""
    project.write(name, text)
    ends = ["--package=toy", "--bad=1.0", *good, f"--python={PYTHON}"]
    with (
        patch("harness.workflows.triage.run.shrink", return_value=None),
        patch("harness.workflows.triage.run.locate", side_effect=lambda _, __, answer, *___, **____: answer),
        patch("harness.search.narrow.CONFIRMATIONS", 1),
    ):
        return project.json("triage", name, *ends, *words, "--stacks=never", *project.sources, status=status)


def test_wrong_values_become_a_lit_file_of_the_call_that_has_them_and_are_not_sought_twice(project):
    found = triage(project, "wrong.py", WRONG, "--with=kit")
    assert (project.folder / found["captured"]).read_text() == (
        "// RUN: toy-compile --fast --quiet %s -o %t\n"
        '// RUN: toy-run --device=cpu --module=%t --function=main --input="3xi32=1 2 3" --expected="3xi32=-1 -2 -3"\n'
        "func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {\n"
        '  %y = toy.negate %x : tensor<3xi32> loc("wrong.py":8:0)\n'
        "  return %y : tensor<3xi32>\n"
        "}\n"
    )
    assert found["workarounds"] == [["--quiet"], ["--fast", "--quiet", "--careful"]]
    assert found["workaround_changes"] == [{"add": [], "drop": ["--fast"]}, {"add": ["--careful"], "drop": []}]
    lit, _, script = (project.folder / found["bug_report"]).read_text().partition("As a script: wrong.py")
    assert "toy.negate" in lit and "leave out --fast" in lit and "kit==" not in lit
    assert "toy.negate" in script.partition("```python\n")[2].split("\n")[8 - 1]  # as its location numbers it
    assert "import kit" in script and "kit==1.0" in script
    assert "other flags" not in (project.folder / "reports" / "compatibility.csv").read_text()

    with patch.object(Runner, "spec_for", autospec=True, side_effect=Runner.spec_for) as spec:
        again = triage(project, "wrong.py", WRONG, "--with=kit")
    assert (again["captured"], again["workarounds"]) == (found["captured"], found["workarounds"])
    assert not [call for call in spec.call_args_list if call.args[1].confinement]


def test_a_script_that_passes_over_a_refusal_or_a_failure_has_not_avoided_its_crash(project):
    found = triage(project, "crash.py", CRASH)
    lit = "// RUN: toy-compile --fast --backend=quick %s -o /dev/null\ntoy.boom\n"
    assert (project.folder / found["captured"]).read_text() == lit
    assert found["workarounds"] == [["--backend=quick"], ["--fast", "--backend=slow"]]


def test_a_crash_that_its_call_alone_does_not_show_stays_a_script_and_gets_workarounds_as_one(project):
    script = CRASH.replace('b"toy.boom"))', 'b"toy.copy"))\ninvocation.text = "toy.boom"')
    found = triage(project, "hidden.py", script)
    assert (found["captured"], found["why_not_captured"]) == (None, "alone, its call gives clean on 1.0")
    assert found["workarounds"] == [["--backend=quick"], ["--fast", "--backend=slow"]]


def test_a_bug_that_stays_away_in_a_confined_run_has_no_workaround(project):
    project.write("input.mlir", "toy.boom\n")
    script = "grep -q 'NoNewPrivs:.1' /proc/self/status && exit\ntoy-compile --fast input.mlir -o out\n"
    if "NoNewPrivs:\t1" in Path("/proc/self/status").read_text():
        pytest.skip("a free run looks confined here")
    assert triage(project, "shy.sh", script)["workarounds"] == []
    found = triage(project, "plain.sh", script.partition("\n")[2])
    assert (found["workarounds"], found["captured"], found["why_not_captured"]) == ([[]], None, None)


def test_wrong_values_on_every_build_take_the_right_ones_from_a_workaround_and_get_a_report(project):
    script = WRONG.replace("%x : tensor<3xi32>\n  return", "%x : tensor<3xi32> // unfixed\n  return")
    found = triage(project, "unfixed.py", script, "--with=kit", good=(), status=1)
    assert '--expected="3xi32=-1 -2 -3"' in (project.folder / found["captured"]).read_text()
    assert found["workarounds"] == [["--quiet"], ["--fast", "--quiet", "--careful"]]
    assert "add --careful" in (project.folder / found["bug_report"]).read_text()
