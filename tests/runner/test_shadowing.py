import pytest

from harness.model.builds import Build
from harness.model.families import NO_FAMILY
from harness.model.repros import Cell, Repro
from harness.model.suites import Suite, SuiteCell
from harness.probe.launch import RunSpec
from harness.runner.shadowing import without_source_of_builds

SOURCE = ["toy/__init__.py", "toy/ops.py", "src/toy/__init__.py", "_toy.py"]
OTHERS = ["mine/__init__.py", "mine/toy/__init__.py", "tests/__init__.py", "tests/ops.py", "other.py"]


@pytest.mark.parametrize(("name", "inside"), [("tests", []), (".", []), ("toy/tests", ["toy/tests/test_b.py"])])
def test_only_the_builds_own_modules_are_left_out(tmp_path, name, inside):
    listed = {"toy-1.0": "toy/__init__.py,,\ntoy/ops.py,,\n_toy.py,,\ntests/__init__.py,,", "other-1.0": "other.py,,"}
    for release, files in listed.items():
        (tmp_path / f"{release}.dist-info").mkdir()
        (tmp_path / f"{release}.dist-info/RECORD").write_text(files)
    repro = Repro(name, "test_a.py", "", "", files=dict.fromkeys([*SOURCE, *OTHERS, "toy/tests/test_b.py"], ""))
    cell = SuiteCell.of(Suite(repro, "."), Cell(repro, "3.11", Build("toy", "1.0"), NO_FAMILY, 1))
    spec = without_source_of_builds(cell, RunSpec(repro, "python", 1, 1, site_packages=tmp_path))
    assert list(spec.repro.files) == OTHERS + inside
