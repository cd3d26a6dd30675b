import pytest

from harness.config import bundle
from harness.config.repro import load_repro
from harness.model.errors import BadInput
from harness.model.settings import Staging

FILES = {
    "main.py": "import helper, json, numpy\nopen('data/a.bin'), open('.env'), open('../outside.txt')\n",
    "helper.py": "from pkg.inner import x\ntry:\n import optional\nexcept ImportError: pass\n",
    "pkg/__init__.py": "",
    "pkg/inner.py": "from . import deep\nimport torch.nn\n",
    "pkg/deep.py": "",
    "data/a.bin": b"\0\xff",
    ".env": "SECRET=1",
    "../outside.txt": "",
    "unrelated.py": "",
}


@pytest.fixture
def main(project):
    return {name: project.write(name, text) for name, text in FILES.items()}["main.py"]


def test_what_a_script_names_is_taken_and_nothing_else(main):
    repro = load_repro(main)
    assert set(repro.files) == {"helper.py", "pkg/__init__.py", "pkg/inner.py", "pkg/deep.py", "data/a.bin"}
    assert (repro.imports, repro.contents["data/a.bin"]) == (("numpy", "torch.nn"), b"\0\xff")
    assert ".env" in load_repro(main, Staging(files=(main.with_name(".env"),))).files


def test_every_file_is_part_of_its_identity(main, project):
    before = load_repro(main)
    project.write("data/a.bin", "other")
    after = load_repro(main)
    assert before.digest != after.digest and before.code_digest != after.code_digest


@pytest.mark.parametrize(("limit", "message"), [("MAX_FILES", "limit of 2 files"), ("MAX_BYTES", "limit of 0 MB")])
def test_too_much_is_refused(main, monkeypatch, limit, message):
    monkeypatch.setattr(bundle, limit, 2)
    with pytest.raises(BadInput, match=message):
        load_repro(main)


def test_a_shell_scripts_old_output_is_not_taken(project):
    for name in ("in.mlir", "out.bin", "x.npy"):
        project.write(name, "")
    script = project.write("go.sh", "toy-compile in.mlir -o out.bin\ntoy-run --module=out.bin --input=@x.npy\n")
    repro = load_repro(script)
    assert (set(repro.files), repro.tools) == ({"in.mlir", "x.npy"}, ("toy-compile", "toy-run"))
