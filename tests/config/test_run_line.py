import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.config.run_line import parse_run_line
from harness.model.errors import BadInput


@given(st.lists(st.text("ab |&;<>$`'\"(){}=*", min_size=1), max_size=4))
def test_quoted_words_reach_the_tool_unchanged(words):
    command = ("opt", *words, "%s")
    assert parse_run_line("a.mlir", [f"// RUN: {shlex.join(command)}"]) == (command, ())


@pytest.mark.parametrize(
    "tail", ["| FileCheck %s", "2>&1 | FileCheck %s --check-prefix=A", "\\\n// RUN: |FileCheck %s"]
)
def test_a_filecheck_tail_is_dropped_with_a_notice(tail):
    words, (notice,) = parse_run_line("a.mlir", f"// RUN: opt --p='m(x)' %s {tail}".splitlines())
    assert words == ("opt", "--p=m(x)", "%s")
    assert "a.mlir:1: dropped the FileCheck step" in notice


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *((f"opt %s {syntax} x", "is shell syntax") for syntax in ("|", "&&", ";", ">", "<", "$", "`")),
        ("opt %s | opt | FileCheck %s", "is shell syntax"),
        ("opt %s | FileCheck %s && rm x", "is shell syntax"),
        ("not opt %s", "bare name of a tool"),
        ("/bin/rm %s", "bare name of a tool"),
        ("opt %S/other.mlir %s", "'%S' is not a substitution"),
        ("opt 'open %s", "no closing quotation"),
        ("opt", "never names this file"),
        ("opt %s\n// RUN: opt %s", "a second RUN command"),
    ],
)
def test_other_shell_syntax_is_refused(line, message):
    with pytest.raises(BadInput, match=message):
        parse_run_line("a.mlir", f"// RUN: {line}".splitlines())
