import pytest

from harness.reduce.choosing import PassRunner
from harness.reduce.commands import reduce_commands
from tests.support.reducing import Oracle, problem_of

PIPELINE = "--pass-pipeline='builtin.module(a,func.func(b,c{x=1 y=2}),gpu.module(d),e)'"


@pytest.mark.parametrize(
    ("text", "needed", "expected"),
    [
        (
            f"opt -v {PIPELINE} %s -o %t",
            ["c{", "y=2"],
            "opt --pass-pipeline='builtin.module(func.func(c{y=2}))' %s -o %t",
        ),
        (f"opt {PIPELINE} %s", ["module(", "e)'", ",e"], "opt --pass-pipeline='builtin.module(a,e)' %s"),
        ("opt -a -b='1 2' \\\n// RUN:   --c=3 %s | FileCheck %s --check-prefix X", ["-b="], "opt -b='1 2' %s"),
        ("opt %s --cse | opt --bad | wc -l", ["--bad"], "opt %s | opt --bad"),
        ("first %s\n// RUN: opt --bad %s\n// RUN: last %s", ["--bad"], "opt --bad %s"),
    ],
)
def test_a_run_line_keeps_only_what_is_needed(text, needed, expected):
    oracle = Oracle(lambda text: all(word in text for word in needed) and (",e" not in needed or "(a" in text))
    problem, file = problem_of(f"// RUN: {text}\ncode --flag\n", oracle)
    problem.attempt(lambda: reduce_commands(file, PassRunner()))
    assert file.text == f"// RUN: {expected}\ncode --flag\n"


def test_a_flag_of_a_shell_script_goes_with_its_value():
    oracle = Oracle(lambda text: ("--level" in text) == (" 3" in text) and "in.txt" in text)
    problem, file = problem_of("# a --comment\ntool --level 3 \\\n  --quiet in.txt\n", oracle)
    problem.attempt(lambda: reduce_commands(file, PassRunner(), shell=True))
    assert file.text == "# a --comment\ntool in.txt\n"
