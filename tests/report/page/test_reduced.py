from harness.model.repros import Repro
from harness.report.page.reduced import reduced_files


def test_a_reduced_script_is_found_as_a_file_or_a_folder(tmp_path):
    for name in ("a.py", "ab.py", "flip/flip.sh", "flip/in/flip.mlir", "flip/.reduced.json"):
        (path := tmp_path / "reduced" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    assert reduced_files(Repro("a::test_b", "a.py", "", ""), tmp_path) == {"reduced/a.py": "a.py"}
    several = reduced_files(Repro("flip.sh", "flip.sh", "", ""), tmp_path)
    assert list(several) == ["reduced/flip/flip.sh", "reduced/flip/in/flip.mlir"]
    assert reduced_files(Repro("b", "b.py", "", ""), tmp_path) == {}
