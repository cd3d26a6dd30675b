import hashlib
import json

import pytest

from harness.capture.calls import read_calls
from harness.config.matrix import bundled, load_config

IREE = load_config(bundled("matrix.yaml")).families["iree"]


@pytest.fixture
def keep(tmp_path):
    def keep(data):
        (tmp_path / hashlib.sha256(data).hexdigest()).write_bytes(data)
        return hashlib.sha256(data).hexdigest()

    return keep


def calls_of(folder, *notes):
    (folder / "notes").write_text("".join(f"{n if isinstance(n, str) else json.dumps(n)}\n" for n in notes))
    return read_calls(folder, IREE)


def tool(call, words, files=None, piped=None):
    return {"call": call, "kind": "tool", "test": "", "words": words.split(), "files": files or {}, "piped": piped}


def test_a_compilation_has_the_copy_with_locations_and_only_the_users_flags(tmp_path, keep):
    printed = {"printed": hashlib.sha256(b"module {}").hexdigest(), "located": keep(b"module {} loc(unknown)")}
    words = (
        "/env/iree-compile - --iree-input-type=auto -o=/tmp/x --iree-llvmcpu-embedded-linker-path=/env/lld --a=/s.mlir"
    )
    compiling = tool("1", words, {"/s.mlir": keep(b"spec")}, keep(b"module {}\n"))
    running = tool("2", "iree-run-module --module=/tmp/x --function=f --input=@a.npy", {"a.npy": keep(b"npy")})
    compilation, execution = calls_of(tmp_path, printed, compiling, {"call": "1", "failed": False}, running)
    assert (compilation.flags, compilation.ir.read_bytes()) == (("--a=/s.mlir",), b"module {} loc(unknown)")
    assert (list(compilation.files), list(execution.files)) == (["/s.mlir"], ["a.npy"])
    assert (compilation.failed, execution.failed) == (False, True)  # the second never returned
    assert execution.earlier == (compilation,)


def test_notes_lead_to_no_file_outside_their_folder_and_a_damaged_one_is_passed_over(tmp_path):
    folder, secret = tmp_path / "notes", tmp_path / "secret"
    folder.mkdir()
    secret.write_text("secret")
    (folder / ("a" * 64)).symlink_to(secret)
    named = [tool(name, "iree-compile -", piped=name) for name in ("a" * 64, "../secret", str(secret))]
    calls = calls_of(folder, '{"call": "0", "ki', "[]", {"call": "x"}, *named)
    assert [call.ir for call in calls] == [None] * 3


def test_a_pass_that_an_opt_tool_is_given_twice_stays_twice(tmp_path, keep):
    (call,) = calls_of(tmp_path, tool("1", "iree-opt - --cse --inline --cse", piped=keep(b"module {}")))
    assert call.flags == ("--cse", "--inline", "--cse")
