import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.probe import file_check
from harness.probe.file_check_port import CANNOT_RUN, main


def arguments(folder, checks, text):
    (folder / "checks").write_text(checks + "\n")
    (folder / "input").write_text(text)
    return [str(folder / "checks"), f"--input-file={folder / 'input'}"]


@pytest.mark.parametrize(
    ("checks", "text", "options", "status"),
    [
        (
            "CHECK-LABEL: @f\nCHECK: [[V:%[0-9]+]] = {{.*}}add\nCHECK-NEXT: return [[V]]",
            "@f\n%1 = x.add\nreturn %1\n",
            [],
            0,
        ),
        ("CHECK: a\nCHECK-NEXT: b", "a\nx\nb\n", [], 1),
        ("CHECK: a\nCHECK-NOT: x\nCHECK: b", "a\nx\nb\n", [], 1),
        ("CHECK: at [[@LINE+1]]", "", [], 2),
        ("CHECK: at [[@LINE+1]]", "at 2\n", [], CANNOT_RUN),
        ("CHECK: [[#N:]]", "3\n", [], CANNOT_RUN),
        ("CHECK: [[V:a", "a\n", [], CANNOT_RUN),
        (r"CHECK: {{\d}}", "3\n", [], CANNOT_RUN),
        ("CHECK-NOT: add\nCHECK: x.add", "x.add\n", [], CANNOT_RUN),
        ("CHECK: a\nCPU: b", "a\n", ["--check-prefixes=CHECK,CUP"], CANNOT_RUN),
        ("CHECK: a", "a\n", ["--enable-var-scope"], CANNOT_RUN),
        ("CPU: a\nCPU: COMPUTE on CPU", "a\n", ["--check-prefix=CPU"], CANNOT_RUN),
    ],
)
def test_the_port_answers_only_where_it_can_be_trusted(tmp_path, capsys, checks, text, options, status):
    assert main([*arguments(tmp_path, checks, text), *options]) == status
    assert ("needs LLVM's own FileCheck" in capsys.readouterr().err) == (status == CANNOT_RUN)


WORDS = ["a", "b", "ab", "%0", "%1"]
PATTERNS = st.lists(st.sampled_from([*WORDS, "{{.*}}", "[[V:%[0-9]+]]", "[[V]]"]), min_size=1, max_size=2).map(" ".join)
CHECKS = st.tuples(st.sampled_from(["", "-NEXT", "-SAME", "-NOT", "-LABEL", "-COUNT-2"]), PATTERNS)


@settings(max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(CHECKS, min_size=1, max_size=3), st.lists(st.sampled_from([*WORDS, "\n"]), max_size=12))
def test_where_it_answers_it_agrees_with_llvm(tmp_path, checks, words):
    own = file_check.command([])
    if len(own) > 1:
        pytest.skip("needs LLVM's FileCheck")
    given = arguments(tmp_path, "\n".join(f"CHECK{kind}: {pattern}" for kind, pattern in checks), " ".join(words))
    if (status := main(given)) != CANNOT_RUN:
        assert bool(status) == bool(subprocess.run([*own, *given], capture_output=True, check=False).returncode)
