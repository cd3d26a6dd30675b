from harness.environments.uv.launcher import launcher
from harness.model.builds import Build, Interpreter, Lock, Wheel
from harness.model.families import Family
from harness.model.repros import Cell, Repro

PYTHON = Interpreter("", "", "3.13.1t", "cpython", "t", "", (), "")
FAMILY = Family("toy", ("toy",), env={"BINDINGS": "a b"})


def command(python, *wheels, links=()):
    return launcher(Cell(Repro("", "", "", ""), python, Build("toy", "1"), FAMILY, 1), Lock(PYTHON, wheels), links)


def test_it_keeps_the_python_as_exact_as_it_was_asked_for_and_the_familys_variables():
    assert command("3.13t").endswith("--python 3.13t env 'BINDINGS=a b'")
    assert "--python 3.13.1t " in command("/opt/python")


def test_cpu_torch_comes_from_its_own_index_unless_a_folder_gave_it():
    torch = Wheel("torch", "2.8.0+cpu", "", "file:///wheels/torch.whl")
    assert "--torch-backend=cpu torch==2.8.0+cpu" in command("3.13t", torch)
    assert "--with=torch==2.8.0+cpu" in command("3.13t", torch, links=["file:///wheels"])
