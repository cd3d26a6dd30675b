"""RUN lines, read by lit and really run."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.config.run_lines import read_run_lines
from harness.model.errors import BadInput
from harness.probe import file_check
from tests.support.probing import run_file

CRASH = "python -c 'import os; os.abort()'"
BODY = "\n// CHECK: alpha\n// CHECK-NEXT: beta\n// OTHER: gamma\n"


@settings(max_examples=30)
@given(st.lists(st.text("ab |&;<>$`'(){}=", min_size=1), max_size=4))
def test_quoted_words_reach_the_tool_unchanged(words):
    command = ("opt", *words, "%s")
    assert read_run_lines("a.mlir", f"// RUN: {shlex.join(command)}\n").command == command


@pytest.mark.parametrize(
    ("lines", "outcome"),
    [
        (r"printf 'alpha\nbeta\n' | FileCheck %s", "clean"),
        (r"printf 'alpha\nx\nbeta\n' | FileCheck %s", "error"),
        ("echo gamma \\\n// RUN: | FileCheck %s --check-prefix=OTHER", "clean"),
        ("echo gamma | FileCheck %s --check-prefix=OTHER --implicit-check-not=gamma", "unavailable"),
        ("echo x > %tout && printf %d 1 >> %t1 && grep x %tout", "clean"),
        ("grep -c CHECK <%s > %t\n// RUN: grep 3 %t", "clean"),
        ("false\n// RUN: true", "error"),
        ("not false", "clean"),
        ("not true", "error"),
        (f"not --crash {CRASH}", "clean"),
        (f"not {CRASH} | cat", "fatal"),
        (f"{CRASH} 2>&1 | FileCheck %s", "fatal"),
        ("echo --pipeline=a(b{c=1}) | grep -F 'a(b{c=1})'", "clean"),
        ("mkdir %t && cd %t && cat %s %S/data.txt | count 6", "clean"),
        ("cat %s | no-such-tool", "unavailable"),
    ],
)
def test_every_step_runs_and_counts(tmp_path, monkeypatch, lines, outcome):
    monkeypatch.setattr(file_check, "_of_this_machine", lambda: None)
    (tmp_path / "data.txt").write_text("1\n2\n")
    assert run_file(tmp_path / "it's 100%.mlir", f"// RUN: {lines}{BODY}").outcome == outcome


def test_a_python_file_with_a_run_line_is_checked(tmp_path):
    source = "# RUN: %PYTHON %s | FileCheck %s\r\n# CHECK: {}\r\nprint(1 + 1)\r\n"
    assert [run_file(tmp_path / "a.py", source.format(n)).outcome for n in (2, 3)] == ["clean", "error"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("module {}", "a.mlir:1: no RUN line"),
        ("\n// RUN: %{compile} %s", r"a.mlir:2: %\{compile\} is defined by"),
        ("// RUN: run %s --libs=libc%shlibext", "a.mlir:1: %shlibext is defined by"),
        ("// RUN: true\n// RUN: run %s --libs=%mlir_runner_utils", "a.mlir:2: %mlir_runner_utils is defined by"),
        ("// RUN: opt -mtriple=%target_triple %s", "%target_triple is defined by"),
        ("// DEFINE: %{run} = run %pluginext\n// RUN: %{run} %s", "a.mlir:1: %pluginext is defined by"),
        ("// RUN: opt 'open %s", "a.mlir:1: cannot read the RUN line"),
        ("// RUN: opt %s \\", "lit cannot read it"),
    ],
)
def test_what_cannot_be_run_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        read_run_lines("a.mlir", text)


def test_a_percent_sign_that_is_no_substitution_stays():
    command = read_run_lines("a.mlir", "// RUN: grep -e %arg0 -e %%shape -e %0 %s\nfunc @f(%arg0: i1)\n").command
    assert command == ("grep", "-e", "%%arg0", "-e", "%%shape", "-e", "%%0", "%s")


def test_a_redirection_with_no_file_is_refused():
    with pytest.raises(BadInput, match="a redirection names no file"):
        read_run_lines("a.mlir", "// RUN: toy-opt %s > ;\n")
