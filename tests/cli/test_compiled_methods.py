import dataclasses
import sys
from unittest.mock import patch

import pytest

from harness.cli.compiled_methods import CompiledMethods


def make_class(methods, default):
    with patch.dict(vars(dataclasses), exec=methods.execute):
        return dataclasses.make_dataclass("Pair", [("left", int), ("right", int, default)], frozen=True)


def test_kept_methods_are_not_compiled_again_and_belong_to_their_own_class(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    first = CompiledMethods(tmp_path / "kept")
    earlier = make_class(first, 2)
    first.save()
    assert (tmp_path / "kept").exists(), "this Python's dataclasses no longer call exec"

    with patch("harness.cli.compiled_methods.compile", side_effect=AssertionError, create=True):
        later = make_class(CompiledMethods(tmp_path / "kept"), 3)
    assert (repr(earlier(1)), repr(later(1))) == ("Pair(left=1, right=2)", "Pair(left=1, right=3)")
    assert later(1) == later(1, 3) != earlier(1, 3)
    with pytest.raises(dataclasses.FrozenInstanceError):
        later(1).left = 2


@pytest.mark.parametrize("kept", [0, 3, 40])
def test_a_file_that_was_cut_short_is_written_again(tmp_path, monkeypatch, kept):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    path = tmp_path / "kept"
    for _ in range(2):
        methods = CompiledMethods(path)
        assert make_class(methods, 2)(1).right == 2
        methods.save()
        assert path.stat().st_size > 40
        path.write_bytes(path.read_bytes()[:kept])
