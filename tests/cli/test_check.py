import pytest

from tests.support.in_process import InProcessProject
from tests.support.project import outcomes
from tests.support.wheels import SCRIPT


@pytest.fixture
def project(tmp_path):
    return InProcessProject(tmp_path / "project")


def test_a_wrong_expectation_fails_the_check_and_changes_no_verdict(corpus):
    assert corpus.json("check", *corpus.sources)["surprises"] == []
    corpus.write("repros/planted.py", SCRIPT.format(builds="toy==3.0"))
    checked = corpus.json("check", *corpus.sources, status=1)
    assert outcomes(checked["cells"]) == ["clean", "fatal", "clean", "clean"]
    assert [found["version"] for found in checked["surprises"]] == ["2.0", "3.0"]


def test_a_malformed_header_does_not_hide_the_rest(corpus):
    corpus.write("repros/broken.py", "\n# /// script\n# dependencies = [\n# ///\n")
    shown = corpus.run("check", *corpus.sources, status=2)
    assert "repros/broken.py:3: the header is not valid TOML" in shown.stderr
    assert "0 surprises in 4 cells" in shown.stdout
