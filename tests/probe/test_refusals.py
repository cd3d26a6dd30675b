import pytest

from harness.model.records import Evidence
from harness.probe.refusals import refusal_of_a_tool
from harness.probe.verdict import verdict_of
from tests.support.probing import probe

LIBRARY = "<env>/lib/python3.11/site-packages/toy.py"


def raised(message, *frames):
    lines = [f'  File "{file}", line 1, in {function}\n    {source}\n' for file, function, source in frames]
    start = 'Traceback (most recent call last):\n  File "bug.py", line 2, in <module>\n    toy.run(fast=True)\n'
    return verdict_of(Evidence(1, stderr=f"{start}{''.join(lines)}{message}\n"))


@pytest.mark.parametrize(
    ("message", "frames", "refusal"),
    [
        ("TypeError: run() got an unexpected keyword argument 'fast'", [], True),
        ("TypeError: run() got an unexpected keyword argument 'fast'", [(LIBRARY, "wrapper", "f(**k)")], True),
        ("TypeError: inner() got an unexpected keyword argument 'slow'", [(LIBRARY, "run", "inner(slow=1)")], False),
        ("AttributeError: module 'toy' has no attribute 'run'", [], True),
        ("AttributeError: module 'toy' has no attribute 'run'", [(LIBRARY, "__getattr__", "raise")], True),
        ("AttributeError: 'Op' object has no attribute 'x'", [(LIBRARY, "run", "op.x")], False),
        ("AttributeError: 'NoneType' object has no attribute 'x'", [], False),
        ("ImportError: cannot import name 'run' from 'toy'", [], True),
        ("ImportError: cannot import name 'quote' from 'dep'", [(LIBRARY, "<module>", "from dep import quote")], False),
        ("ModuleNotFoundError: No module named 'dep'", [(LIBRARY, "<module>", "import dep")], False),
    ],
)
def test_only_what_the_repro_itself_asked_for_can_be_refused(message, frames, refusal):
    verdict = raised(message, *frames)
    assert (verdict.outcome, verdict.refusal) == ("error", refusal)


@pytest.mark.parametrize(
    ("stderr", "refusal"),
    [
        ("opt: Unknown command line argument '--old'.  Try: 'opt --help'\nopt: Did you mean '--new'?\n", True),
        ("usage: tool\ntool: error: unrecognized arguments: --old\n", True),
        ("a.mlir:1:1: error: custom op 'x.y' is unknown\n", True),
        ("FLAGS ERROR:\nflags.c:428: INVALID_ARGUMENT; flag 'module' not recognized\n", True),
        ("registry.c:314: NOT_FOUND; no driver 'metal' registered; creating driver for device 'metal'\n", True),
        ("warning: unknown option ignored\na.mlir:4:1: error: 'x.y' op result #0 must be an integer\n", False),
    ],
)
def test_a_tool_that_turns_down_its_input_gives_no_diagnosis(stderr, refusal):
    verdict = verdict_of(Evidence(1, stderr=stderr))
    assert (verdict.refusal, verdict.diagnostic) == (refusal, not refusal)


def test_probe_convicts_no_commit_for_a_repro_that_it_does_not_accept(project):
    assert "--with" in probe(project, "import not_installed", status=125)["reason"]
    assert probe(project, "import os; os.nothing", status=125)["refusal"]
    assert probe(project, "import os; os.nothing", "--match", "nothing", status=1)["refusal"]


@pytest.mark.parametrize(
    "said",
    [
        "Can specify at most 1 positional arguments: See: iree-compile --help",
        "<unknown>:0: error: unknown custom value for --input-input-type='torch' (none registered)",
    ],
)
def test_a_command_line_that_a_tool_turns_down_is_a_refusal(said):
    assert refusal_of_a_tool(said)
