import pytest

from tests.support.probing import deny_ptrace, only_tools, probe
from tests.support.wheels import ABORT, DEADLOCK, SEGFAULT


@pytest.mark.parametrize("tool", ["eu-stack", "gdb"])
def test_a_hang_gets_its_stack_from_either_tool(project, tool):
    only_tools(project, tool)
    record = probe(project, DEADLOCK, status=1)
    assert "PyThread_acquire_lock" in record["stack"]
    assert record["stack_source"] == f"the hung run, by {tool}"


def test_without_eu_stack_a_crash_gets_its_stack_from_a_second_run_that_never_changes_the_verdict(project):
    only_tools(project, "gdb")
    record = probe(project, SEGFAULT, status=1)
    assert "ffi_call" in record["stack"] and record["stack_source"].startswith("a second run")
    once = f"open({str(project.folder / 'ran')!r}, 'x'); {SEGFAULT}"
    record = probe(project, once, status=1)
    assert (record["outcome"], record["stack"]) == ("segfault", None)


@pytest.mark.parametrize("tool", ["eu-stack", "gdb"])
def test_the_names_in_a_stack_are_demangled(project, tool):
    only_tools(project, tool)
    stack = probe(project, "import ctypes; ctypes.CDLL('libstdc++.so.6')._ZSt9terminatev()", status=1)["stack"]
    assert " std::terminate() (libstdc++" in stack


@pytest.mark.parametrize(("code", "outcome"), [(DEADLOCK, "hang"), (ABORT, "fatal")])
def test_without_stack_tools_the_verdict_stands_and_says_what_to_install(project, code, outcome):
    only_tools(project)
    record = probe(project, code, status=1)
    assert (record["outcome"], record["stack"]) == (outcome, None)
    assert "install" in record["stack_source"] and "gdb" in record["stack_source"]


@pytest.mark.parametrize(("code", "outcome"), [(DEADLOCK, "hang"), (SEGFAULT, "segfault")])
def test_with_ptrace_denied_the_verdict_stands(project, code, outcome):
    record = probe(project, code, status=1, preexec_fn=deny_ptrace)
    assert (record["outcome"], record["stack"]) == (outcome, None)
    assert "ptrace" in record["stack_source"]
