import pytest

from harness.builds.subjects import subjects, unknown_imports
from harness.config.matrix import load_config
from harness.config.repro import load_repro
from harness.model.snapshots import Pin, Snapshot
from tests.support.project import ROOT

CONFIG = load_config(ROOT / "matrix.yaml")
OWN = Snapshot("venv", (Pin("numpy", "2.0", modules=("numpy",)), Pin("pyyaml", "6.0", modules=("yaml",))), "3.11")


@pytest.mark.parametrize(
    ("name", "text", "own", "expected"),
    [
        ("a.py", "import numpy\nfrom iree import compiler, runtime", None, ["iree"]),
        ("a.py", "import iree.runtime", None, ["iree-rt"]),
        ("a.py", "from iree.turbine import aot", None, ["iree"]),
        ("a.py", "import subprocess\nsubprocess.run(['iree-compile'])", None, ["iree"]),
        (
            "a.py",
            "import importlib\nfor b in ['circt', 'pycde.circt']: importlib.import_module(b)",
            None,
            ["circt", "pycde"],
        ),
        ("a.mlir", "// RUN: iree-opt %s", None, ["iree"]),
        ("a.mlir", "// RUN: mlir-opt %s", None, ["iree", "torch-mlir", "llvm-release"]),
        ("test_a.py", "import pytest, numpy\ndef test_a(): pass", None, ["numpy"]),
        (
            "a.py",
            '# /// script\n# dependencies = ["numpy", "Some_Lib>1"]\n# ///\nimport lib',
            None,
            ["some-lib", "numpy"],
        ),
        ("a.py", "import numpy, yaml", OWN, ["pyyaml", "numpy"]),
        ("a.py", "import yaml", None, ["pyyaml"]),
        ("a.py", "import numpy, pandas, sklearn", None, ["scikit-learn", "numpy", "pandas"]),
        ("a.py", "import a_strangers_name", None, []),
        ("a.py", "import threading", None, ["python"]),
    ],
)
def test_the_packages_that_a_repro_may_be_about(tmp_path, name, text, own, expected):
    (tmp_path / name).write_text(text)
    assert [family.name for family in subjects(load_repro(tmp_path / name), CONFIG, own)] == expected


@pytest.mark.parametrize("text", ["import my_lib", "import sys\n__import__(sys.argv[1])"])
def test_a_projects_own_package_is_found_through_its_matrix(tmp_path, text):
    (tmp_path / "matrix.yaml").write_text("bisect: {package: my-lib}")
    (tmp_path / "a.py").write_text(text)
    found = subjects(load_repro(tmp_path / "a.py"), load_config(tmp_path / "matrix.yaml"), None)
    assert [family.name for family in found] == ["my-lib"]


@pytest.mark.parametrize(("tool", "unknown"), [("iree-run-module", []), ("my-opt", ["my-opt"])])
def test_a_tool_of_the_family_or_its_runtime_is_not_unknown(tmp_path, tool, unknown):
    first = "iree-compile %s -o %t\n// RUN: " * (not unknown)
    (path := tmp_path / "a.mlir").write_text(f"// RUN: {first}{tool} %t\n")
    assert unknown_imports(load_repro(path), CONFIG) == unknown
