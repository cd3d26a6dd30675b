import pytest

from harness.environments.uv.tags import best_wheel
from harness.model.builds import Interpreter, Wheel


@pytest.mark.parametrize(
    ("version", "abi", "expected"), [("3.11.7", "", "py3"), ("3.12.1", "", "py312"), ("3.13.0t", "t", "py3")]
)
def test_the_wheel_that_an_installer_would_take_is_chosen(version, abi, expected):
    python = Interpreter("", "", version, "cpython", abi, "", (), "")
    wheels = [Wheel("toy", "1", f"toy-1-{tag}-none-any.whl", "") for tag in ("py2", "py3", "py312")]
    wheels.append(Wheel("toy", "1", "toy-1-py311-none-any.whl", "", requires_python="<3.11.2"))
    assert best_wheel(tuple(wheels), python).filename == f"toy-1-{expected}-none-any.whl"
