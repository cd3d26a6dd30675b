import pytest

from tests.support.bisecting import HastyProject


@pytest.fixture
def project(tmp_path):
    return HastyProject(tmp_path / "project")
