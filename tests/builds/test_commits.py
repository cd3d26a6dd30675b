import sys
from contextlib import ExitStack

import pytest

from harness.builds.commits import CommitSource
from harness.builds.registry import Sources
from harness.environments.cache import Cache
from harness.model.errors import Unavailable
from harness.model.families import Family
from harness.model.settings import Locations, Options
from tests.support.wheels import make_wheel

TOY = Family("toy", ("toy",))


def test_a_commit_is_a_build_once_it_has_been_built_and_is_built_only_once(tmp_path):
    cache = Cache(Options(tmp_path / "cache"), Locations(no_index=True))
    source = Sources(cache, say=print, warn=print)[CommitSource]
    checkouts = []

    def check_out(folder):
        checkouts.append(make_wheel(folder, "1.0"))

    with ExitStack() as held:
        wheels = source.wheels(held, "toy", cache.interpreters.find(sys.executable), "cp *.whl $WHEEL_DIR")
        assert source.builds("toy", TOY) == []
        for commit in ("b" * 40, "a" * 40, "b" * 40):
            wheels.get(commit, check_out)
        with pytest.raises(Unavailable, match="does not build"):
            wheels.get("c" * 40, lambda folder: folder.mkdir())
    assert [build.version for build in source.builds("toy", TOY)] == [f"1.0+g{letter * 12}" for letter in "ba"]
    assert len(checkouts) == 2
