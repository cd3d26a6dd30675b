import pytest

from harness.analysis.known.index import BugIndex
from harness.analysis.overview import Overview
from tests.support import bugs


@pytest.fixture(scope="package")
def overview(tmp_path_factory):
    return Overview(bugs.measure(tmp_path_factory.mktemp("results")))


@pytest.fixture(scope="package")
def index(overview):
    return BugIndex.of(overview)
