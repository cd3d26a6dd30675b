import os
import platform
import random
import shutil
import sys
from pathlib import Path

from harness.environments.cache import Cache
from harness.environments.uv.install import Installer
from harness.model.builds import Lock, Wheel
from harness.model.settings import Locations, Options
from tests.support.project import PYTHON, outcomes
from tests.support.wheels import CLEAN, make_history, make_wheel


def test_a_big_wheel_that_several_new_environments_need_is_downloaded_once(project, index):
    make_wheel(project.wheels, "1.0", name="big", files={"big/blob": random.Random(0).randbytes(26_000_000)})
    make_history(project.wheels, [CLEAN] * 4, requires=["big"])
    project.use(index)
    project.matrix()
    project.run("cache", "--prune", "0")
    index.requests.clear()
    assert outcomes(project.matrix("--repeat", "2")) == ["clean"] * 4
    assert sum("/big-1.0" in path for path in index.requests) == 1


def test_an_environment_stays_on_its_patch_release_of_a_managed_python(tmp_path, monkeypatch):
    home = tmp_path / f"managed/cpython-{platform.python_version()}-linux-{platform.machine()}-gnu"
    (home / "bin").mkdir(parents=True)
    shutil.copy(os.path.realpath(sys.executable), home / f"bin/python{PYTHON}")
    (home / "lib").symlink_to(Path(sys.base_prefix, "lib"))
    home.with_name(home.name.replace(platform.python_version(), PYTHON)).symlink_to(home)
    monkeypatch.setenv("UV_PYTHON_INSTALL_DIR", str(home.parent))
    cache, file = Cache(Options(tmp_path / "cache"), Locations(no_index=True)), make_wheel(tmp_path, "1.0")
    cache.claim()
    lock = Lock(cache.interpreters.find(f"{home}/bin/python{PYTHON}"), (Wheel("toy", "1.0", file.name, file.as_uri()),))
    with Installer(cache.folder, cache.uv, cache.disk).shared(lock) as environment:
        assert Path(environment.python).readlink().is_relative_to(home)
