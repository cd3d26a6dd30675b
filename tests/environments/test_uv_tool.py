import random

import pytest

from tests.support.caches import installed
from tests.support.wheels import make_wheel


@pytest.mark.parametrize("tag", ["py3-none-any", ".".join(f"py3{minor}" for minor in range(20)) + "-none-any"])
def test_an_eviction_frees_its_own_wheels_and_no_others(project, index, tag):
    for number in (1, 2):
        big = {"toy/big": random.Random(number).randbytes(2_000_000)}
        make_wheel(project.wheels, f"{number}.0", files=big, tag=tag)
        project.matrix(build=f"toy=={number}.0")
    make_wheel(project.wheels, "1.0", name="extra")
    pruned = project.json("cache", "--prune", "3.5MB")
    assert [entry["build"] for entry in pruned["environments"]] == ["toy 2.0"]
    project.matrix("--with", "extra", build="toy==2.0")
    assert len(installed(project, "big")) == 2
    assert len({path.stat().st_ino for path in installed(project, "big")}) == 1


def test_a_projects_settings_count_for_its_indexes_and_for_nothing_else(project, index):
    make_wheel(project.wheels, "1.0", requires=["dep"])
    for version in ("1.0", "2.0"):
        make_wheel(project.wheels, version, name="dep")
    del project.env["UV_NO_CONFIG"], project.env["UV_DEFAULT_INDEX"]
    settings = f'required-version = "==0.1"\nconstraint-dependencies = ["dep<2"]\nindex-url = "{index.url}/simple"\n'
    project.write("pyproject.toml", f'[project]\nname = "mine"\nversion = "1"\n[tool.uv]\n{settings}')
    assert project.matrix()[0]["installed"] == {"toy": "1.0", "dep": "2.0"}
