import os

import pytest
from hypothesis import settings

from tests.support.project import PYTHON, Project
from tests.support.server import Index
from tests.support.wheels import ABORT, CLEAN, SCRIPT, make_history

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def real_project(project, tmp_path_factory):
    """One that reaches the package index. All such tests of a run share a cache, since real wheels are large."""
    of_this_worker = tmp_path_factory.getbasetemp()
    of_this_run = of_this_worker.parent if "PYTEST_XDIST_WORKER" in os.environ else of_this_worker
    project.env = {**os.environ, "REPRO_MATRIX_CACHE_DIR": str(of_this_run / "real-cache")}
    return project


@pytest.fixture
def index(project):
    server = Index(project.wheels)
    project.use(server)
    yield server
    server.stop()


@pytest.fixture
def corpus(project):
    make_history(project.wheels, [CLEAN, ABORT, CLEAN, CLEAN])
    project.write("matrix.yaml", f"pythons: {PYTHON}\nprofiles:\n  default: {{builds: toy}}\n")
    project.write("repros/planted.py", SCRIPT.format(builds="toy==2.0"))
    project.sources += ["--stacks", "never"]
    return project
