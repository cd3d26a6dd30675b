from tests.support.caches import READER, SHARED, installed
from tests.support.project import outcomes
from tests.support.wheels import ABORT, CLEAN, make_history


def test_equal_files_and_their_bytecode_are_stored_once(project):
    make_history(project.wheels, [CLEAN, CLEAN, ABORT], files=SHARED)
    project.write("bug.py", READER)
    assert outcomes(project.matrix("--jobs", "1", build="toy==1.0")) == ["clean"]
    assert outcomes(project.matrix()) == ["clean", "clean", "fatal"]
    for name, distinct in {"data.txt": 1, "__pycache__/helper*": 1, "__pycache__/__init__*": 3}.items():
        assert len(installed(project, name)) == 3
        assert len({path.stat().st_ino for path in installed(project, name)}) == distinct


def test_a_confined_run_has_its_bytecode_saved_for_it(project):
    make_history(project.wheels, [CLEAN])
    assert outcomes(project.matrix("--confine")) == ["clean"] and installed(project, "__pycache__/__init__*")
