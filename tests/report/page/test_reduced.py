from harness.model.repros import Repro
from harness.report.page.reduced import reduced_files
from harness.system.written import Written


def test_a_reduced_script_is_found_as_a_file_or_a_folder(tmp_path):
    for name in ("a.py", "ab.py", "flip/flip.sh", "flip/in/flip.mlir", "flip/.reduced.json"):
        (path := tmp_path / "reduced" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    assert reduced_files(Repro("a::test_b", "a.py", "", ""), tmp_path) == {"reduced/a.py": "a.py"}
    several = reduced_files(Repro("flip.sh", "flip.sh", "", ""), tmp_path)
    assert list(several) == ["reduced/flip/flip.sh", "reduced/flip/in/flip.mlir"]
    assert reduced_files(Repro("b", "b.py", "", ""), tmp_path) == {}


def test_a_namesake_does_not_get_another_inputs_file(tmp_path):
    for name, origin in {"crash.py": "a", "crash_2.py": "b"}.items():
        Written(tmp_path / "reduced", origin).write(tmp_path / "reduced" / name, origin)
    assert reduced_files(Repro("crash", "crash.py", "", "", digest="b"), tmp_path) == {"reduced/crash_2.py": "b"}
    assert reduced_files(Repro("crash", "crash.py", "", "", digest="c"), tmp_path) == {}
