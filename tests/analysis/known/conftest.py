import pytest

from harness.analysis.known.index import BugIndex
from harness.analysis.overview import Overview
from harness.store.results import Results
from tests.support import bugs
from tests.support.project import ROOT


@pytest.fixture(scope="package")
def overview(tmp_path_factory):
    return Overview(bugs.measure(tmp_path_factory.mktemp("results")))


@pytest.fixture(scope="package")
def index(overview):
    return BugIndex.of(overview)


@pytest.fixture(scope="package")
def committed():
    """The overview and the index of the results in this repository."""
    overview = Overview(Results(ROOT / "results"))
    return overview, BugIndex.of(overview)
