from tests.support.project import outcomes
from tests.support.wheels import make_wheel


def test_a_stray_egg_info_is_not_taken_for_the_installed_version(project):
    stray = {f"{name}.egg-info/PKG-INFO": "Name: toy\nVersion: 1.0rc1\n" for name in ("a", "toy", "z")}
    make_wheel(project.wheels, "1.0", files=stray)
    assert outcomes(project.matrix()) == ["clean"]
