import pytest
from hypothesis import settings

from tests.support.project import Project
from tests.support.server import Index

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def index(project):
    server = Index(project.wheels)
    project.use(server)
    yield server
    server.stop()
