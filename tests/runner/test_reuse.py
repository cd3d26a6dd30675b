import shutil

from tests.support.project import outcomes
from tests.support.wheels import ABORT, make_wheel


def test_a_record_is_reused_only_while_nothing_that_matters_has_changed(project):
    def cached(*words):
        return project.matrix(*words)[0]["cached"]

    make_wheel(project.wheels, "1.0")
    assert [cached(), cached(), cached("--fresh"), cached("--timeout", "9")] == [False, True, False, False]
    project.write("bug.py", "import toy\ntoy.run()  # edited\n")
    assert [cached(), cached()] == [False, True]
    shutil.rmtree(project.folder / "cache")
    assert [cached("--only-new"), cached()] == [True, False]
    make_wheel(project.wheels, "1.0", ABORT)
    assert outcomes(project.matrix()) == ["fatal"]
