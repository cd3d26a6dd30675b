import shutil

import pytest

from tests.support.project import ROOT, pairs
from tests.support.server import Index
from tests.support.wheels import ABORT, CLEAN, make_wheel

# Oldest first. The fourth build is the first bad one.
SCHEMES = {
    "iree-base-compiler": (
        ["3.9.0rc20251120", "3.9.0", "3.10.0rc20251126", "3.10.0rc20251127", "3.10.0rc20260101"],
        "iree/compare/iree-3.10.0rc20251126...iree-3.10.0rc20251127",
        True,
    ),
    "torch-mlir": (
        ["20260402.99", "20260403.771", "20260731.890", "20260801.dev9", "20260801.dev10", "20260801"],
        "torch-mlir/compare/main@%7B2026-07-31%7D...main@%7B2026-08-01%7D",
        False,
    ),
    "mlir-python-bindings": (
        ["20260512+1111111aa", "20260513+fffffffff", "20260514+940242e62", "20260514+0a0242e62", "20260515+2222222bb"],
        "llvm-project/compare/940242e62...0a0242e62",
        True,
    ),
}


def with_nightly_pages_at(url):
    """The bundled matrix.yaml, with every nightly page replaced."""
    lines = (ROOT / "matrix.yaml").read_text().splitlines()
    pages = ("pip-release-links", "expanded_assets", "/eudsl")
    return "\n".join(
        line.partition("https:")[0] + url if any(map(line.__contains__, pages)) else line for line in lines
    )


@pytest.mark.parametrize("package", SCHEMES)
def test_a_planted_change_is_found_in_nightlies_and_again_from_the_archive(project, index, package, monkeypatch):
    monkeypatch.setattr("harness.sources.http.pause", lambda _: None)
    versions, compare, exact = SCHEMES[package]
    for number, version in enumerate(versions):
        make_wheel(project.wheels, version, CLEAN if number < 3 else ABORT, name=package)
    project.write("matrix.yaml", with_nightly_pages_at(f"{index.url}/page"))
    project.write("bug.py", f"import {package.replace('-', '_')} as build\nbuild.run()\n")
    words = ["--package", package, "--good", versions[0], "--bad", versions[-1], "--no-index", "--nightly"]
    words += ["--archive", "kept"]
    (change,) = project.bisect(*words)["changes"]
    assert (change["good"], change["bad"]) == (versions[2], versions[3])
    assert change["compare"].endswith(compare) and change["exact"] == exact

    index.stop()
    shutil.rmtree(project.folder / "cache")
    words += ["--good", versions[2], "--bad", versions[3]]
    for how in ([], ["--offline"]):
        assert pairs(project.bisect(*words, "--fresh", *how)) == [(versions[2], versions[3])]


def test_the_index_placeholder_is_never_used(project, index):
    nightlies = Index(make_wheel(project.folder / "nightly", "20260514+abcdef123", name="mlir-python-bindings").parent)
    make_wheel(project.wheels, "99999999", name="mlir-python-bindings")
    project.write("matrix.yaml", with_nightly_pages_at(f"{nightlies.url}/page"))
    project.write("bug.py", "import mlir_python_bindings\n")
    assert "placeholder" in project.run(*project.matrix_words(build="llvm"), status=2).stderr
    (cell,) = project.matrix("--nightly", build="llvm@latest")
    nightlies.stop()
    assert cell["installed"] == {"mlir-python-bindings": "20260514+abcdef123"}


def test_a_nightly_page_displaces_no_release_and_latest_is_for_this_machine(project, index):
    make_wheel(project.wheels, "1.0")
    index.uploaded["toy-1.0"] = "2024-01-01"
    page = Index(make_wheel(project.folder / "nightly", "1.0", ABORT).parent)
    make_wheel(page.folder, "1.1rc20240201", tag="py3-none-win32")
    project.write("matrix.yaml", f"families:\n  toy: {{packages: toy, nightly: '{page.url}/page'}}\n")
    (cell,) = project.matrix("--nightly", build="toy@latest")
    page.stop()
    assert (cell["outcome"], cell["released"], cell["nightly"]) == ("clean", "2024-01-01T12:00:00Z", False)
