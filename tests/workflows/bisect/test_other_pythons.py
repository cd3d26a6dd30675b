import shutil

import pytest

from tests.support.project import Project, pairs
from tests.support.wheels import ABORT, CLEAN, make_wheel

pytestmark = pytest.mark.skipif(not shutil.which("python3.13"), reason="needs Pythons 3.11 and 3.13")


def bisect(tmp_path, body):
    """Only 3.0 has a wheel for 3.13."""
    project = Project(tmp_path)
    project.write("matrix.yaml", 'pythons: ["3.11", "3.13"]\n')
    make_wheel(project.wheels, "1.0", CLEAN, tag="cp311-none-any")
    make_wheel(project.wheels, "2.0", ABORT, tag="cp311-none-any")
    make_wheel(project.wheels, "3.0", body)
    return project.bisect("--bad", "3.0", "--python", "3.13")


def test_an_edge_behind_missing_wheels_is_found_on_an_older_python(tmp_path):
    answer = bisect(tmp_path, ABORT)
    assert pairs(answer) == [("1.0", "2.0"), (None, "3.0")]
    assert "Measured on Python 3.11" in answer["changes"][0]["notes"][0]
    assert 'builds = ["toy>=2.0,<=3.0"]\n# python = "==3.11"' in answer["header"]


def test_the_older_python_counts_only_if_the_bad_end_fails_on_it(tmp_path):
    answer = bisect(tmp_path, f"import sys\nif sys.version_info >= (3, 13): exec({ABORT!r})")
    assert pairs(answer) == [(None, "3.0"), (None, "3.0")]
    assert "toy 3.0 ran clean 1 time" in answer["notes"][-1]
