import pytest

from tests.support.in_process import InProcessProject


@pytest.fixture
def project(tmp_path):
    return InProcessProject(tmp_path / "project")
