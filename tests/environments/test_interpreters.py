from tests.support.project import PYTHON, outcomes
from tests.support.wheels import make_wheel


def test_a_missing_python_is_unavailable_and_alone_it_fails_the_job(project):
    make_wheel(project.wheels, "1.0")
    assert outcomes(project.matrix("--python", "3.99", "--python", PYTHON)) == ["unavailable", "clean"]
    assert "no interpreter" in project.matrix("--python", "3.99", status=1)[0]["reason"]
