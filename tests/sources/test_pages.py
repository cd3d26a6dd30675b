from tests.support.project import outcomes
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


def test_offline_uses_the_cache_and_a_miss_is_inconclusive(project, index):
    make_history(project.wheels, [ABORT, CLEAN], requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    assert outcomes(project.matrix("--offline", build="toy==1.0", status=1)) == ["inconclusive"]
    project.matrix(build="toy==1.0")
    index.requests.clear()
    assert outcomes(project.matrix("--offline", "--fresh", status=1)) == ["fatal", "inconclusive"]
    assert outcomes(project.matrix("--offline", "--with", "other", build="toy==1.0", status=1)) == ["inconclusive"]
    assert index.requests == []


def test_yanked_and_source_only_releases(project, index):
    make_history(project.wheels, [CLEAN, ABORT])
    project.write("wheels/toy-3.0.tar.gz", "never to be built")
    index.yanked = {"2.0"}
    cells = project.matrix()
    assert [(cell["outcome"], cell["yanked"]) for cell in cells] == [
        ("clean", False),
        ("fatal", True),
        ("unavailable", False),
    ]
    assert "only source" in cells[2]["reason"]
    assert project.matrix(build="toy@latest")[0]["version"] == "1.0"
    assert not any("tar.gz" in request for request in index.requests)
