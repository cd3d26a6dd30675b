import pytest

from tests.support.channels import Channel
from tests.support.project import PYTHON, outcomes, pairs
from tests.support.wheels import make_wheel

FAMILY = "families:\n  kit: {packages: kit, conda: true, offers: kit-opt}\n"


@pytest.fixture
def channel(project):
    channel = Channel(project)
    channel.add_python(90)
    for version, body in (("1.0", "true"), ("2.0", "true"), ("3.0", "kill -SEGV $$")):
        channel.add("kit", version, {"bin/kit-opt": f"#!/bin/sh\n{body}\n"})
    project.write("matrix.yaml", FAMILY)
    project.write("bug.mlir", "// RUN: kit-opt %s\n")
    return channel


def test_a_conda_family_is_measured_and_bisected_with_wheels_on_top(project, channel):
    make_wheel(project.wheels, "1.0", name="dep")
    channel.add("kit", "4.0", {}, depends=["gone"])
    words = project.matrix_words("--repro", "bug.mlir", "--with", "dep", build="kit")
    done = project.run(*words)
    assert done.stderr.index("contacting conda-forge") < done.stderr.index("cells")
    cells = project.json(*words)["cells"]
    assert outcomes(cells) == ["clean", "clean", "segfault", "unavailable"]
    assert [cell["cached"] for cell in cells[:3]] == [True] * 3
    assert (cells[2]["installed"], cells[2]["python"]) == ({"kit": "3.0", "dep": "1.0"}, f"{PYTHON}.90")
    assert cells[3]["obstacle"] == "unresolvable"
    answer = project.bisect("--repro", "bug.mlir", "--package", "kit", "--good", "1.0", "--bad", "3.0")
    assert pairs(answer) == [("2.0", "3.0")]
    assert "channels" not in "".join(path.read_text() for path in project.folder.glob("results/*"))


def test_the_lock_is_kept_serves_offline_and_goes_with_the_budget(project, channel):
    words = ["--repro", "bug.mlir", "--results"]
    project.matrix(*words, "first", build="kit==1.0")
    channel.add_python(91)
    assert project.matrix(*words, "kept", build="kit==1.0")[0]["python"] == f"{PYTHON}.90"
    assert project.matrix(*words, "fresh", "--fresh", build="kit==1.0")[0]["python"] == f"{PYTHON}.91"
    channel.folder.rename(channel.folder.with_name("away"))
    assert outcomes(project.matrix(*words, "offline", "--offline", build="kit==1.0")) == ["clean"]
    assert outcomes(project.matrix(*words, "missing", "--offline", build="kit==2.0", status=1)) == ["inconclusive"]
    assert project.json("cache", "--prune", "0")["environments"] == []


def test_a_package_that_is_not_as_listed_gives_no_verdict(project, channel):
    (archive,) = channel.folder.glob("*/kit-3.0-*")
    archive.write_bytes(next(channel.folder.glob("*/kit-1.0-*")).read_bytes())
    assert outcomes(project.matrix("--repro", "bug.mlir", build="kit==3.0", status=1)) == ["inconclusive"]


def test_runs_at_once_share_a_prefix_and_one_that_was_left_half_built_is_made_again(project, channel):
    words = project.matrix_words("--repro", "bug.mlir", "--fresh", build="kit==1.0")
    runs = [project.start(*words) for _ in range(2)]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    (prefix,) = project.folder.glob("cache/envs/base-*")
    (prefix / "ready.json").unlink()
    (prefix / "venv/bin/kit-opt").unlink()
    assert outcomes(project.json(*words)["cells"]) == ["clean"]
