import pytest

from tests.support.project import outcomes
from tests.support.wheels import ABORT, make_wheel


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("harness.sources.http.pause", lambda _: None)


@pytest.mark.parametrize(
    ("part", "fault", "words"),
    [
        *(("listing", fault, []) for fault in (429, 503, "stall", "short")),
        *(("file", fault, []) for fault in (429, 503, "stall", "short", "corrupt")),
        *(("file", fault, ["--archive", "kept"]) for fault in (503, "short", "corrupt")),
    ],
)
def test_a_faulty_index_is_inconclusive_and_the_next_run_finishes(project, index, part, fault, words):
    make_wheel(project.wheels, "1.0", ABORT)
    project.env["UV_HTTP_TIMEOUT"] = "1" if fault == "stall" else "10"
    if part == "file" and not words:  # uv's own retries are not under test, and it waits long between them
        project.env["UV_HTTP_RETRIES"] = "0"
    index.faults[part] = fault
    (cell,) = project.matrix(*words, build="toy==1.0", status=1)
    assert cell["outcome"] == "inconclusive" and "toy" in cell["reason"]
    assert len(index.requests) < 15
    assert not list(project.folder.glob("kept/*.whl"))
    index.faults.clear()
    project.env["UV_HTTP_TIMEOUT"] = "10"
    assert outcomes(project.matrix(*words, build="toy==1.0")) == ["fatal"]


def test_a_passing_fault_is_retried_and_a_lasting_one_is_no_unknown_package(project, index):
    make_wheel(project.wheels, "1.0")
    index.faults["listing"] = 503
    assert "the server answered 503 (tried 2 times)" in project.run(*project.matrix_words(), status=1).stderr
    index.fault_limit = 1
    assert outcomes(project.matrix()) == ["clean"]
