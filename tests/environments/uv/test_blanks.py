import os
import subprocess
import sys

import pytest

from harness.environments.cache import Cache
from harness.environments.uv.install import Installer
from harness.model.builds import Lock, Wheel
from harness.model.settings import Locations, Options
from tests.support.wheels import make_wheel

PLACED = {
    "toy-1.0.data/scripts/own": "#!python\nimport toy\ntoy.run()\n",
    "toy-1.0.data/data/share/toy.txt": "data",
    "toy-1.0.data/headers/toy.h": "header",
}


def files_in(venv):
    """Less those in which uv notes hashes and times, or takes a lock."""
    found = (path for path in venv.rglob("*") if path.name not in ("RECORD", "uv_cache.json", ".lock"))
    return {
        str(path.relative_to(venv)): (
            os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes(),
            path.stat().st_mode,
        )
        for path in found
    }


@pytest.mark.parametrize("folder", ["c", "it's a cache"])
def test_an_environment_is_what_uv_would_have_made_in_its_place(tmp_path_factory, folder):
    home = tmp_path_factory.mktemp("b")
    file = make_wheel(home, "1.0", "import sys; print(sys.prefix)", tools=["tool"], files=PLACED)
    cache = Cache(Options(home / folder), Locations(no_index=True))
    lock = Lock(cache.interpreters.find(sys.executable), (Wheel("toy", "1.0", file.name, file.as_uri()),))
    with Installer(cache.folder, cache.uv, cache.disk).shared(lock) as environment:
        assert environment.still_intact()
    (venv,) = cache.folder.glob("envs/*/venv")
    ours = files_in(venv)
    assert subprocess.check_output([venv / "bin/tool"], text=True) == f"{venv}\n"
    assert cache.uv("venv", "--clear", "--no-project", "--python", lock.interpreter.base, venv).status == 0
    assert cache.uv("pip", "install", "--python", environment.python, f"toy @ {file.as_uri()}").status == 0
    theirs = files_in(venv)
    assert {name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name)} == set()
