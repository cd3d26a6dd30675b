import pytest

from harness.model.errors import BadInput
from tests.support.probing import run_file

CRASH = "python -c 'import ctypes; ctypes.string_at(0)'"


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("yes | head -1\nfalse\necho fine", "clean"),
        ("#!/bin/sh -e\r\nfalse\r\necho fine\r\n", "error"),
        (f"{CRASH} | cat\necho done", "segfault"),
        (f"echo start\n{CRASH} | cat", "segfault"),
        (f"set -x; trap 'echo bye' EXIT; step() {{ x=$({CRASH}); }}; step; exit 3", "segfault"),
        ("no-such-tool\necho done", "unavailable"),
        ("false | true; [ ${PIPESTATUS[0]}$? = 10 ]", "clean"),
    ],
)
def test_a_step_that_the_exit_status_hides_is_seen(tmp_path, script, outcome):
    assert run_file(tmp_path / "steps.sh", script).outcome == outcome


def test_a_refused_step_is_not_clean(tmp_path):
    assert run_file(tmp_path / "steps.sh", "ls --no-such-flag\necho done").refusal


def test_a_script_that_installs_packages_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"steps\.sh:2: this installs packages"):
        run_file(tmp_path / "steps.sh", "# pip install x\npip install toy==1.0\n")
