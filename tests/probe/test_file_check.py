import os

import pytest

from harness.probe import file_check
from tests.support.probing import run_file


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\n")
    path.chmod(0o755)
    return str(path)


def test_llvms_own_is_found_wherever_it_is_and_is_part_of_the_key(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setattr(file_check, "SYSTEM_FOLDERS", (f"{tmp_path}/llvm-*/bin",))
    tools = [str(tmp_path / "build/tools")]
    assert file_check.command(tools)[-1] == str(file_check.PORT)

    identities = {file_check.identity()}
    for better in ("llvm-9/bin/FileCheck", "path/FileCheck-14", "llvm-19/bin/FileCheck", "path/FileCheck"):
        expected = program(tmp_path / better)
        file_check._search.cache_clear()
        assert file_check.command(tools) == [expected]
        identities.add(file_check.identity())
    assert len(identities) == 5

    of_the_tree = program(tmp_path / "build/llvm-project/bin/FileCheck")
    assert file_check.command(tools) == [of_the_tree]


@pytest.mark.parametrize("check", ["CHECK: arith.{{.*}}si", "CHECK-NOT: shrui", "CHECK-LABEL: @f"])
def test_a_failed_check_has_one_signature_under_either(tmp_path, monkeypatch, check):
    if os.path.basename(file_check.command([])[-1]) == file_check.PORT.name:
        pytest.skip("needs LLVM's FileCheck")
    text = f"// RUN: echo arith.shrui | FileCheck %s\n// {check}\n"
    own = run_file(tmp_path / "a.mlir", text)
    monkeypatch.setattr(file_check, "_of_this_machine", lambda: None)
    assert own == run_file(tmp_path / "a.mlir", text)
    assert check.partition(": ")[2] in own.signature
