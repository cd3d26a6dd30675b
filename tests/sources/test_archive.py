import shutil

from tests.support.project import outcomes
from tests.support.wheels import ABORT, CLEAN, make_wheel


def test_a_build_that_left_its_page_stays_testable_with_its_dependencies(project, index):
    make_wheel(project.wheels, "1.0", ABORT, requires=["dep"])
    make_wheel(project.wheels, "1.0", name="dep")
    project.matrix()
    project.matrix("--archive", "kept")
    shutil.rmtree(project.wheels)
    shutil.rmtree(project.folder / "cache")
    assert outcomes(project.matrix("--archive", "kept", "--offline")) == ["fatal"]
    assert outcomes(project.matrix("--find-links", "kept", "--no-index")) == ["fatal"]
    make_wheel(project.folder / "kept", "1.0", CLEAN)
    (cell,) = project.matrix("--archive", "kept", "--offline", "--fresh", status=1)
    assert "does not match its hash" in cell["reason"]
