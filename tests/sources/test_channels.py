"""Nightly pages, the archive, private indexes and indexes that misbehave, all on loopback."""

import shutil

import pytest

from tests.support.project import ROOT, outcomes, pairs
from tests.support.server import Index
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel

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
def test_a_planted_change_is_found_in_nightlies_and_again_from_the_archive(project, index, package):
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
    for how in ([], ["--offline"]):
        assert pairs(project.bisect(*words, "--fresh", *how)) == [(versions[2], versions[3])]


def test_the_index_placeholder_is_never_used(project, index):
    nightlies = Index(make_wheel(project.folder / "nightly", "20260514+abcdef123", name="mlir-python-bindings").parent)
    make_wheel(project.wheels, "99999999", name="mlir-python-bindings")
    project.write("matrix.yaml", with_nightly_pages_at(f"{nightlies.url}/page"))
    assert "placeholder" in project.run(*project.matrix_words(build="llvm"), status=2).stderr
    (cell,) = project.matrix("--nightly", build="llvm@latest")
    nightlies.stop()
    assert cell["installed"] == {"mlir-python-bindings": "20260514+abcdef123"}


def test_a_build_that_left_its_page_stays_testable_with_its_dependencies(project, index):
    make_wheel(project.wheels, "1.0", ABORT, requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    project.matrix()
    project.matrix("--archive", "kept")
    shutil.rmtree(project.wheels)
    shutil.rmtree(project.folder / "cache")
    assert outcomes(project.matrix("--archive", "kept", "--offline")) == ["fatal"]
    assert outcomes(project.matrix("--find-links", "kept", "--no-index")) == ["fatal"]
    make_wheel(project.folder / "kept", "1.0", CLEAN)
    (cell,) = project.matrix("--archive", "kept", "--offline", "--fresh", status=1)
    assert "does not match its hash" in cell["reason"]


def test_offline_uses_the_cache_and_a_miss_is_inconclusive(project, index):
    make_history(project.wheels, [ABORT, CLEAN], requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    assert outcomes(project.matrix("--offline", build="toy==1.0", status=1)) == ["inconclusive"]
    project.matrix(build="toy==1.0")
    index.requests.clear()
    assert outcomes(project.matrix("--offline", "--fresh", status=1)) == ["fatal", "inconclusive"]
    assert outcomes(project.matrix("--offline", "--with", "other", build="toy==1.0", status=1)) == ["inconclusive"]
    assert index.requests == []


@pytest.mark.parametrize(
    "setting", ["UV_DEFAULT_INDEX", "PIP_INDEX_URL", "named", "uv.toml", "pip.conf", "PIP_FIND_LINKS"]
)
def test_a_private_index_works_and_its_credentials_stay_secret(project, index, setting):
    make_history(project.wheels, ["import os; exit(str(os.environ))", CLEAN], requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    index.login = "me:hunter2"
    private = index.url.replace("//", "//me:hunter2@")
    del project.env["UV_DEFAULT_INDEX"]
    if setting == "named":
        project.env |= {"UV_DEFAULT_INDEX": f"my-own={index.url}/simple"}
        project.env |= {"UV_INDEX_MY_OWN_USERNAME": "me", "UV_INDEX_MY_OWN_PASSWORD": "hunter2"}
    elif setting == "uv.toml":
        del project.env["UV_NO_CONFIG"]
        project.write("uv.toml", f'[[index]]\nurl = "{private}/simple"\ndefault = true\n')
    elif setting == "pip.conf":
        project.env["PIP_CONFIG_FILE"] = str(project.write("pip.conf", f"[global]\nindex_url = {private}/simple\n"))
    elif setting == "PIP_FIND_LINKS":
        project.env |= {setting: f"{private}/page", "PIP_NO_INDEX": "1"}
    else:
        project.env[setting] = f"{private}/simple"
    shown = [project.run(*project.matrix_words("--json", build="toy==1.0"))]
    assert '"outcome": "error"' in shown[0].stdout
    index.faults["file"] = 403
    shown.append(project.run(*project.matrix_words(), status=1))
    assert "inconclusive" in project.stored_text()
    assert "127.0.0.1" not in project.stored_text()
    cached = [path.read_text() for path in project.folder.glob("cache/l*/*.json")]
    assert "hunter2" not in "".join([project.stored_text(), *cached, *(run.stdout + run.stderr for run in shown)])


@pytest.mark.parametrize(
    ("part", "fault", "words"),
    [
        *(("listing", fault, []) for fault in (429, 503, "stall", "short")),
        *(("file", fault, []) for fault in (429, 503, "stall", "short", "corrupt")),
        *(("file", fault, ["--archive", "kept"]) for fault in (503, "short", "corrupt")),
    ],
)
def test_a_faulty_index_is_inconclusive_and_the_next_run_finishes(project, index, part, fault, words):
    make_wheel(project.wheels, "1.0", ABORT)
    project.env["UV_HTTP_TIMEOUT"] = "1" if fault == "stall" else "10"
    index.faults[part] = fault
    (cell,) = project.matrix(*words, build="toy==1.0", status=1)
    assert cell["outcome"] == "inconclusive" and "toy" in cell["reason"]
    assert len(index.requests) < 15
    assert not list(project.folder.glob("kept/*.whl"))
    index.faults.clear()
    project.env["UV_HTTP_TIMEOUT"] = "10"
    assert outcomes(project.matrix(*words, build="toy==1.0")) == ["fatal"]


def test_a_passing_fault_is_retried_and_a_lasting_one_is_no_unknown_package(project, index):
    make_wheel(project.wheels, "1.0")
    index.faults["listing"] = 503
    assert "the server answered 503 (tried 2 times)" in project.run(*project.matrix_words(), status=1).stderr
    index.fault_limit = 1
    assert outcomes(project.matrix()) == ["clean"]


def test_yanked_and_source_only_releases(project, index):
    make_history(project.wheels, [CLEAN, ABORT])
    project.write("wheels/toy-3.0.tar.gz", "never to be built")
    index.yanked = {"2.0"}
    cells = project.matrix()
    assert [(cell["outcome"], cell["yanked"]) for cell in cells] == [
        ("clean", False),
        ("fatal", True),
        ("unavailable", False),
    ]
    assert "only source" in cells[2]["reason"]
    assert project.matrix(build="toy@latest")[0]["version"] == "1.0"
    assert not any("tar.gz" in request for request in index.requests)
